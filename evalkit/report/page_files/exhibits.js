/* Tables, formulae, key fields, boxes and raw answers, from what report/exhibits.py gives.
 *
 * `data` is a sample's exhibits, or undefined; `engine` is a place in the run's labels.
 *   Exhibits.ofEngine(data, engine, drawn)   All of one engine's, each beside its truth, and its
 *                                            raw answer on request; or null. Unless the caller has
 *                                            `drawn` the boxes, they are shown on a blank page.
 *   Exhibits.boxes(data, engine, size)       [{points: [[x, y], ...], fate, kind, title}] on an
 *                                            image of [width, height]. A fate is "matched",
 *                                            "missed" or "false".
 *   Exhibits.outline(box)                    One of those as a styled SVG polygon.
 *
 * Every text goes in as a text node, and formulae come as trees of known elements.
 */
const Exhibits = (() => {
  const MATHML = "http://www.w3.org/1998/Math/MathML";
  const SVG = "http://www.w3.org/2000/svg";
  const WIDEST_TABLE = 1000;
  const LAYERS = { regions: "Regions", detections: "Words and lines" };
  const FATES = { matched: "found", missed: "missed", false: "false, with no match in the truth" };
  const FIELD_FATES = {
    right: "Right", wrong: "Wrong", missed: "Missed", extra: "Not in the truth",
    "in text": "In the text, without its key",
  };

  function fill(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    for (const child of children.flat()) if (child) node.append(child);
    return node;
  }
  const make = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
  const draw = (tag, attributes, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);
  const note = (...text) => make("p", { class: "exhibit-note" }, ...text);
  const part = (title, ...children) => make("div", { class: "exhibit" }, make("h5", {}, title), ...children);
  const headings = (...names) => make("thead", {}, make("tr", {}, names.map((name) => make("th", { scope: "col" }, name))));
  const scrolling = (label, child) => make("div", { class: "exhibit-scroll", tabindex: 0, role: "group", "aria-label": label }, child);
  const count = (number) => number.toLocaleString("en");

  function table(cells, differing = []) {
    const marked = new Set(differing), body = make("tbody", {}), takenUntil = [];
    let last = -1, next = 0;
    cells.forEach(([row, column, rows, columns, text], place) => {
      for (; last < row; last++, next = 0) body.insertRow();
      for (; next < Math.min(column, WIDEST_TABLE); next++) {
        if (!(takenUntil[next] > row)) body.lastChild.append(make("td", { class: "hole" }));
      }
      const cell = make("td", { rowspan: rows, colspan: columns, dir: "auto" }, text);
      body.lastChild.append(marked.has(place) ? fill(cell, { class: "differs", title: "Differs" }, []) : cell);
      for (; next < Math.min(column + columns, WIDEST_TABLE); next++) takenUntil[next] = row + rows;
    });
    return make("table", { class: "exhibit-table" }, body);
  }

  function tables(data, pairs) {
    return pairs.map(({ truth, cells, differ, score }, place) => {
      const side = (name, content, marks, absent) => make("div", { class: `exhibit-${name.toLowerCase()}` },
        note(name), content?.length ? scrolling(name, table(content, marks)) : make("p", {}, absent));
      // Rounded down, so that a table with a fault never has 100%.
      const share = `${Math.floor(score * 1000 + 1e-6) / 10}%`;
      return part(`Table${pairs.length > 1 ? ` ${place + 1}` : ""}: ${share} needs no editing (TEDS)`,
        make("div", { class: "exhibit-pair" },
          side("Truth", data.truth.tables[truth], differ[0], "The truth has no such table."),
          side("Output", cells, differ[1], "The engine gave no such table.")),
        cells.length && differ.flat().length && note("Outlined cells differ in their text or their span."));
    });
  }

  function math([tag, attributes, content]) {
    return fill(document.createElementNS(MATHML, tag), attributes, typeof content === "string" ? [content] : content.map(math));
  }

  function formula({ latex, tree }, spelt) {
    const set = tree && window.MathMLElement && fill(math(tree), { displaystyle: "true" }, []);
    return [set && make("div", { class: "exhibit-scroll" }, set), (spelt || !set) && make("code", {}, latex)];
  }

  function formulae(data, pairs) {
    const row = ({ truth, output, right }) => {
      const wanted = data.truth.formulae[truth];
      const side = (name, each) => make("div", {}, note(name),
        each ? formula(each, !right) : right ? "Part of another" : name === "Truth" ? "No such formula" : "Missed");
      return make("div", { class: "exhibit-pair exhibit-formulae" }, side("Truth", wanted), side("Output", output));
    };
    const [right, wrong] = [true, false].map((state) => pairs.filter((pair) => pair.right === state));
    const extra = wrong.filter((pair) => pair.truth === null).length;
    return part(`Formulae: ${wrong.length - extra} wrong or missed${extra ? `, ${extra} not in the truth` : ""}`,
      wrong.map(row), right.length && make("details", {}, make("summary", {}, "Those that are right"), right.map(row)));
  }

  function fields(list) {
    const values = (each) => make("td", { dir: "auto" }, each.join("\n") || "–");
    const rows = list.map(([key, wanted, given, fate]) => make("tr", {},
      make("th", { scope: "row", dir: "auto" }, key), values(wanted),
      values(["right", "in text"].includes(fate) && !given.length ? wanted : given),
      make("td", { class: { right: "right", "in text": "" }[fate] ?? "wrong" }, FIELD_FATES[fate])));
    return part("Key fields",
      make("table", { class: "exhibit-list" }, headings("Key", "Expected", "Found", "Result"), make("tbody", {}, rows)));
  }

  function shapes(layer, name, [across, down] = [1, 1]) {
    return layer.map(([fate, kind, ...numbers]) => {
      const [left, top, right, bottom] = numbers;
      const flat = numbers.length === 4 ? [left, top, right, top, right, bottom, left, bottom] : numbers;
      const points = flat.flatMap((x, place) => (place % 2 ? [] : [[x * across, flat[place + 1] * down]]));
      return { points, fate, kind, title: `${kind || (name === "regions" ? "region" : "word or line")}: ${FATES[fate]}` };
    });
  }

  function boxes(data, engine, size) {
    const read = data?.reads?.[engine];
    if (!read?.on_image) return [];
    const scale = read.page ? size.map((length, axis) => length / read.page[axis]) : undefined;
    return Object.entries(read.boxes).flatMap(([name, layer]) => shapes(layer, name, scale));
  }

  function outline({ points, fate, title }) {
    return draw("polygon", { points: points.join(" "), class: `exhibit-box ${fate}` }, draw("title", {}, title));
  }

  function blankPage(all, page, label) {
    const extent = (axis) => 1.02 * all.reduce((most, { points }) => Math.max(most, ...points.map((p) => p[axis])), 0);
    const [width, height] = page ?? [extent(0), extent(1)], letter = Math.max(width, height) / 40;
    const kinds = all.filter(({ kind }) => kind).map(({ points, kind, fate }) => {
      const [x, top] = [0, 1].map((axis) => Math.min(...points.map((point) => point[axis])));
      // A missed region and a false one often share a corner.
      const y = top + letter * (fate === "false" ? 2 : 1);
      return draw("text", { x: x + letter / 4, y, "font-size": letter, class: fate }, kind);
    });
    return draw("svg", { viewBox: `0 0 ${width} ${height}`, class: "exhibit-page", role: "img", "aria-label": label }, all.map(outline), kinds);
  }

  function layers(read, drawn) {
    return Object.entries(read.boxes).map(([name, layer]) => {
      const key = Object.entries(FATES).map(([fate, words]) => {
        const those = layer.filter((box) => box[0] === fate), kinds = new Set(those.map((box) => box[1]).filter(Boolean));
        return make("span", { class: `exhibit-key ${fate}` }, `${count(those.length)} ${words}`, kinds.size && ` (${[...kinds].join(", ")})`);
      });
      return part(LAYERS[name], note(key), !(drawn && read.on_image) && blankPage(shapes(layer, name), read.page, LAYERS[name]));
    });
  }

  const onRequest = (...content) => make("details", { class: "exhibit-raw" }, make("summary", {}, "Raw answer"), ...content);
  const leftOut = (what) => note(`To stay small, the report lacks ${what}. To add all, run `, make("code", {}, "evalkit report FOLDER --whole"));

  function raw({ deflated, cut }) {
    const text = make("pre", { tabindex: 0, dir: "ltr" });
    const extent = cut ? `The first ${count(cut[0])} of its ${count(cut[1])} characters` : "All that the engine gave";
    const details = onRequest(note(`${extent}, without folders or anything that looks like a secret.`), text);
    details.addEventListener("toggle", async () => {
      const bytes = Uint8Array.from(atob(deflated), (character) => character.charCodeAt(0));
      text.textContent = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
    }, { once: true });
    return details;
  }

  function ofEngine(data, engine, drawn = false) {
    const read = data?.reads?.[engine] ?? {}, answer = data?.raw?.[engine];
    const all = make("div", { class: "exhibits" },
      read.tables && tables(data, read.tables),
      read.formulae && formulae(data, read.formulae),
      read.fields && fields(read.fields),
      read.boxes && layers(read, drawn),
      data?.left_out === "structure" && leftOut("any tables, formulae, fields or boxes of this one"),
      answer ? raw(answer) : data?.left_out === "raw" && onRequest(leftOut("this one")),
    );
    return all.firstChild ? all : null;
  }

  return { ofEngine, boxes, outline };
})();
