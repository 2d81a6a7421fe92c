"use strict";
// Users' text enters the page only as text nodes.

const { colours, lists, index, details } = JSON.parse(document.getElementById("explorer-data").textContent);
const controls = document.getElementById("controls");
const cards = document.getElementById("cards");
const PAGE_SIZE = 8;
const compared = index.characters.some((count) => count !== null);
let link = null;
let matches = [];
let start = 0;

function element(tag, attributes, ...children) {
  const made = Object.assign(document.createElement(tag), attributes);
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

const chosenEngines = () =>
  controls.engine.value === "" ? index.engines.map((_, n) => n) : [Number(controls.engine.value)];

function figures(sample, engines) {
  const read = engines.filter((engine) => index.status[engine][sample] !== null);
  const errors = read.map((engine) => index.errors[engine][sample] ?? 0);
  const rates = errors.map((count) => count / Math.max(1, index.characters[sample] ?? 0));
  // Without truth, the engines' distance from each other orders a sample.
  const apart = index.disagreement[sample];
  return {
    sample,
    statuses: read.map((engine) => index.statuses[index.status[engine][sample]]),
    errors: errors.reduce((sum, count) => sum + count, 0),
    rate: rates.reduce((sum, rate) => sum + rate, 0) / rates.length,
    worst: Math.max(...rates),
    gap: apart ?? Math.max(...rates) - Math.min(...rates),
  };
}

function filter() {
  const engines = chosenEngines();
  const [field, level] = controls.group.value ? controls.group.value.split(":").map(Number) : [];
  const [status, error] = [controls.status.value, controls.error.value];
  const search = controls.search.value.toLowerCase();
  const linked = link?.samples && new Set(link.samples);
  const groups = index.groups[field ?? 0]?.members;
  const failures = (row) => row.statuses.filter((found) => found !== "ok").length;
  const order = {
    worst: (a, b) => b.rate - a.rate,
    best: (a, b) => a.rate - b.rate,
    errors: (a, b) => b.errors - a.errors,
    gap: (a, b) => b.gap - a.gap,
    group: (a, b) => (groups?.[a.sample] ?? 0) - (groups?.[b.sample] ?? 0),
    status: (a, b) => failures(b) - failures(a),
    name: (a, b) => (index.ids[a.sample] < index.ids[b.sample] ? -1 : 1),
  }[controls.sort.value];
  matches = index.ids
    .map((_, sample) => figures(sample, engines))
    .filter((row) =>
      row.statuses.length
      && (!linked || linked.has(index.ids[row.sample]))
      && (field === undefined || groups[row.sample] === level)
      && (!status || row.statuses.includes(status))
      && (!error || index.characters[row.sample] !== null)
      && (!error || (error === "none" ? row.errors === 0 : row.worst > Number(error)))
      && index.ids[row.sample].toLowerCase().includes(search))
    .sort(order);
  start = 0;
  show();
}

function show() {
  const shown = matches.slice(start, start + PAGE_SIZE);
  const total = matches.length.toLocaleString("en");
  document.getElementById("count").textContent = shown.length
    ? `${start + 1} to ${start + shown.length} of ${total} ${link ? "examples" : "samples"}`
    : "No sample matches.";
  document.getElementById("everything").hidden = !link;
  for (const button of document.querySelectorAll("[data-step]")) {
    button.disabled = !matches[start + button.dataset.step * PAGE_SIZE];
  }
  cards.replaceChildren(...shown.map((row) => card(row.sample)));
  for (const text of cards.querySelectorAll(".text")) {
    const sought = text.querySelector(".sought");
    if (sought) text.scrollTop = sought.offsetTop - text.offsetTop - 40;
  }
}

// A page on disk may not fetch a file, but it may load a script, which calls `addDetails`.
const requested = new Map();
function addDetails(more) {
  Object.assign(details, more);
}
function absentDetail(sample) {
  const file = Math.floor(sample / index.samples_a_file);
  if (!requested.has(file)) {
    requested.set(file, "Loading…");
    const script = element("script", { src: `${index.folder}/${file}.js` });
    script.onload = script.onerror = () => {
      requested.set(file, `This sample's text is in the folder ${index.folder}/, which is not beside this file.`);
      show();
    };
    document.head.append(script);
  }
  return element("p", { className: "reading" }, requested.get(file));
}

function card(sample) {
  const detail = details[sample];
  const made = element("article", { className: "card" }, element("h3", {}, element("bdi", {}, index.ids[sample])));
  if (!detail) {
    made.append(absentDetail(sample));
    return made;
  }
  const engines = chosenEngines().filter((engine) => detail.reads[engine]);
  const hasTruth = index.characters[sample] !== null;
  const truth = detail.reads[engines[0]].runs.map((run) => (Array.isArray(run) ? run[0] : run)).join("");
  const texts = element(
    "div", {},
    hasTruth && [element("div", { className: "who" }, "Truth"), element("div", { className: "text", dir: "auto" }, truth)],
    engines.flatMap((engine) => reading(sample, engine, detail.reads[engine])),
  );
  const apart = index.disagreement[sample];
  const about = [detail.about, apart !== undefined && `no truth; engines differ by ${(100 * apart).toFixed(1)}%`];
  made.classList.toggle("page", detail.unit === "page");
  made.append(
    element("p", { className: "reading" }, about.filter(Boolean).join(" · ")),
    element("div", { className: "body" }, detail.image && picture(detail, engines, made), texts),
  );
  return made;
}

function reading(sample, engine, read) {
  const swatch = element("span", { className: "swatch" });
  swatch.style.background = colours[engine];
  const [errors, characters] = [index.errors[engine][sample], index.characters[sample]];
  const status = index.statuses[index.status[engine][sample]];
  const facts = [
    errors !== null && `${errors.toLocaleString("en")} error${errors === 1 ? "" : "s"}`,
    characters && `CER ${((100 * errors) / characters).toFixed(1)}%`,
    status !== "ok" && status,
    read.message,
  ];
  const visible = (text) => text.replaceAll("\n", "↵\n");
  const runs = read.runs.flatMap((run) => {
    if (!Array.isArray(run)) return run;
    const sought = link?.confusion && run.every((text, side) => text === link.confusion[side]);
    const className = sought ? "sought" : "";
    return ["del", "ins"].map((tag, side) => run[side] && element(tag, { className }, visible(run[side])));
  });
  return [
    element("div", { className: "who" }, swatch, element("bdi", {}, index.engines[engine]), " ",
      element("small", {}, facts.filter(Boolean).join(" · "))),
    element("div", { className: "text", dir: "auto" }, runs),
  ];
}

// One engine's boxes at a time, since several engines' would hide the image.
function picture(detail, engines, owner) {
  const [width, height] = detail.size;
  const image = element("img", { src: detail.image, alt: "The sample's image" });
  const shown = element("div", { className: "picture", onclick: () => owner.classList.toggle("zoomed") }, image);
  const boxesOf = (engine) => detail.reads[engine]?.boxes ?? [];
  const boxed = engines.filter((engine) => boxesOf(engine).length).sort((a, b) => boxesOf(a).length - boxesOf(b).length);
  const choice = element("select", {}, boxed.map((engine) => new Option(index.engines[engine], engine)), new Option("none", ""));
  choice.oninput = () => shown.replaceChildren(image, ...boxesOf(choice.value).map(([left, top, right, bottom]) => {
    const box = element("i", {});
    Object.assign(box.style, {
      left: `${(100 * left) / width}%`,
      top: `${(100 * top) / height}%`,
      width: `${(100 * (right - left)) / width}%`,
      height: `${(100 * (bottom - top)) / height}%`,
      outlineColor: colours[choice.value],
    });
    return box;
  }));
  choice.oninput();
  return element("div", {}, element("div", { className: "frame" }, shown),
    boxed.length && element("label", { className: "reading" }, "Box the wrong words of ", choice));
}

function follow(chosen) {
  link = chosen;
  controls.reset();
  controls.engine.value = link?.engine ? index.engines.indexOf(link.engine) : "";
  filter();
}

index.engines.forEach((label, n) => controls.engine.add(new Option(label, n)));
index.statuses.forEach((status) => controls.status.add(new Option(status)));
index.groups.forEach(({ name, levels }, field) => {
  const options = levels.map((level, n) => new Option(`${name}: ${level}`, `${field}:${n}`));
  controls.group.append(element("optgroup", { label: name }, options));
});
if (!compared) {
  controls.error.closest("label").style.display = "none";
  controls.sort.replaceChildren(...[...controls.sort.options].filter(({ value }) => !["worst", "best", "errors"].includes(value)));
}
controls.addEventListener("input", filter);
controls.addEventListener("submit", (event) => event.preventDefault());
document.getElementById("everything").addEventListener("click", () => follow(null));
document.addEventListener("click", (event) => {
  const anchor = event.target.closest("a");
  const linked = /^#examples-(\d+)$/.exec(anchor?.getAttribute("href") ?? anchor?.getAttribute("xlink:href"));
  const step = event.target.dataset?.step;
  if (linked) {
    event.preventDefault();
    follow(links[Number(anchor.closest("[data-links]").dataset.links) + Number(linked[1])]);
  } else if (step) {
    start += step * PAGE_SIZE;
    show();
  }
  if (linked || step) controls.scrollIntoView();
});
filter();
