// The flame graph, with callers at the top. It builds only the frames that are
// wide enough to see, on the rows that are near the window.
import {
  button,
  checkbox,
  element,
  holdScroll,
  notice,
  searchBox,
  visible,
} from "./dom.js";
import { levelsOf, makeFrames, pathTo } from "./frames.js";
import { placeName, routineAddress, routineLink } from "./links.js";
import { describeTime, formatCount, formatShare } from "./numbers.js";
import { addressWith, remember } from "./route.js";
import { RowList } from "./rows.js";
import { searchFrames } from "./search.js";

/** @typedef {import("./frames.js").Frame} Frame */

const narrowestShare = 1 / 1000;

// A pointer that only passes over frames, as on its way to the link in the
// details, must not change them.
const restMilliseconds = 150;

/** @type {Map<boolean, Frame[]>} */
const framesByGrouping = new Map();

/**
 * The functions of one file share a hue, from red to yellow.
 * @param {import("./profile.js").Routine} routine
 */
function hueOf(routine) {
  let hash = 0;
  for (const character of routine.source?.path ?? "") {
    hash = (hash * 31 + character.charCodeAt(0)) % 9973;
  }
  return 12 + (hash % 36) + (routine.id % 3) * 3;
}

export class FlameView {
  #byLine;
  #frames;
  #top;
  #chosen;
  /** @type {Frame[][]} */
  #levels = [];
  #query = "";
  /** @type {Set<Frame>} */
  #matches = new Set();
  #restTimer = 0;
  #status = element("output", "faint spacer");
  #details = element("div", "details");

