// The flame graph, with callers at the top. It builds only the frames that are
// wide enough to see, on the rows that are near the window.
import {
  button,
  checkbox,
  element,
  matcher,
  searchBox,
  visible,
} from "./dom.js";
import { levelsOf, makeFrames, timeWithin } from "./frames.js";
import { placeName, routineAddress, routineLink } from "./links.js";
import { describeTime, formatShare } from "./numbers.js";
import { addressWith, remember } from "./route.js";
import { RowList } from "./rows.js";

/** @typedef {import("./frames.js").Frame} Frame */

const narrowestShare = 1 / 1000;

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
  title = "flame graph";
  #byLine;
  #frames;
  #top;
  #chosen;
  #levels;
  #query = "";
  #status = element("output", "faint spacer");
  #details = element("div", "details");

  /** @param {URLSearchParams} settings */
  constructor(settings) {
    this.#byLine = settings.has("lines");
    this.#frames =
      framesByGrouping.get(this.#byLine) ?? makeFrames(this.#byLine);
    framesByGrouping.set(this.#byLine, this.#frames);
    this.#top = this.#frames[Number(settings.get("zoom"))] ?? this.#frames[0];
    this.#chosen = this.#top;
    this.#levels = levelsOf(this.#top, this.#top.totalNs * narrowestShare);

    this.list = new RowList((depth) => this.#row(depth), 0);
    this.list.content.classList.add("flame");
    this.list.content.onmouseleave = () => this.#describe(this.#chosen);
    this.#details.role = "status";
    this.#find(settings.get("find") ?? "");
    this.#describe(this.#top);
    this.parts = [this.#toolbar(), this.#details, this.list.element];
    this.keys = this.#keys();
  }

  onShown() {
    this.list.reveal(this.#top.depth + 10);
  }

  #keys() {
    const down = () => this.#choose(this.#chosen.children[0]);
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
      location.hash = addressWith({ lines: +checked, zoom: 0 });
    });
    const hint = "Click to zoom, and again for the source";
    return element(
      "div",
      "toolbar",
      ...[search, this.#status, element("span", "faint", hint), lines, reset],
    );
  }

  /** @param {Frame} frame */
  #nameOf({ routine, line }) {
    if (!routine) return "all";
    return this.#byLine && line > 0 ? `${routine.name}:${line}` : routine.name;
  }

  /** @param {Frame} frame */
  #matches(frame) {
    if (!this.#query || !frame.routine) return false;
    const path = frame.routine.source?.path ?? "";
    return matcher(this.#query)(`${this.#nameOf(frame)} ${path}`);
  }

  /** @param {string} query */
  #find(query) {
    this.#query = query;
    const timeNs = timeWithin(this.#frames, (frame) => this.#matches(frame));
    const found = timeNs > 0 ? `Matches: ${describeTime(timeNs)}` : "No match";
    this.#status.value = query && found;
    this.list.content.classList.toggle("searching", query !== "");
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
    box.classList.toggle("match", this.#matches(frame));
    box.classList.toggle("chosen", frame === this.#chosen);
    box.onmousemove = () => this.#describe(frame);
    box.onclick = () => this.#zoom(frame);
    return box;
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
    );
  }

  /** @param {Frame | undefined} frame */
  #choose(frame) {
    if (!frame || !this.#levels[frame.depth]?.includes(frame)) return;
    const { content } = this.list;
    content.querySelector(".chosen")?.classList.remove("chosen");
    this.#chosen = frame;
    this.list.reveal(frame.depth);
    content
      .querySelector(`[data-frame="${frame.id}"]`)
      ?.classList.add("chosen");
    this.#describe(frame);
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
