// The columns of figures, and the rows that are made of them.
import { element } from "./dom.js";
import { setLayout } from "./layout.js";
import {
  formatBytes,
  formatCount,
  formatDuration,
  formatShare,
  formatTime,
  isNoise,
  shareOf,
} from "./numbers.js";
import { run } from "./profile.js";

/**
 * @typedef {import("./dom.js").Child} Child
 * @typedef {import("./profile.js").Figures} Figures
 * @typedef {{figures: Figures}} Measured
 */

/**
 * @template Item
 * @typedef {object} Column
 * @property {string} key its name in an address, and its cells' class
 * @property {string} caption
 * @property {string} width a track of the grid
 * @property {(item: Item) => number | string} value what it sorts by
 * @property {(item: Item) => HTMLElement} cell
 * @property {boolean} [isText]
 */

/**
 * @param {number} timeNs that the text is worked out from
 * @param {string} text
 */
function timedCell(timeNs, text) {
  if (timeNs === 0) return element("span", "figure faint", "–");
  return isNoise(timeNs)
    ? element("span", "figure faint", `~${text}`)
    : element("span", "figure", text);
}

/** @param {number} timeNs */
export function timeCell(timeNs) {
  const cell = timedCell(timeNs, formatTime(timeNs));
  if (timeNs > 0) cell.title = `${formatCount(timeNs)} ns`;
  return cell;
}

/** @param {number} timeNs */
export function shareCell(timeNs) {
  const cell = timedCell(timeNs, formatShare(timeNs));
  cell.classList.add("share");
  cell.style.setProperty("--share", `${shareOf(timeNs) * 100}%`);
  return cell;
}

/**
 * @param {number} count
 * @param {(count: number) => string} format
 */
function countCell(count, format = formatCount) {
  return element("span", count > 0 ? "figure" : "figure faint", format(count));
}

/**
 * @param {number} amount
 * @param {(count: number) => string} format
 */
function liveCell(amount, format) {
  const sign = amount < 0 ? "-" : amount > 0 && run.isInterval ? "+" : "";
  return countCell(Math.abs(amount), (size) => sign + format(size));
}

function unmeasuredCell() {
  const cell = element("span", "figure");
  cell.title = "Counted on the line that called it, if there was one";
  return cell;
}

/**
 * Makes the columns for some items, each wide enough for its largest figure.
 * What the engine did not measure has no column.
 * @template {Measured} Item
 */
export class Columns {
  /** @type {Column<Item>[]} */
  list = [];
  #items;

  /** @param {Item[]} items */
  constructor(items) {
    this.#items = items;
  }

  /**
   * @param {string} key
   * @param {string} caption
   * @param {(item: Item) => number} value
   * @param {(value: number, item: Item) => HTMLElement} show
   * @param {number} [least] characters
   */
  figure(key, caption, value, show, least = 0) {
    /** @param {Item} item */
    const cell = (item) => show(value(item), item);
    let [largest] = this.#items;
    for (const item of this.#items) {
      if (value(item) > value(largest)) largest = item;
    }
    const widest = largest ? cell(largest).textContent.length + 1 : 0;
    const width = `${Math.max(least, widest, caption.length + 1) + 2}ch`;
    this.list.push({ key, caption, width, value, cell });
    return this;
  }

  /**
   * @param {string} key
   * @param {string} width
   * @param {(item: Item) => string} value
   * @param {(item: Item) => Child} show
   */
  text(key, width, value, show) {
    /** @param {Item} item */
    const cell = (item) => element("span", "text", show(item));
    this.list.push({ key, caption: key, width, value, cell, isText: true });
    return this;
  }

  /** @param {"self" | "total" | "own"} name */
  time(name) {
    const caption = `${name} ${run.unit}`;
    const value = (/** @type {Item} */ item) => item.figures[`${name}Ns`];
    return this.figure(name, caption, value, timeCell, 7);
  }

