// The keyboard's cursor in a page of short tables, which are built whole.
import { followRow } from "./dom.js";

/**
 * Returns the keys that move through the rows and follow their links.
 * @param {HTMLElement} page the element that scrolls
 * @param {string} selector of the rows
 * @returns {Record<string, () => void>}
 */
export function cursorKeys(page, selector) {
  const rows = Array.from(page.querySelectorAll(selector));
  let cursor = -1;

  /** @param {number} index */
  function mark(index) {
    rows[cursor]?.classList.remove("cursor");
    cursor = Math.max(0, Math.min(rows.length - 1, index));
    rows[cursor]?.classList.add("cursor");
  }

  /** @param {number} step */
  function move(step) {
    mark(cursor + step);
    rows[cursor]?.scrollIntoView({ block: "nearest" });
    page.focus({ preventScroll: true });
  }

  rows.forEach((row, at) => row.addEventListener("click", () => mark(at)));
  const down = () => move(1);
  const up = () => move(-1);
  const Enter = () => followRow(rows[cursor]);
  return { ArrowDown: down, j: down, ArrowUp: up, k: up, Enter };
}
