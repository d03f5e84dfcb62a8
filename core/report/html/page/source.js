// The view of one file, and the ways to move about in it.
import { button, checkbox, element, link, matcher, searchBox } from "./dom.js";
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

    this.title = source.brief + (this.#line > 0 ? `:${this.#line}` : "");
    this.list = new RowList((index) => this.#row(index), 600);
    this.#listing.columns.layOut(this.list.content);
    this.list.content.classList.add("listing");
    this.list.content.prepend(this.#listing.columns.captions());
    this.#find(this.#query);
    const pane = element("div", "pane", this.list.element, this.#heatMap());
    this.parts = [this.#toolbar(), pane];
    this.keys = {
      ...this.list.keys,
      h: () => this.#stepHottest(1),
      H: () => this.#stepHottest(-1),
      n: () => this.#stepMatches(1),
      N: () => this.#stepMatches(-1),
    };
  }

  onShown() {
    if (this.#line > 0) this.list.jumpTo(this.#indexOf(this.#line));
  }

  #toolbar() {
    const search = searchBox("Search this file", this.#query, (query) => {
      remember({ find: query });
      this.#find(query);
      this.#stepMatches(0);
    });
    const calls = checkbox("calls", this.#listing.showsCalls, (checked) => {
      remember({ plain: +!checked });
      this.#listing.showsCalls = checked;
      this.#rebuild();
      this.onShown();
    });
    const hottest = button("Next hottest line", () => this.#stepHottest(1));
    hottest.disabled = this.#hottest.length === 0;
    const { path, text, figures } = this.#source;
    const facts = [`own ${describeTime(figures.ownNs)}`];
    if (text.length === 0) facts.push("its text is not in the profile");
    return element(
      "div",
      "toolbar",
      element("h1", "", path),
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
    row.querySelector(".gutter a")?.addEventListener("click", (event) => {
      event.preventDefault();
      this.#line = Number(row.dataset.line);
      remember({ line: this.#line });
    });
    return row;
  }

  #rebuild() {
    this.#listing.build();
    this.list.reset(this.#listing.entries.length);
    this.list.focus();
  }

  /** @param {number} number */
  #indexOf(number) {
    return this.#listing.entries.findIndex(
      (entry) => entry.kind === "text" && entry.number === number,
    );
  }

  /** @param {number | undefined} number */
  #goTo(number) {
    if (number === undefined) return;
    this.#line = number;
    this.onShown();
    remember({ line: number });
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
  #stepMatches(step) {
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
