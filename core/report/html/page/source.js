// The view of one file, and the ways to move about in it.
import {
  button,
  checkbox,
  element,
  isPlainClick,
  link,
  matcher,
  notice,
  pathLabel,
  searchBox,
} from "./dom.js";
import { sourceAddress } from "./links.js";
import { heatOf, Listing } from "./listing.js";
import { describeTime, formatCountOf } from "./numbers.js";
import { rankedSources } from "./profile.js";
import { remember } from "./route.js";
import { RowList } from "./rows.js";

const hottestCount = 100;

class SourceView {
  #source;
  #listing;
  #hottest;
  #line;
  #query;
  /** @type {number[]} */
  #matches = [];
  #status = element("output", "faint");
  #notices = element("div", "");

  /**
   * @param {import("./profile.js").Source} source
   * @param {URLSearchParams} settings
   */
  constructor(source, settings) {
    this.#source = source;
    this.#line = Number(settings.get("line"));
    this.#query = settings.get("find") ?? "";
    this.#hottest = source.lines
      .filter((line) => line.figures.ownNs > 0)
      .sort((a, b) => b.figures.ownNs - a.figures.ownNs)
      .slice(0, hottestCount);
    this.#listing = new Listing(source, () => this.#rebuild());
    this.#listing.showsCalls = !settings.has("plain");
    this.#listing.build();

    this.list = new RowList((index) => this.#row(index), 600);
    this.#listing.columns.layOut(this.list.content, 52);
    this.list.content.classList.add("listing");
    this.list.content.prepend(this.#listing.columns.captions());
    this.#find(this.#query);
    const pane = element("div", "pane", this.list.element, this.#heatMap());
    this.#checkLine(settings.get("line"));
    this.parts = [this.#toolbar(), this.#notices, pane];
    this.keys = {
      ...this.list.keys,
      Enter: () => this.#enter(),
      h: () => this.#stepHottest(1),
      H: () => this.#stepHottest(-1),
      n: () => this.stepMatches(1),
      N: () => this.stepMatches(-1),
    };
  }

  get title() {
    return this.#source.brief + (this.#line > 0 ? `:${this.#line}` : "");
  }

  onShown() {
    if (this.#line > 0) this.list.jumpTo(this.#listing.indexOf(this.#line));
  }

  /**
   * A line that is not there gives way to the nearest one before it.
   * @param {string | null} wanted
   */
  #checkLine(wanted) {
    const line = this.#line;
    if (!wanted || line === 0 || this.#listing.indexOf(line) >= 0) return;
    const { length } = this.#source.text;
    const reason =
      length > 0
        ? `This file has no line ${wanted}; it ends at line ${length}.`
        : `The profile has no code on line ${wanted} of this file.`;
    this.#notices.append(notice(reason));
    const numbers = this.#listing.entries.flatMap((entry) =>
      entry.kind === "text" ? entry.number : [],
    );
    this.#line = numbers.findLast((number) => number < line) ?? 0;
  }

  /** A line of text has no link to follow, so there Enter goes on searching. */
  #enter() {
    const isText = this.#listing.entries[this.list.cursor]?.kind === "text";
    if (isText && this.#matches.length > 0) this.stepMatches(1);
    else this.list.keys.Enter();
  }

  #toolbar() {
    const search = searchBox("Search this file", this.#query, (query) => {
      remember({ find: query });
      this.#find(query);
      this.stepMatches(0);
    });
    const calls = checkbox("calls", this.#listing.showsCalls, (checked) => {
      remember({ plain: +!checked });
      this.#showCalls(checked);
    });
    const hottest = button("Next hottest line", () => this.#stepHottest(1));
    hottest.disabled = this.#hottest.length === 0;
    const { path, text, figures } = this.#source;
    const facts = [`own ${describeTime(figures.ownNs)}`];
    if (text.length === 0) facts.push("its text is not in the profile");
    return element(
      "div",
      "toolbar",
      element("h1", "", pathLabel(path)),
      element("span", "faint spacer", facts.join(" · ")),
      ...[this.#status, search, hottest, calls],
    );
  }

  /** A strip beside the scroll bar that shows where the heat is. */
  #heatMap() {
    const { text, lines } = this.#source;
    const last = Math.max(text.length, lines.at(-1)?.number ?? 1);
    const marks = this.#hottest.map((line) => {
      const mark = link(sourceAddress(this.#source, line.number));
      mark.title = `line ${line.number}: ${describeTime(line.figures.ownNs)}`;
      mark.tabIndex = -1;
      mark.style.top = `${(99 * (line.number - 1)) / last}%`;
      mark.style.setProperty("--heat", String(heatOf(line)));
      return mark;
    });
    return element("div", "heat-map", ...marks.reverse());
  }

  /** @param {number} index */
  #row(index) {
    const row = this.#listing.row(index);
    const entry = this.#listing.entries[index];
    if (entry.kind === "text" && this.#query) {
      const text = this.#source.text[entry.number - 1] ?? "";
      row.classList.toggle("match", matcher(this.#query)(text));
    }
    // A line's own number puts it in the address, and leaves the page still.
    const number = row.querySelector(".gutter a");
    if (number instanceof HTMLElement && entry.kind === "text") {
      number.onclick = (event) => {
        if (!isPlainClick(event)) return;
        event.preventDefault();
        this.#choose(entry.number);
      };
    }
    return row;
  }

  #rebuild() {
    this.#listing.build();
    this.list.reset(this.#listing.entries.length);
    this.list.focus();
  }

  /** @param {boolean} showsCalls the cursor, or else the top line, stays put */
  #showCalls(showsCalls) {
    const { list } = this;
    const listing = this.#listing;
    const anchor = listing.lineAt(list.rowInSight);
    const cursor = list.cursor < 0 ? undefined : listing.lineAt(list.cursor);
    const from = listing.indexOf(anchor);
    listing.showsCalls = showsCalls;
    listing.build();
    list.cursor = listing.indexOf(cursor);
    list.resetAround(listing.entries.length, from, listing.indexOf(anchor));
    list.focus();
  }

  /** @param {number} number */
  #choose(number) {
    this.#line = number;
    this.#notices.replaceChildren();
    remember({ line: number });
  }

  /** @param {number | undefined} number */
  #goTo(number) {
    if (number === undefined) return;
    this.#choose(number);
    this.onShown();
  }

  /** @param {string} query */
  #find(query) {
    const matches = matcher(query);
    this.#query = query;
    this.#matches = query
      ? this.#source.text.flatMap((text, at) => (matches(text) ? at + 1 : []))
      : [];
    this.#status.value = query && formatCountOf(this.#matches.length, "line");
    this.list.reset(this.#listing.entries.length);
  }

  /** @param {-1 | 0 | 1} step 0 stays on a line that matches */
  stepMatches(step) {
    const matches = this.#matches;
    this.#goTo(
      step < 0
        ? (matches.findLast((line) => line < this.#line) ?? matches.at(-1))
        : (matches.find((line) => line >= this.#line + step) ?? matches[0]),
    );
  }

  /** @param {-1 | 1} step */
  #stepHottest(step) {
    const hottest = this.#hottest;
    const place = hottest.findIndex((line) => line.number === this.#line);
    const next = place < 0 ? 0 : (place + step) % hottest.length;
    this.#goTo(hottest.at(next)?.number);
  }
}

/**
 * @param {URLSearchParams} settings
 * @returns {import("./route.js").View | undefined}
 */
export function sourceView(settings) {
  const path = settings.get("file");
  const source = rankedSources.find((candidate) => candidate.path === path);
  return source && new SourceView(source, settings);
}
