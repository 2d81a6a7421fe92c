"use strict";
const $ = (id) => document.getElementById(id);
const { review, places, pictures } = JSON.parse($("data").textContent);
const STORAGE_KEY = `evalkit-review-${review}`;
const FILE_NAME = `answers-${review}.json`;
const LEAST_TYPE = 12, MOST_TYPE = 52; // the height of a line of print on the screen, in pixels
const SHORT_ANSWER = 12; // in characters: it fits on one line of any screen
const ZOOM_STEP = 1.4, MOST_ZOOM = 8;

const answers = new Map(); // by the place's id; null is "cannot tell"
let current = 0, zoom = 1, startedFrom = 0, keeps = true, unsaved = false;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// What is stored is read first, since another tab may have added to it.
function remember(...given) {
  try {
    const stored = keeps ? JSON.parse(localStorage.getItem(STORAGE_KEY)) : [];
    for (const [id, text] of stored ?? []) answers.set(id, text);
  } catch {
    // Damaged or denied: writing will tell which.
  }
  for (const [id, text] of given) answers.set(id, text);
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify([...answers]));
  } catch {
    keeps = false;
  }
  $("forgetful").hidden = keeps;
}

const answered = () => places.filter((place) => answers.has(place.id));

// No place can be skipped: leaving out the hard ones would bias the estimate.
function firstOpen() {
  const open = places.findIndex((place) => !answers.has(place.id));
  return open < 0 ? places.length : open;
}

function inContext(place, pieces) {
  const box = element("span", "answer");
  pieces.forEach(([text, differs]) => {
    const parts = text.split(/( )/).map((part) => (part === " " && differs ? element("span", "space", " ") : part));
    box.append(element(differs ? "mark" : "span", "", ...parts));
  });
  box.classList.toggle("short", box.textContent.length < SHORT_ANSWER);
  const line = element("span", "line", place.before, box, place.after);
  line.dir = place.direction;
  return line;
}

function choice(place, reading, number) {
  const notes = reading.notes.flatMap(([sign, name], index) => [
    index ? " · " : "", element("bdi", "", sign), ` ${name}`,
  ]);
  const text = element("span", "", inContext(place, reading.pieces), element("span", "notes", ...notes));
  const pick = element("button", "pick", number < 9 ? element("kbd", "", `${number + 1}`) : "", text);
  pick.setAttribute("aria-pressed", answers.get(place.id) === reading.text);
  pick.onclick = (event) => event.detail > 1 || answer(reading.text); // a double click is one answer
  const edit = element("button", "edit", "Edit");
  edit.setAttribute("aria-label", `Edit reading ${number + 1}`);
  edit.onclick = () => type(number);
  return element("div", "choice", pick, edit);
}

// The readings, and after them an answer that was typed.
function offered(place) {
  const text = answers.get(place.id);
  if (typeof text !== "string" || place.readings.some((r) => r.text === text)) return place.readings;
  return [...place.readings, { text, pieces: [[text, false]], notes: [["", "as you typed it"]] }];
}

function picture(crop) {
  const image = Object.assign(new Image(...crop.size), { src: pictures[crop.picture], alt: "The scanned print" });
  image.style.cssText = `height: auto; aspect-ratio: ${crop.size.join("/")}`;
  const sheet = element("div", "sheet", image);
  for (const shares of crop.marks) {
    const [left, top, right, bottom] = shares.map((share) => 100 * share);
    const mark = element("div", crop.exact ? "mark" : "mark rough");
    mark.style.cssText = `left: ${left}%; top: ${top}%; width: ${right - left}%; height: ${bottom - top}%`;
    sheet.append(mark);
  }
  return Object.assign(element("div", "window", sheet), { tabIndex: 0 });
}

function sizePictures(recentre) {
  $("slide").hidden = true;
  places[current]?.crops.forEach((crop, number) => {
    const frame = $("pictures").children[number];
    const [left, top, right, bottom] = crop.marks.length
      ? [Math.min, Math.min, Math.max, Math.max].map((most, edge) => most(...crop.marks.map((mark) => mark[edge])))
      : [0, crop.depth, 1, crop.depth];
    const [x, y] = recentre ? [(left + right) / 2, (top + bottom) / 2] : [
      (frame.scrollLeft + frame.clientWidth / 2) / frame.scrollWidth,
      (frame.scrollTop + frame.clientHeight / 2) / frame.scrollHeight,
    ];
    let width = frame.clientWidth;
    if (crop.line_height) {
      const lines = crop.size[0] / crop.line_height;
      const fitting = Math.min(0.9 * width / (right - left) / lines, innerHeight / 16, width / 12);
      width = lines * Math.max(LEAST_TYPE, Math.min(MOST_TYPE, fitting));
    }
    frame.firstChild.style.width = `${width * zoom}px`;
    if (crop.marks.length && width * zoom * (right - left) > frame.clientWidth) $("slide").hidden = false;
    frame.scrollTo(x * frame.scrollWidth - frame.clientWidth / 2, y * frame.scrollHeight - frame.clientHeight / 2);
  });
}

