// Shows the view that the address names, and hands it the keyboard.
import { routineView } from "./calls.js";
import { element, link, part, visible } from "./dom.js";
import { FlameView } from "./flame.js";
import { formatCountOf } from "./numbers.js";
import { run, spanSeries } from "./profile.js";
import { currentRoute } from "./route.js";
import { sourceView } from "./source.js";
import { spansView } from "./spans.js";
import { caveats, summaryView } from "./summary.js";
import { lineTable, routineTable, sourceTable, tableView } from "./tables.js";

/** @typedef {import("./route.js").View} View */

/** @type {Record<string, (settings: URLSearchParams) => View | undefined>} */
const views = {
  summary: summaryView,
  lines: (settings) => tableView(lineTable(), settings),
  functions: (settings) => tableView(routineTable(), settings),
  files: (settings) => tableView(sourceTable(), settings),
  flame: (settings) => new FlameView(settings),
  spans: spansView,
  source: sourceView,
  function: routineView,
};

if (spanSeries.length === 0) part('nav a[href="#spans"]').remove();
const tabs = Array.from(part("nav").querySelectorAll("a"));
const help = /** @type {HTMLDialogElement} */ (part("#help"));

/**
 * Where the reader was in each entry of the history, for Back and Forward.
 * @type {Map<number, {top: number, cursor: number}>}
 */
const positions = new Map();

/** @type {{view: View, entry: number} | undefined} */
let showing;

/** @returns {View} */
function missingView() {
  const text = "This report does not hold what the link names. ";
  const page = element(
    "p",
    "scroller summary",
    text,
    link("#files", "See its files."),
  );
  return { title: "not found", parts: [page] };
}

function savePosition() {
  if (!showing) return;
  const cursor = showing.view.list?.cursor ?? -1;
  positions.set(showing.entry, { top: part(".scroller").scrollTop, cursor });
}

function show() {
  savePosition();
  const { name, settings } = currentRoute();
  const found = Object.hasOwn(views, name) ? views[name](settings) : undefined;
  const view = found ?? missingView();
  if (history.state === null) history.replaceState(Math.random(), "");
  showing = { view, entry: history.state };
  document.title = visible(`${view.title} · ${run.command} · lineprof`);
  for (const tab of tabs) {
    tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
  }
  part("main").replaceChildren(...view.parts);
  part("main").dataset.view = name;

  const position = positions.get(showing.entry);
  if (position) {
    part(".scroller").scrollTop = position.top;
    view.list?.mark(position.cursor);
  } else {
    view.onShown?.();
    view.list?.draw();
  }
  part(".scroller").focus({ preventScroll: true });
}

function switchTheme() {
  const { dataset } = document.documentElement;
  dataset.theme = dataset.theme === "dark" ? "light" : "dark";
}

/** @type {Record<string, () => void>} */
const pageKeys = {
  ...Object.fromEntries(tabs.map((tab, at) => [at + 1, () => tab.click()])),
  "/": () => {
    const search = document.querySelector("input");
    search?.focus();
    search?.select();
  },
  "?": () => help.showModal(),
  t: switchTheme,
};

/** @param {KeyboardEvent} event */
function actionFor({ key, target }) {
  if (target instanceof HTMLInputElement && target.type === "search") {
    const leaves = ["Enter", "Escape", "ArrowDown"].includes(key);
    return leaves ? () => part(".scroller").focus() : undefined;
  }
  const isControl = target instanceof Element && target.matches("a, button");
  if (key === "Enter" && isControl) return undefined;
  return showing?.view.keys?.[key] ?? pageKeys[key];
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || help.open) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
}

/**
 * A link to the present address changes nothing, yet its line may be far off.
 * @param {MouseEvent} event
 */
function onClick({ target, defaultPrevented }) {
  const isHere =
    target instanceof HTMLAnchorElement && target.hash === location.hash;
  if (isHere && !defaultPrevented) showing?.view.onShown?.();
}

function start() {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  dark.onchange = () => {
    document.documentElement.dataset.theme = dark.matches ? "dark" : "light";
  };
  dark.dispatchEvent(new Event("change"));
  part("#command").textContent = visible(run.command);
  part("#caveats").textContent = formatCountOf(caveats.length, "note");
  part("#caveats").hidden = caveats.length === 0;
  part("#theme").onclick = switchTheme;
  part("#open-help").onclick = () => help.showModal();
  part("#close-help").onclick = () => help.close();
  addEventListener("keydown", onKey);
  addEventListener("click", onClick);
  addEventListener("hashchange", show);
  show();
}

start();
