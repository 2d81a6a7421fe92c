// The open sample: what each engine made of it, and the way from one difference to the next.

const Sample = (() => {
  const [article, stage, texts] = [byId("sample"), byId("stage"), byId("texts")];
  let detail = null;
  /** In reading order, as {engine, run, box, marks, outline}. */
  let differences = [];
  let current = null;
  let boxedEngine = null;

  function facts(sample, engine) {
    const [read, status] = [detail.reads[engine], statusOf(engine, sample)];
    const [errors, size] = [index.errors[engine][sample], index.sizes[engine][sample]];
    const silent = read && !Texts.side(read.runs, 1).trim();
    const trouble = read && (status !== "ok" ? STATUSES[status] : silent && !read.gave_structure && "Wrote nothing");
    const figures = [
      !read && `was not run on this ${index.noun}`,
      silent && read.gave_structure && "gave no text",
      size && `${rateOf(engine, sample)} ${index.rate.title}`,
      errors !== null && index.rate.among && `${plural(errors, "error")} in ${plural(size, index.rate.among.slice(0, -1))}`,
      read?.message,
    ];
    return element("li", {}, swatch(engine), element("bdi", { className: "engine" }, index.engines[engine]), " ",
      trouble && element("strong", {}, `${trouble}. `), figures.filter(Boolean).join(" · "));
  }

  function claim(engine, run, marks) {
    const difference = { engine, run, marks, box: detail.image && run[2]?.box };
    const title = Texts.named(run).flat().map((character) => index.names[character]).join("; ");
    for (const mark of marks) Object.assign(mark, { title, tabIndex: -1, onclick: () => select(difference) });
    differences.push(difference);
  }

  /** The truth's lines. One that engines differ on is given once for each of them. */
  function lines(engines, confusion) {
    const wrote = engines.filter((engine) => Texts.side(detail.reads[engine]?.runs ?? [], 1).trim());
    const truth = Texts.side(detail.reads[wrote[0] ?? engines[0]]?.runs ?? detail.reads.find(Boolean)?.runs ?? [], 0);
    const dir = Texts.direction(truth);
    const wanted = (run) => !confusion || confusion.every((text, n) => text === (run[2]?.counted ?? run)[n]);
    const row = (who, content) => element("div", { className: "row" },
      element("span", { className: "who" }, who), element("div", { className: "text", dir }, content));
    const isPage = detail.unit === "page";
    const passages = Texts.passages(wrote.map((engine) => detail.reads[engine].runs)).map((each) => {
      const agreed = isPage && new Set(each.map((runs) => JSON.stringify(runs))).size === 1 && each[0].every(Texts.matches);
      const rows = agreed ? [row(null, each[0])] : wrote.map((engine, n) =>
        row([swatch(engine), index.engines[engine]], Texts.marked(each[n], wanted, (run, marks) => claim(engine, run, marks))));
      return element("div", { className: rows.length > 1 ? "passage split" : "passage" }, rows);
    });
    const plain = detail.has_truth && Object.assign(row("Truth", truth), { id: "truth" });
    const folded = plain && isPage && wrote.length;
    return element("div", { id: "lines", className: isPage && wrote.length < 2 ? "" : "labelled" },
      folded ? element("details", { className: "on-screen" }, element("summary", {}, "The truth, unmarked"), plain) : plain, passages);
  }

  function glossary(runs) {
    const entry = (character) => element("span", {}, /[\p{L}\p{N}\p{P}\p{S}]/u.test(character) && [quoted(character), " "], index.names[character]);
    return [...new Set(runs.flatMap(Texts.named).flat())].map(entry);
  }

  function legend(confusion) {
    if (!differences.length) return null;
    const [was, now] = detail.has_truth ? ["the truth", "what was written"] : ["the nearest other engine", "this engine"];
    // Listed are only those that stand for each other. The rest are named when they are chosen.
    const alike = (run) => Texts.named(run).every((found, n) => found.length && [...run[n]].every((c) => index.names[c] && c.trim()));
    const hard = glossary(differences.map(({ run }) => run).filter((run) => alike(run) && /[^ -~]/.test(run[0] + run[1])));
    return [
      element("p", { className: "reading" }, "Marked: ", element("span", { className: "was-key" }, was), " › ",
        element("span", { className: "now-key" }, now), detail.has_truth ? "." : ". There is no truth, so either may be right.",
        confusion && " Other differences are left out: the truth stands there."),
      hard.length && element("p", { id: "glossary", className: "reading names" }, "Hard to tell apart: ", hard),
    ];
  }

  function exhibits(engines) {
    return engines.map((engine) => {
      const shown = Exhibits.ofEngine(detail.exhibits, engine, Boolean(detail.boxed) && engine === engines[0]);
      return shown && [element("h4", {}, swatch(engine), index.engines[engine]), shown];
    });
  }

  /** `absence` says why there is no detail yet. */
  function show(sample, state, absence) {
    [detail, differences, current, boxedEngine] = [details[sample], [], null, null];
    byId("name").replaceChildren(element("bdi", {}, index.ids[sample]));
    const apart = index.disagreement[sample];
    byId("about").textContent = [
      detail?.about,
      apart !== undefined && `no truth; the engines differ by ${percent(apart)}`,
      detail?.unpictured && "not pictured (evalkit report --whole pictures all)",
    ].filter(Boolean).join(" · ");
    article.className = detail?.image && detail.size[1] > detail.size[0] / 3 ? "beside" : "";
    Picture.show(detail);
    if (detail) {
      const body = lines(state.engines, state.confusion);
      const summary = element("ul", { id: "facts" }, state.engines.map((engine) => facts(sample, engine)));
      const structure = exhibits(state.engines);
      const leads = detail.exhibits.reads;
      texts.replaceChildren(element("div", {}, summary, leads && structure, legend(state.confusion), body, !leads && structure));
      drawBoxes(leads ? state.engines[0] : differences.find(({ box }) => box)?.engine ?? state.engines[0]);
    } else texts.replaceChildren(element("p", { className: "reading" }, absence));
    for (const key of "np") keyButton(key).disabled = !differences.length;
    byId("current").textContent = !detail ? "" : [
      differences.length ? `${plural(differences.length, "difference")}${state.confusion ? " of this kind" : ""}.` : "No text is marked.",
      state.engines.length > 1 && differences.some(({ outline }) => outline) && `The boxes are those of ${index.engines[boxedEngine]}.`,
    ].filter(Boolean).join(" ");
  }

  /** One engine's at a time, since several engines' would hide the print. */
  function drawBoxes(engine) {
    if (!detail.boxed || engine === boxedEngine) return;
    boxedEngine = engine;
    const outlines = new Map();
    const area = ({ box }) => (box[2] - box[0]) * (box[3] - box[1]);
    // The small come last, so that none is buried under a large one.
    for (const each of differences.filter((d) => d.box && d.engine === engine).sort((a, b) => area(b) - area(a))) {
      const key = String(each.box);
      if (!outlines.has(key)) outlines.set(key, Picture.outline(each.box, { onclick: () => select(each) }));
      each.outline = outlines.get(key);
    }
    Picture.draw([...outlines.values()], Exhibits.boxes(detail.exhibits, engine, detail.size));
  }

  function select(difference) {
    for (const each of article.querySelectorAll(".current")) each.classList.remove("current");
    const { engine, run, box, marks } = (current = difference);
    drawBoxes(engine);
    for (const each of [...marks, difference.outline]) each?.classList.add("current");
    const brief = (text) => (text ? quoted([...text].length > 24 ? `${[...text].slice(0, 24).join("")}…` : text) : "nothing");
    byId("current").replaceChildren(element("span", {},
      `${count(differences.indexOf(difference) + 1)} of ${count(differences.length)}: `,
      element("bdi", {}, index.engines[engine]), " wrote ", brief(run[1]), detail.has_truth ? " for " : " where another has ", brief(run[0]),
      detail.image && !box && ". Its place on the image is not known", ". ",
      element("span", { className: "names" }, glossary([run]))));
    if (box) {
      const heights = differences.filter((each) => each.box).map((each) => each.box[3] - each.box[1]).sort((a, b) => a - b);
      Picture.reveal(box, Math.max(1, heights[heights.length >> 1]));
    }
    marks[0].focus({ preventScroll: true });
    bringIntoSight(marks[0]);
  }

  /** Scrolls, if need be, to the middle of the room that the navigation and the image leave. */
  function bringIntoSight(mark) {
    const above = stage.offsetLeft === texts.offsetLeft ? stage.offsetHeight : 0;
    const covered = (nav?.offsetHeight ?? 0) + above;
    const { top, bottom } = mark.getClientRects()[0];
    const hidden = top < covered || bottom > innerHeight || stage.getBoundingClientRect().bottom > innerHeight;
    if (hidden) scrollBy(0, top - (covered + innerHeight) / 2);
    // Near either end of the text, the image would leave with the page.
    const shift = stage.getBoundingClientRect().top - (nav?.offsetHeight ?? 0);
    if (shift < 0 || hidden) scrollBy(0, shift);
  }

  function step(by) {
    const from = current ? differences.indexOf(current) : by > 0 ? -1 : 0;
    if (differences.length) select(differences.at((from + by) % differences.length));
  }

  function showRaw(open) {
    for (const each of texts.querySelectorAll(".exhibit-raw")) {
      each.open = open;
      // Print opens all that is closed, but this would still be empty.
      each.classList.toggle("on-screen", !open);
    }
  }

  return { show, step, showRaw };
})();