function zoomBy(factor) {
  zoom = Math.max(1 / ZOOM_STEP ** 3, Math.min(MOST_ZOOM, zoom * factor));
  sizePictures(false);
}

function show(number) {
  current = Math.max(0, Math.min(number, firstOpen()));
  const place = places[current];
  $("count").textContent = place ? `Place ${current + 1} of ${places.length}` : `All ${places.length} answered`;
  Object.assign($("progress"), { max: places.length || 1, value: answered().length });
  $("back").disabled = !current;
  $("forward").disabled = current >= firstOpen();
  $("save").disabled = !answered().length;
  $("save").classList.toggle("main", !place);
  $("place").hidden = !place;
  $("done").hidden = Boolean(place);
  setTyping(false);
  if (!place) return $("done").focus();
  $("pictures").replaceChildren(...place.crops.map(picture));
  $("zoom").hidden = !place.crops.length;
  $("where").textContent = place.where;
  $("question").textContent = place.readings.length > 1 ? "Which is printed there?" : "Is exactly this printed there? If so, pick it.";
  $("readings").replaceChildren(...offered(place).map((reading, n) => choice(place, reading, n)));
  $("unsure").setAttribute("aria-pressed", answers.get(place.id) === null);
  zoom = 1;
  sizePictures(true);
}

function answer(text) {
  remember([places[current].id, text]);
  unsaved = true;
  $("saved").hidden = true;
  $("help").open = false;
  show(current + 1);
  scrollTo(0, 0);
}

function setTyping(typing) {
  $("typing").hidden = !typing;
  $("readings").hidden = $("others").hidden = $("question").hidden = typing;
  $(typing ? "typed" : "place").focus({ preventScroll: !typing });
}

function type(number) {
  const place = places[current], readings = offered(place);
  startedFrom = (number + readings.length) % readings.length;
  const { text } = readings[startedFrom];
  Object.assign($("typed"), { value: text, dir: place.direction });
  setTyping(true);
  $("typed").setSelectionRange(text.length, text.length);
  preview();
}

// As the answer will be taken: the spaces around the box belong to the grey text.
const typed = () => $("typed").value.trim().replace(/\s+/g, " ");

function preview() {
  $("preview").replaceChildren(inContext(places[current], [[typed(), false]]));
  $("nothing").hidden = Boolean(typed());
}

function save() {
  remember();
  const given = answered().map(({ id }) => ({ id, text: answers.get(id) }));
  const text = JSON.stringify({ review, answers: given }, null, 1);
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  Object.assign(element("a", ""), { href, download: FILE_NAME }).click();
  unsaved = false;
  $("file").textContent = FILE_NAME;
  $("command").textContent = `evalkit review RESULTS-FOLDER --answers ${FILE_NAME}`;
  $("copy").value = text;
  $("saved").hidden = false;
  $("saved").scrollIntoView({ block: "nearest" });
}

const BUTTONS = {
  t: "type", 0: "unsure", "?": "unsure", s: "save", "+": "larger", "=": "larger", "-": "smaller",
  arrowleft: "back", backspace: "back", arrowright: "forward",
};

function whileTyping(event) {
  const untouched = $("typed").value === offered(places[current])[startedFrom].text;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") return $("cancel").onclick;
  if (event.target !== $("typed")) return null;
  if (event.key === "Enter") return () => $("typing").requestSubmit();
  return step && untouched ? () => type(startedFrom + step) : null;
}

function whileChoosing(event) {
  if (event.target === $("copy") || (event.target.matches(".window") && /^Arrow/.test(event.key))) return null;
  // On a French, Hebrew or Russian keyboard, a key counts by where it lies.
  const [, digit, letter] = /^Digit(\d)|^Key(.)/.exec(event.code) ?? [];
  let key = event.key.toLowerCase();
  if (!(key in BUTTONS || /^[a-z\d]$/.test(key))) key = digit ?? letter?.toLowerCase() ?? key;
  const button = /^[1-9]$/.test(key) ? document.querySelectorAll(".pick")[key - 1] : $(BUTTONS[key]);
  return button?.offsetParent ? () => button.click() : null;
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const action = $("typing").hidden ? whileChoosing(event) : whileTyping(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action(); // a held key must not answer places unseen
});
addEventListener("beforeunload", (event) => unsaved && !keeps && event.preventDefault());
addEventListener("resize", () => sizePictures(false));
$("typing").onsubmit = (event) => {
  event.preventDefault();
  answer(typed());
};
$("typed").oninput = preview;
$("cancel").onclick = () => setTyping(false);
$("type").onclick = () => type(Math.max(0, offered(places[current]).findIndex((r) => r.text === answers.get(places[current].id))));
$("unsure").onclick = (event) => event.detail > 1 || answer(null);
$("back").onclick = () => show(current - 1);
$("forward").onclick = () => show(current + 1);
$("larger").onclick = () => zoomBy(ZOOM_STEP);
$("smaller").onclick = () => zoomBy(1 / ZOOM_STEP);
$("save").onclick = save;

remember();
$("help").open = !answered().length;
show(firstOpen());
