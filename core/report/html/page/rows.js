// A scrolling list that builds only the rows near the window, so that its cost
// does not follow its length.
import { element, followRow } from "./dom.js";

const rowHeight = 22; // --row-height in page.css
const blockRows = 40;

export class RowList {
  count = 0;
  cursor = -1;
  /** @type {Map<number, HTMLElement>} */
  #blocks = new Map();
  #body = element("div", "body");
  #makeRow;
  #wholeUpTo;

  /**
   * @param {(index: number) => HTMLElement} makeRow
   * @param {number} wholeUpTo a list this short is built whole, so that the
   *   browser's own search and selection see all of it
   */
  constructor(makeRow, wholeUpTo) {
    this.#makeRow = makeRow;
    this.#wholeUpTo = wholeUpTo;
    this.content = element("div", "rows", this.#body);
    this.element = element("div", "scroller", this.content);
    this.element.tabIndex = 0;
    this.element.onscroll = () => this.draw();
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  /** @param {number} count of the rows, all of which may have changed */
  reset(count) {
    const { scrollLeft } = this.element;
    this.count = count;
    this.#blocks.clear();
    this.#body.style.height = `${count * rowHeight}px`;
    this.#body.replaceChildren();
    this.draw();
    this.element.scrollLeft = scrollLeft;
  }

  draw() {
    if (!this.element.isConnected) return;
    const [first, last] = this.#wantedBlocks();
    for (const [number, block] of this.#blocks) {
      if (number < first || number > last) {
        if (block.contains(document.activeElement)) this.focus();
        block.remove();
        this.#blocks.delete(number);
      }
    }
    for (let number = last; number >= first; number--) {
      if (!this.#blocks.has(number)) this.#addBlock(number);
    }
    this.#body.style.paddingTop = `${first * blockRows * rowHeight}px`;
    this.row(this.cursor)?.classList.add("cursor");
  }

  #wantedBlocks() {
    const final = Math.ceil(this.count / blockRows) - 1;
    if (this.count <= this.#wholeUpTo) return [0, final];
    const { scrollTop, clientHeight } = this.element;
    const height = blockRows * rowHeight;
    return [
      Math.max(0, Math.floor(scrollTop / height) - 1),
      Math.min(final, Math.floor((scrollTop + clientHeight) / height) + 1),
    ];
  }

  /** @param {number} number */
  #addBlock(number) {
    const block = element("div", "");
    const end = Math.min(this.count, (number + 1) * blockRows);
    for (let index = number * blockRows; index < end; index++) {
      const row = this.#makeRow(index);
      row.addEventListener("click", () => this.mark(index));
      block.append(row);
    }
    this.#body.insertBefore(block, this.#blocks.get(number + 1) ?? null);
    this.#blocks.set(number, block);
  }

  /**
   * Returns a row's element, if it is built.
   * @param {number} index
   */
  row(index) {
    const block = this.#blocks.get(Math.floor(index / blockRows));
    return block?.children[index % blockRows];
  }

  focus() {
    this.element.focus({ preventScroll: true });
  }

  /** @param {number} index where the cursor goes, without scrolling */
  mark(index) {
    this.row(this.cursor)?.classList.remove("cursor");
    this.cursor = index;
    this.draw();
  }

  /** @param {number} index goes a third of the way down, with the cursor */
  jumpTo(index) {
    this.element.scrollTop = index * rowHeight - this.element.clientHeight / 3;
    this.mark(index);
  }

  /** Returns the cursor's row if it is in sight, or else the first that is. */
  get rowInSight() {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.ceil(scrollTop / rowHeight);
    const seen =
      this.cursor >= first && this.cursor < first + clientHeight / rowHeight;
    return seen ? this.cursor : first;
  }

  /**
   * Takes new rows, and keeps one of them where it was in the window.
   * @param {number} count
   * @param {number} from that row's old index
   * @param {number} to its new one
   */
  resetAround(count, from, to) {
    const { scrollTop } = this.element;
    this.reset(count);
    this.element.scrollTop = scrollTop + (to - from) * rowHeight;
    this.draw();
  }

  /** @param {number} index comes into view by the least scrolling */
  reveal(index) {
    const { scrollTop, clientHeight } = this.element;
    const top = index * rowHeight;
    const least = top + 3 * rowHeight - clientHeight;
    this.element.scrollTop = Math.min(top, Math.max(scrollTop, least));
    this.draw();
  }

  /**
   * A cursor that was scrolled out of sight starts again at the top row.
   * @param {number} step
   */
  move(step) {
    const from = this.rowInSight;
    const wanted = from === this.cursor ? from + step : from;
    this.mark(Math.max(0, Math.min(this.count - 1, wanted)));
    this.reveal(this.cursor);
    this.focus();
  }

  get keys() {
    const down = () => this.move(1);
    const up = () => this.move(-1);
    const Enter = () => followRow(this.row(this.cursor));
    return { ArrowDown: down, j: down, ArrowUp: up, k: up, Enter };
  }
}
