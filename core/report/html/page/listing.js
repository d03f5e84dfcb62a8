// The rows of an annotated file: its lines, with callers above each function
// and callees under each line.
import { callLabel, describeRoutine } from "./calls.js";
import { Columns, shareCell, timeCell } from "./columns.js";
import { button, element, link } from "./dom.js";
import { Highlighter } from "./highlight.js";
import { sourceAddress } from "./links.js";
import { formatCount } from "./numbers.js";
import { hasRun, rankedLines, run } from "./profile.js";

/**
 * @typedef {import("./profile.js").Call} Call
 * @typedef {import("./profile.js").Line} Line
 * @typedef {import("./profile.js").Routine} Routine
 * @typedef {import("./profile.js").Source} Source
 * @typedef {"caller" | "callee"} Side
 *
 * @typedef {{kind: "text", number: number, line?: Line}
 *   | {kind: "heading", routine: Routine}
 *   | {kind: "abort", abort: import("./profile.js").Abort, above: number}
 *   | {kind: Side, call: Call, above: number}
 *   | {kind: "more", side: Side, calls: Call[], above: number}} Entry
 */

const mainCalls = 3;

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} lineOf
 */
function groupByLine(items, lineOf) {
  /** @type {Map<number, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const group = groups.get(lineOf(item)) ?? [];
    groups.set(lineOf(item), group);
    group.push(item);
  }
  return groups;
}

/**
 * From 0 to 1, on one scale for all files. The root keeps lukewarm lines in
 * sight beside a very hot one.
 * @param {Line} line
 */
export function heatOf(line) {
  const hottestNs = rankedLines[0]?.figures.ownNs || 1;
  return Math.sqrt(Math.min(1, line.figures.ownNs / hottestNs));
}

export class Listing {
  /** @type {Entry[]} */
  entries = [];
  showsCalls = true;
  /** @type {Set<Call[]>} */
  #unfolded = new Set();
  #source;
  #highlighter;
  #onUnfold;

  /**
   * @param {Source} source
   * @param {() => void} onUnfold asks for the rows to be built again
   */
  constructor(source, onUnfold) {
    this.#source = source;
    this.#onUnfold = onUnfold;
    this.#highlighter = new Highlighter(source);
    const last = Math.max(source.text.length, source.lines.at(-1)?.number ?? 0);
    const lineless = source.routines.flatMap((owner) => owner.lineless ?? []);
    this.columns = new Columns([...source.lines, ...lineless])
      .count("hits", (line) => line.figures.hits)
      .time("total")
      .time("self")
      .timePer("hit", (line) => line.figures.hits)
      .share("total")
      .compiled()
      .memory()
      .text(
        "line",
        `${Math.max(4, `${last}`.length) + 4}ch`,
        () => "",
        () => "",
      )
      .text(
        "source",
        "1fr",
        () => "",
        () => "",
      );
  }

  build() {
    const { text, lines, routines } = this.#source;
    const starts = groupByLine(
      routines.filter(
        (routine) => hasRun(routine.figures) || routine.calls.all,
      ),
      (routine) => Math.max(1, routine.firstLine),
    );
    const code = new Map(lines.map((line) => [line.number, line]));
    // Code can lie past the text, or the text be unknown.
    const beyond = new Set(
      [...starts.keys(), ...code.keys()].filter((at) => at > text.length),
    );
    this.entries = [];
    for (const number of [
      ...text.map((_, index) => index + 1),
      ...[...beyond].sort((a, b) => a - b),
    ]) {
      starts.get(number)?.forEach((routine) => this.#addRoutine(routine));
      const line = code.get(number);
      if (line || number > 1 || text.length > 0) this.#addLine(number, line);
    }
  }

  /** @param {Routine} routine */
  #addRoutine(routine) {
    if (this.showsCalls) this.entries.push({ kind: "heading", routine });
    this.#addCalls("caller", routine.callers, 0);
    const { lineless } = routine;
    if (lineless && (hasRun(lineless.figures) || lineless.callees.length)) {
      // A call takes a moment to reach its first line, which is seldom news.
      const minor = lineless.figures.totalNs < routine.figures.totalNs / 100;
      if (!minor || lineless.callees.length) this.#addLine(0, lineless);
    }
  }

  /**
   * @param {number} number
   * @param {Line} [line]
   */
  #addLine(number, line) {
    this.entries.push({ kind: "text", number, line });
    for (const abort of line?.aborts ?? []) {
      this.entries.push({ kind: "abort", abort, above: number });
    }
    if (line) this.#addCalls("callee", line.callees, number);
  }

  /**
   * @param {Side} side
   * @param {Call[]} calls
   * @param {number} above the line whose indent they follow, or 0
   */
  #addCalls(side, calls, above) {
    if (!this.showsCalls) return;
    const whole = calls.length <= mainCalls + 1 || this.#unfolded.has(calls);
    for (const call of whole ? calls : calls.slice(0, mainCalls)) {
      this.entries.push({ kind: side, call, above });
    }
    if (!whole) this.entries.push({ kind: "more", side, calls, above });
  }

  /**
   * Returns the number of the line that a row shows or belongs to.
   * @param {number} index into the entries
   */
  lineAt(index) {
    for (let at = Math.max(0, index); at < this.entries.length; at++) {
      const entry = this.entries[at];
      if (entry.kind === "text" && entry.number > 0) return entry.number;
      if ("above" in entry && entry.above > 0) return entry.above;
    }
    return undefined;
  }

  /**
   * Returns the index of a line's row, or -1.
   * @param {number | undefined} number
   */
  indexOf(number) {
    return this.entries.findIndex(
      (entry) => entry.kind === "text" && entry.number === number,
    );
  }

  /** @param {number} index into the entries */
  row(index) {
    const entry = this.entries[index];
    switch (entry.kind) {
      case "text":
        return this.#textRow(entry.number, entry.line);
      case "heading": {
        const name = element("b", "", entry.routine.name);
        const facts = element("span", "faint", describeRoutine(entry.routine));
        return this.#noteRow("heading", element("span", "", name, "  ", facts));
      }
      case "abort": {
        const [reason, count] = entry.abort;
        const text = `${formatCount(count)} abort${count === 1 ? "" : "s"}`;
        const label = element("span", "faint", `${text}: ${reason}`);
        return this.#noteRow("abort", label, 0, entry.above);
      }
      case "more":
        return this.#moreRow(entry.side, entry.calls, entry.above);
      default: {
        const label = callLabel(entry.call, entry.kind);
        return this.#noteRow(entry.kind, label, entry.call.timeNs, entry.above);
      }
    }
  }

  /**
   * @param {number} number
   * @param {Line} [line]
   */
  #textRow(number, line) {
    const ran = line && hasRun(line.figures);
    const row = this.columns.row((column) => {
      if (column.key === "line") return this.#gutter(number, line);
      if (column.key === "source") return this.#codeCell(number);
      const known =
        column.key === "hits" ? number > 0 || line?.figures.hits : ran;
      return line && known ? column.cell(line) : undefined;
    });
    row.dataset.line = String(number);
    const counted = run.hasCounts && line?.figures.uncounted === false;
    row.classList.toggle("unrun", counted && !ran);
    if (line) row.style.setProperty("--heat", String(heatOf(line)));
    return row;
  }

  /**
   * @param {number} number
   * @param {Line} [line]
   */
  #gutter(number, line) {
    const cell = element("span", "figure gutter");
    if (number > 0) {
      cell.append(link(sourceAddress(this.#source, number), String(number)));
    }
    cell.classList.toggle("warm", Boolean(line?.figures.ownNs));
    return cell;
  }

  /** @param {number} number */
  #codeCell(number) {
    return number > 0
      ? element("span", "code", this.#highlighter.line(number))
      : element("span", "code faint", "(on no line of this function)");
  }

  /**
   * @param {Side} side
   * @param {Call[]} calls
   * @param {number} above
   */
  #moreRow(side, calls, above) {
    const rest = calls.slice(mainCalls);
    const label = button(`${formatCount(rest.length)} more ${side}s`, () => {
      this.#unfolded.add(calls);
      this.#onUnfold();
    });
    const timeNs = rest.reduce((sum, call) => sum + call.timeNs, 0);
    return this.#noteRow(side, label, timeNs, above);
  }

  /**
   * @param {string} kind
   * @param {HTMLElement} label
   * @param {number} timeNs
   * @param {number} above
   */
  #noteRow(kind, label, timeNs = 0, above = 0) {
    const text = this.#source.text[above - 1] ?? "";
    const indent = /^[ \t]{0,40}/.exec(text)?.[0] ?? "";
    const lead = ["callee", "abort"].includes(kind) ? `${indent}  ` : "";
    const row = this.columns.row(({ key }) => {
      if (key === "source") return element("span", "code", lead, label);
      if (key === "line") return element("span", "gutter");
      if (timeNs === 0) return undefined;
      if (key === "total") return timeCell(timeNs);
      return key === "total-share" ? shareCell(timeNs) : undefined;
    });
    row.classList.add(kind);
    return row;
  }
}
