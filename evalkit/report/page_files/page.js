"use strict";

const main = document.querySelector("main");
const nav = document.querySelector("nav");
const address = () => new URLSearchParams(location.hash.slice(1));

/** Whatever else an address holds is the explorer's. */
function viewAsked() {
  const state = address();
  const asked = state.get("view") ?? (location.hash.includes("=") ? "samples" : null);
  return document.getElementById(`view-${asked}`);
}

function showView() {
  const shown = viewAsked() ?? document.getElementById(`view-${main.dataset.first}`);
  for (const view of main.children) view.classList.toggle("away", view !== shown);
  for (const link of nav?.children ?? []) {
    link.ariaCurrent = link.hash === `#${shown.id.replace("-", "=")}` ? "page" : null;
  }
  fitTables();
}

/** Goes to what the address names, or back to where the reader was when they left it. */
function arrive() {
  showView();
  const left = history.state?.left;
  const target = document.getElementById(`section-${address().get("section")}`) ?? viewAsked();
  if (left) {
    scrollTo(0, left.scroll);
    document.links[left.link]?.focus({ preventScroll: true });
  } else if (target) {
    target.scrollIntoView();
    target.focus({ preventScroll: true });
  }
}

function leave(event) {
  const link = event.target.closest("a");
  const to = link?.getAttribute("href") ?? link?.getAttribute("xlink:href");
  if (!to?.startsWith("#")) return;
  const staying = to === location.hash;
  const left = staying ? null : { scroll: scrollY, link: [...document.links].indexOf(link) };
  history.replaceState({ ...history.state, left }, "");
  if (staying) arrive();
}

function fitTables() {
  const tables = [...document.querySelectorAll(".view:not(.away) .table[open] > table")];
  for (const table of tables) table.classList.remove("stacked");
  for (const table of tables.filter((each) => each.offsetWidth > each.parentNode.offsetWidth)) {
    table.classList.add("stacked");
    const headings = table.tHead.rows[0].cells;
    for (const cell of table.querySelectorAll("td")) {
      cell.dataset.heading = headings[cell.cellIndex].textContent;
    }
  }
}

function measure() {
  document.documentElement.style.setProperty("--nav", `${nav?.offsetHeight ?? 0}px`);
  fitTables();
}

function saveChart(button) {
  const svg = new XMLSerializer().serializeToString(button.closest("figure").querySelector("svg"));
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  link.download = button.dataset.name;
  link.click();
}

function openForPrint() {
  const closed = document.querySelectorAll("details:not([open])");
  for (const details of closed) details.open = true;
  addEventListener("afterprint", () => closed.forEach((each) => (each.open = false)), { once: true });
}

for (const button of document.querySelectorAll("button.save")) {
  button.addEventListener("click", () => saveChart(button));
}
addEventListener("click", leave);
addEventListener("toggle", fitTables, true);
addEventListener("resize", measure);
addEventListener("hashchange", arrive);
addEventListener("beforeprint", openForPrint);
addEventListener("load", fitTables);
showView();
measure();
arrive();