  /** @param {"self" | "total" | "own"} name */
  share(name) {
    const value = (/** @type {Item} */ item) => item.figures[`${name}Ns`];
    return this.figure(`${name}-share`, `${name} %`, value, shareCell, 8);
  }

  /**
   * @param {string} name
   * @param {(item: Item) => number} count
   * @param {(item: Item) => boolean} applies the other items get no figure
   */
  count(name, count, applies = () => true) {
    if (!run.hasCounts) return this;
    return this.figure(name, name, count, (value, item) => {
      if (!applies(item)) return countCell(value, () => "");
      const unknown = value === 0 && item.figures.uncounted;
      return countCell(value, unknown ? () => "?" : formatCount);
    });
  }

  /**
   * @param {string} event
   * @param {(item: Item) => number} count
   */
  timePer(event, count) {
    if (!run.hasCounts) return this;
    return this.figure(
      `per-${event}`,
      `per ${event}`,
      (item) => (count(item) > 0 ? item.figures.totalNs / count(item) : 0),
      (value, item) =>
        timedCell(value > 0 ? item.figures.totalNs : 0, formatDuration(value)),
      8,
    );
  }

  /**
   * The share of the self time that was in compiled code.
   * @param {(item: Item) => boolean} isScript the others have no such code
   */
  compiled(isScript = () => true) {
    if (!run.hasCompiler) return this;
    return this.figure(
      "compiled",
      "compiled",
      ({ figures }) => figures.compiledNs / (figures.selfNs || 1),
      (share, item) =>
        isScript(item)
          ? timedCell(item.figures.selfNs, `${(share * 100).toFixed(1)}%`)
          : element("span", "figure"),
    );
  }

  /**
   * @param {(item: Item) => boolean} isScript the others have a figure only for
   *   what they did while no script was on the stack
   */
  memory(isScript = () => true) {
    /**
     * @param {string} key
     * @param {string} caption
     * @param {Exclude<keyof Figures, "uncounted">} name
     * @param {(value: number) => HTMLElement} show
     * @param {number} [least]
     */
    const add = (key, caption, name, show, least) =>
      this.figure(
        key,
        caption,
        (item) => item.figures[name],
        (value, item) =>
          value !== 0 || isScript(item) ? show(value) : unmeasuredCell(),
        least,
      );
    if (run.hasCollector)
      add("gc", `gc ${run.unit}`, "collectorNs", timeCell, 7);
    if (!run.hasAllocations) return this;
    add("bytes", "bytes", "bytes", (size) => countCell(size, formatBytes), 8);
    add("allocs", "allocs", "allocations", (count) => countCell(count));
    if (!run.hasLive) return this;
    add("live", "live", "liveBytes", (size) => liveCell(size, formatBytes), 9);
    add("objects", "objects", "liveObjects", (count) =>
      liveCell(count, formatCount),
    );
    return this;
  }

  /**
   * @param {HTMLElement} table the rows' container
   * @param {number} textRoom characters to keep in sight for the text columns
   * @param {string} [lead] the key of a figure to keep in sight
   */
  layOut(table, textRoom, lead) {
    setLayout(table, { tracks: this.list, textRoom, lead });
    table.role = "table";
  }

  /** @param {(column: Column<Item>) => HTMLElement | undefined} makeCell */
  row(makeCell) {
    const row = element("div", "row");
    row.role = "row";
    for (const column of this.list) {
      const cell = makeCell(column) ?? element("span", "");
      cell.role ??= "cell";
      cell.dataset.column = column.key;
      cell.style.order = `var(--place-${row.children.length})`;
      row.append(cell);
    }
    return row;
  }

  /** @param {(column: Column<Item>) => Child} [show] */
  captions(show = (column) => column.caption) {
    const row = this.row((column) => {
      const cell = element("span", column.isText ? "text" : "figure");
      cell.append(show(column));
      cell.role = "columnheader";
      return cell;
    });
    row.classList.add("captions");
    return row;
  }
}
