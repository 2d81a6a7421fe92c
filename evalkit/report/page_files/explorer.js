"use strict";
// The explorer's parts, what they share, and what the reader's actions do.
// Users' text enters the page only as text nodes.

const byId = (id) => document.getElementById(id);
const { colours, lists, index, details } = JSON.parse(byId("explorer-data").textContent);
const STATUSES = {
  ok: "Read", truncated: "Cut short", error: "Failed with an error", crash: "Crashed", timeout: "Ran out of time",
  bad_image: "Could not open the image", missing: "No output was found",
};

function element(tag, attributes, ...children) {
  const made = Object.assign(document.createElement(tag), attributes);
  for (const child of children.flat(Infinity)) if (child) made.append(child);
  return made;
}

const count = (number) => number.toLocaleString("en");
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const quoted = (text) => element("q", {}, element("bdi", {}, Texts.visible(text)));
const swatch = (engine) => element("span", { className: "swatch", style: `background: ${colours[engine]}` });
const keyButton = (key) => document.querySelector(`[data-key="${key}"]`);
const statusOf = (engine, sample) => index.statuses[index.status[engine][sample]];
const failed = (status) => status !== "ok" && status !== "truncated";

/** With digits enough that a page with an error never looks perfect. */
function percent(share) {
  const nearest = Math.min(Math.abs(share), Math.abs(1 - share));
  return `${(100 * share).toFixed(nearest ? Math.max(1, Math.ceil(-Math.log10(200 * nearest) + 0.01)) : 0)}%`.replace("-", "−");
}

function rateOf(engine, sample) {
  const [errors, size] = [index.errors[engine][sample], index.sizes[engine][sample]];
  if (!size) return errors && plural(errors, "error");
  return percent(index.rate.is_accuracy ? 1 - errors / size : errors / size);
}

{% include "exhibits.js" %}
{% include "explorer_state.js" %}
{% include "explorer_list.js" %}
{% include "explorer_picture.js" %}
{% include "explorer_text.js" %}
{% include "explorer_sample.js" %}

let matches = [];
let opened = null;
/** What the open sample was drawn from. While that stays, so do its zoom and its place. */
let drawn = null;

function render() {
  const state = State.read();
  matches = List.matching(state);
  opened = state.sample ?? (state.unknown === undefined ? matches[0] : null) ?? null;
  List.show(state, matches, opened);
  byId("sample").hidden = opened === null;
  byId("no-sample").hidden = opened !== null;
  byId("no-sample").replaceChildren(...(state.unknown === undefined
    ? [`No ${index.noun} passes these filters.`]
    : [`This report has no ${index.noun} called `, quoted(state.unknown), ". Choose one from the list."]));
  List.reveal();
  if (opened === null) return;
  const absence = details[opened] ? null : request(opened);
  const wanted = JSON.stringify([opened, state.engines, state.confusion, absence]);
  if (wanted !== drawn) Sample.show(opened, state, absence);
  drawn = wanted;
  Sample.showRaw(state.raw);
  keyButton("k").disabled = neighbour(-1) === undefined;
  keyButton("j").disabled = neighbour(1) === undefined;
}

// A page on disk may not fetch a file, but it may load a script, which calls `addDetails`.
const requested = new Map();
function addDetails(more) {
  Object.assign(details, more);
}
function request(sample) {
  const file = Math.floor(sample / index.samples_a_file);
  if (!requested.has(file)) {
    requested.set(file, "Loading…");
    const script = element("script", { src: `${index.folder}/${file}.js` });
    script.onload = script.onerror = () => {
      requested.set(file, `This text is in the folder ${index.folder}/, which is not beside this file.`);
      render();
      if (document.activeElement === byId("name")) focusSample();
    };
    document.head.append(script);
  }
  return requested.get(file);
}

function change(changes, options) {
  State.change(changes, options);
  render();
}

function focusSample() {
  const target = byId(opened === null ? "no-sample" : "name");
  (opened === null ? target : byId("sample")).scrollIntoView();
  target.focus({ preventScroll: true });
  if (opened !== null && State.read().confusion) Sample.step(1);
}

function openSample(sample) {
  if (sample === undefined) return;
  change({ sample: index.ids[sample] });
  focusSample();
}

const neighbour = (by) => matches[matches.indexOf(opened) + by];
const exploring = () => !byId("explorer").closest(".away");

function toggleRaw() {
  const summary = document.querySelector(".exhibit-raw summary");
  if (summary) change({ raw: State.read().raw ? null : 1 });
  return summary;
}

const ACTIONS = {
  n: () => Sample.step(1),
  p: () => Sample.step(-1),
  j: () => openSample(neighbour(1)),
  k: () => openSample(neighbour(-1)),
  "+": () => Picture.zoom(1),
  "=": () => Picture.zoom(1),
  "-": () => Picture.zoom(-1),
  0: Picture.fit,
  r: () => toggleRaw()?.focus(),
};

function filterChanged({ target: { name, value } }) {
  const changes = { [name]: value };
  // Other engines are another look at the same sample. Any other change opens the list's first.
  if (name !== "engine" && name !== "against") changes.sample = null;
  if (name === "engine" && [address().get("against"), ""].includes(value)) Object.assign(changes, { against: null, worse: null });
  if (name === "against" && !value) changes.worse = null;
  if (name === "against" && value) changes.engine = byId("controls").engine.value || index.engines.find((label) => label !== value);
  change(changes, { typing: name === "search" });
}

/** After page.js has shown the view that a link, Back or Forward asked for. */
function arriveInExplorer() {
  if (!exploring()) return;
  render();
  if (history.state?.left) arrive();
  else if (address().has("sample") || State.read().confusion) focusSample();
}

byId("controls").addEventListener("input", filterChanged);
byId("controls").addEventListener("submit", (event) => event.preventDefault());
byId("controls").search.addEventListener("keydown", ({ key }) => key === "Enter" && focusSample());
byId("controls").search.addEventListener("blur", () => history.replaceState({ ...history.state, typing: false }, ""));
byId("everything").addEventListener("click", () => {
  change({ list: null, truth: null, output: null });
  focusSample();
});
byId("explorer").addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.dataset.key) ACTIONS[button.dataset.key]();
  else if (button?.closest("#listing")) openSample(Number(button.value));
  else if (event.target.closest(".exhibit-raw summary")) {
    event.preventDefault();
    toggleRaw();
  }
});
addEventListener("keydown", (event) => {
  if (!exploring() || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select")) return;
  // On a keyboard of another script, the key that is where the Latin letter would be.
  const key = (event.key > "~" ? event.code.replace("Key", "") : event.key).toLowerCase();
  if (!Object.hasOwn(ACTIONS, key) || (opened === null && key !== "j")) return;
  event.preventDefault();
  ACTIONS[key]();
});
addEventListener("hashchange", arriveInExplorer);
if (exploring()) arriveInExplorer();
else render();