  /** @param {URLSearchParams} settings */
  constructor(settings) {
    this.#byLine = settings.has("lines");
    this.#frames =
      framesByGrouping.get(this.#byLine) ?? makeFrames(this.#byLine);
    framesByGrouping.set(this.#byLine, this.#frames);
    const top = this.#frames[Number(settings.get("zoom"))];
    this.#top = this.#chosen = top ?? this.#frames[0];

    this.list = new RowList((depth) => this.#row(depth), 0);
    this.list.content.classList.add("flame");
    this.#details.role = "status";
    this.#find(settings.get("find") ?? "");
    this.#describe(this.#top);
    const missing = "This report has no such frame, so here are all of them.";
    const notices = top ? [] : [notice(missing)];
    this.parts = [
      this.#toolbar(),
      ...notices,
      this.#details,
      this.list.element,
    ];
    this.keys = this.#keys();
  }

  get title() {
    const zoom = this.#top.routine ? ` of ${this.#nameOf(this.#top)}` : "";
    return `flame graph${zoom}`;
  }

  /**
   * A zoom moves no frame up or down, so that a second click finds the same.
   * @param {import("./route.js").Departure} [left]
   */
  onShown(left) {
    const before = left?.view;
    if (left && before instanceof FlameView && this.#holds(before.#chosen)) {
      holdScroll(this.list.element, left.scrollTop);
      this.#mark(before.#chosen);
    } else {
      this.list.reveal(this.#top.depth + 10);
    }
  }

  /** @param {Frame} frame is the top or one of its callees, at any depth */
  #holds(frame) {
    return pathTo(frame)[this.#top.depth] === this.#top;
  }

  #keys() {
    const down = () => this.#choose(this.#firstCallee());
    const up = () => this.#choose(this.#chosen.parent);
    return {
      ArrowDown: down,
      j: down,
      ArrowUp: up,
      k: up,
      ArrowLeft: () => this.#moveAlong(-1),
      ArrowRight: () => this.#moveAlong(1),
      Enter: () => this.#zoom(this.#chosen),
      Escape: () => this.#zoom(this.#frames[0]),
      n: () => this.stepMatches(1),
      N: () => this.stepMatches(-1),
      s: () => this.#openSource(this.#chosen),
    };
  }

  #toolbar() {
    const search = searchBox("Search frames", this.#query, (query) => {
      remember({ find: query });
      this.#find(query);
    });
    const reset = button("Zoom out", () => this.#zoom(this.#frames[0]));
    reset.disabled = this.#top.id === 0;
    const lines = checkbox("a frame for each line", this.#byLine, (checked) => {
      // Back returns to this view, whose own grouping has not changed.
      Object.assign(lines.children[0], { checked: this.#byLine });
      location.hash = addressWith({ lines: +checked, zoom: 0 });
    });
    const hint = "Click to zoom, and again for the source";
    return element(
      "div",
      "toolbar",
      ...[
        search,
        this.#status,
        element("span", "faint hint", hint),
        lines,
        reset,
      ],
    );
  }

  /** @param {Frame} frame */
  #nameOf({ routine, line }) {
    if (!routine) return "all";
    return this.#byLine && line > 0 ? `${routine.name}:${line}` : routine.name;
  }

  /** @param {string} query */
  #find(query) {
    const { frames, timeNs } = searchFrames(this.#top, query);
    this.#query = query;
    this.#matches = frames;
    const count = `${formatCount(frames.size)} match${frames.size === 1 ? "" : "es"}`;
    const found = frames.size > 0 ? count : "No match";
    const where = this.#top.routine ? " in this zoom" : "";
    const time = frames.size > 0 ? `: ${describeTime(timeNs)}` : "";
    this.#status.value = query && found + where + time;
    this.list.content.classList.toggle("searching", query !== "");
    this.#layOut();
  }

  /** @param {-1 | 1} step */
  stepMatches(step) {
    const matches = [...this.#matches];
    const place = matches.indexOf(this.#chosen);
    const next = place < 0 ? Math.min(0, step) : place + step;
    this.#choose(matches.at(next % matches.length));
  }

  #layOut() {
    const leastNs = this.#top.totalNs * narrowestShare;
    this.#levels = levelsOf(this.#top, leastNs, this.#chosen);
    this.list.reset(this.#levels.length);
  }

  /** @param {number} depth */
  #row(depth) {
    const boxes = this.#levels[depth].map((frame) => this.#box(frame));
    return element("div", "level", ...boxes);
  }

  /** @param {Frame} frame */
  #box(frame) {
    const { routine } = frame;
    const top = this.#top;
    const above = frame.depth < top.depth;
    const width = frame.depth <= top.depth ? 1 : frame.totalNs / top.totalNs;
    const left = width === 1 ? 0 : (frame.startNs - top.startNs) / top.totalNs;
    const box = element("div", `frame ${routine?.kind ?? "pseudo"}`);
    const name = this.#nameOf(frame);
    if (width > 0.015) {
      box.append(element("span", "", name));
      box.append(element("small", "", formatShare(frame.totalNs)));
      // Many functions share a name, and every file has a main chunk.
      const file = routine?.source?.brief;
      if (file && !name.startsWith(`${file}:`)) {
        box.append(element("small", "file", file));
      }
    }
    box.title = `${visible(name)}: ${describeTime(frame.totalNs)}`;
    box.dataset.frame = String(frame.id);
    box.style.left = `${left * 100}%`;
    box.style.width = `${width * 100}%`;
    if (routine) box.style.setProperty("--hue", String(hueOf(routine)));
    box.classList.toggle("above", above);
    box.classList.toggle("filtered", routine?.shown === false);
    box.classList.toggle("match", this.#matches.has(frame));
    box.classList.toggle("chosen", frame === this.#chosen);
    this.#listen(box, frame);
    return box;
  }

  /**
   * @param {HTMLElement} box
   * @param {Frame} frame
   */
  #listen(box, frame) {
    const stopWaiting = () => clearTimeout(this.#restTimer);
    const rest = () => box.isConnected && this.#mark(frame);
    box.onmousemove = () => {
      stopWaiting();
      this.#restTimer = setTimeout(rest, restMilliseconds);
    };
    box.onmouseleave = stopWaiting;
    box.onclick = () => {
      this.#mark(frame);
      this.#zoom(frame);
    };
  }

  /** @param {Frame} frame */
  #describe(frame) {
    const { routine, line, totalNs, selfNs } = frame;
    const place = routine && (placeName(routine, line) || "callers");
    const times = `total ${describeTime(totalNs)} · self ${describeTime(selfNs)}`;
    this.#details.replaceChildren(
      element("b", "", this.#nameOf(frame)),
      routine && place ? routineLink(place, routine, line) : "",
      element("span", "", totalNs > 0 ? times : "No time was recorded."),
      element("span", "faint", routine?.meaning ?? ""),
    );
  }

  /** @param {Frame} frame becomes the chosen one, without scrolling */
  #mark(frame) {
    const { content } = this.list;
    clearTimeout(this.#restTimer);
    content.querySelector(".chosen")?.classList.remove("chosen");
    this.#chosen = frame;
    if (!this.#levels[frame.depth]?.includes(frame)) this.#layOut();
    content
      .querySelector(`[data-frame="${frame.id}"]`)
      ?.classList.add("chosen");
    this.#describe(frame);
  }

  /** @param {Frame | undefined} frame */
  #choose(frame) {
    if (!frame) return;
    this.#mark(frame);
    this.list.reveal(frame.depth);
  }

  /** Above the top, the only callee in sight is the one that leads to it. */
  #firstCallee() {
    const { depth, children } = this.#chosen;
    return depth < this.#top.depth ? this.#levels[depth + 1][0] : children[0];
  }

  /** @param {number} step */
  #moveAlong(step) {
    const level = this.#levels[this.#chosen.depth];
    this.#choose(level[level.indexOf(this.#chosen) + step]);
  }

  /**
   * A frame that fills the graph already opens its source instead.
   * @param {Frame} frame
   */
  #zoom(frame) {
    if (frame === this.#top) this.#openSource(frame);
    else location.hash = addressWith({ zoom: frame.id });
  }

  /** @param {Frame} frame */
  #openSource({ routine, line }) {
    const target = routine && routineAddress(routine, line);
    if (target) location.hash = target;
  }
}
