// Keeps the view of each entry of the history as the reader left it, so that
// Back and Forward return to all that the address does not hold.
import { part } from "./dom.js";

/**
 * @typedef {object} Visit
 * @property {number} entry its mark in the browser's history
 * @property {import("./route.js").View} view
 * @property {[Element, left: number, top: number][]} scrolls
 * @property {HTMLElement} [focused]
 */

// A browser keeps no more entries than this.
const mostVisits = 50;

/** @type {Map<number, Visit>} the last to be left comes last */
const visits = new Map();

/**
 * @param {import("./route.js").View} view of the present entry
 * @returns {Visit}
 */
export function beginVisit(view) {
  if (history.state === null) history.replaceState(Math.random(), "");
  return { entry: history.state, view, scrolls: [] };
}

/**
 * An element forgets its scrolling when it leaves the document.
 * @param {Visit} visit
 */
export function leaveVisit(visit) {
  const scrollers = part("main").querySelectorAll(".scroller, .card, h1");
  visit.scrolls = Array.from(scrollers, (scroller) => [
    scroller,
    scroller.scrollLeft,
    scroller.scrollTop,
  ]);
  visits.delete(visit.entry);
  visits.set(visit.entry, visit);
  if (visits.size > mostVisits) visits.delete([...visits.keys()][0]);
}

/** Returns the earlier visit to the present entry, if there was one. */
export function earlierVisit() {
  return visits.get(history.state);
}

/** @param {Visit} visit whose parts are in the document again */
export function resumeVisit({ view, scrolls, focused }) {
  for (const [scroller, left, top] of scrolls) scroller.scrollTo(left, top);
  view.list?.draw();
  const target = focused?.isConnected ? focused : part(".scroller");
  target.focus({ preventScroll: true });
}
