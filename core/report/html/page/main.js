// Shows the view that the address names, and hands it the keyboard.
import { routineView } from "./calls.js";
import { element, isPlainClick, link, part, visible } from "./dom.js";
import { FlameView } from "./flame.js";
import { fitTables } from "./layout.js";
import { formatCountOf } from "./numbers.js";
import { run, spanSeries } from "./profile.js";
import { currentRoute } from "./route.js";
import { sourceView } from "./source.js";
import { spansView } from "./spans.js";
import { caveats, summaryView } from "./summary.js";
import { lineTable, routineTable, sourceTable, tableView } from "./tables.js";
import { startTheme, switchTheme } from "./theme.js";
import { beginVisit, earlierVisit, leaveVisit, resumeVisit } from "./visits.js";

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

/** @type {import("./visits.js").Visit | undefined} */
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

function makeView() {
  const { name, settings } = currentRoute();
  const found = Object.hasOwn(views, name) ? views[name](settings) : undefined;
  return found ?? missingView();
}

function showTitle() {
  const title = showing?.view.title;
  document.title = visible(`${title} · ${run.command} · lineprof`);
}

/** @param {View} view */
function mount(view) {
  const { name } = currentRoute();
  for (const tab of tabs) {
    tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
  }
  part("main").replaceChildren(...view.parts);
  showTitle();
  fitTables();
}

function show() {
  if (showing?.entry === history.state) return;
  const left = showing && {
    view: showing.view,
    scrollTop: part(".scroller").scrollTop,
  };
  if (showing) leaveVisit(showing);
  const earlier = earlierVisit();
  showing = earlier ?? beginVisit(makeView());
  mount(showing.view);
  if (!earlier) showing.view.onShown?.(left);
  resumeVisit(showing);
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

/**
 * Each leaves the search box, so that the next key is the view's.
 * @param {KeyboardEvent} event
 */
function searchActionFor({ key, shiftKey, isComposing }) {
  if (isComposing || !["Enter", "Escape", "ArrowDown"].includes(key)) {
    return undefined;
  }
  return () => {
    part(".scroller").focus({ preventScroll: true });
    if (key === "Enter") showing?.view.stepMatches?.(shiftKey ? -1 : 1);
  };
}

/** @param {KeyboardEvent} event */
function actionFor(event) {
  const { key, target } = event;
  if (target instanceof HTMLInputElement && target.type === "search") {
    return searchActionFor(event);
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
function onClick(event) {
  const { target, defaultPrevented } = event;
  const isHere =
    target instanceof HTMLAnchorElement && target.hash === location.hash;
  if (!isHere || defaultPrevented || !isPlainClick(event)) return;
  event.preventDefault();
  showing?.view.onShown?.();
  part(".scroller").focus({ preventScroll: true });
}

/** @param {FocusEvent} event */
function onFocus({ target }) {
  if (showing && target instanceof HTMLElement) showing.focused = target;
}

function start() {
  startTheme();
  history.scrollRestoration = "manual";
  part("#command").textContent = visible(run.command);
  part("#caveats").textContent = formatCountOf(caveats.length, "note");
  part("#caveats").hidden = caveats.length === 0;
  part("#theme").onclick = switchTheme;
  part("#open-help").onclick = () => help.showModal();
  part("#close-help").onclick = () => help.close();
  addEventListener("keydown", onKey);
  addEventListener("click", onClick);
  part("main").addEventListener("focusin", onFocus);
  addEventListener("resize", fitTables);
  addEventListener("remembered", showTitle);
  // Unlike hashchange, this also comes between two entries of one address.
  addEventListener("popstate", show);
  show();
}

start();
