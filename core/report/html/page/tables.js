// The sortable, searchable tables of lines, functions and files.
import { Columns } from "./columns.js";
import {
  button,
  element,
  link,
  matcher,
  pathLabel,
  searchBox,
  visible,
} from "./dom.js";
import { quoteLine } from "./highlight.js";
import { placeName, routineLink, sourceAddress } from "./links.js";
import { formatCount, formatCountOf } from "./numbers.js";
import { rankedLines, rankedRoutines, rankedSources, run } from "./profile.js";
import { remember } from "./route.js";
import { RowList } from "./rows.js";

/**
 * @typedef {import("./columns.js").Measured} Measured
 * @typedef {import("./profile.js").Line} Line
 * @typedef {import("./profile.js").Routine} Routine
 * @typedef {import("./profile.js").Source} Source
 */

/**
 * @template {Measured} Item
 * @typedef {object} Table
 * @property {string} noun
 * @property {Item[]} items
 * @property {string} order the key of the column that ranked them
 * @property {Columns<Item>} columns
 * @property {number} textRoom characters that its text needs in sight
 * @property {(item: Item) => string} searchText
 * @property {string} [remark] what the reader could not guess
 */

/** @param {Line} line */
function lineText({ routine, number }) {
  return routine.source?.text[number - 1] ?? "";
}

/**
 * Sorts by file, then by line as a number.
 * @param {Routine} routine
 * @param {number} line
 */
function placeKey(routine, line) {
  return `${routine.source?.brief ?? ""}\0${String(line).padStart(10)}`;
}

/**
 * Returns the characters that fit the texts of the hottest items, up to a limit.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} textOf
 * @param {number} most characters
 */
function widthFor(items, textOf, most) {
  const lengths = items.slice(0, 1000).map((item) => textOf(item).length);
  return Math.min(most, Math.max(10, ...lengths)) + 4;
}

/**
 * Returns a track that leaves most of a narrow window to the other columns.
 * @param {number} characters
 */
function nameTrack(characters) {
  return `min(${characters}ch, 36vw)`;
}

/**
 * @param {Line[]} items
 * @returns {Table<Line>}
 */
export function lineTable(items = rankedLines) {
  const placeWidth = widthFor(
    items,
    (line) => placeName(line.routine, line.number),
    48,
  );
  const columns = new Columns(items)
    .share("own")
    .time("own")
    .time("self")
    .time("total")
    .count("hits", (line) => line.figures.hits)
    .timePer("hit", (line) => line.figures.hits)
    .compiled()
    .memory()
    .text(
      "place",
      nameTrack(placeWidth),
      (line) => placeKey(line.routine, line.number),
      ({ routine, number }) =>
        pathLabel(routineLink(placeName(routine, number), routine, number)),
    )
    .text(
      "source",
      "minmax(50ch, 1fr)",
      (line) => lineText(line).trim(),
      ({ routine: { source }, number }) =>
        source ? quoteLine(source, number) : "",
    )
    .text(
      "function",
      nameTrack(widthFor(items, (line) => line.routine.name, 24)),
      (line) => line.routine.name,
      (line) => line.routine.name,
    );
  /** @param {Line} line */
  const searchText = (line) =>
    `${line.routine.source?.path}:${line.number} ${line.routine.name} ${lineText(line)}`;
  const textRoom = Math.min(placeWidth, 28) + 30;
  return { noun: "line", items, order: "own", columns, textRoom, searchText };
}

/** @param {Routine} routine */
function isCallable({ kind }) {
  return kind === "script" || kind === "native";
}

/** @param {Routine} routine */
function isScript({ kind }) {
  return kind === "script";
}

/** @param {Routine[]} items */
function nativeRemark(items) {
  const figures = [
    ...(run.hasAllocations ? ["allocations"] : []),
    ...(run.hasCollector ? ["gc time"] : []),
  ];
  return figures.length > 0 && items.some(({ kind }) => kind === "native")
    ? `The line that calls a native function gets its ${figures.join(" and ")}.`
    : undefined;
}

/**
 * @param {Routine[]} items
 * @returns {Table<Routine>}
 */
export function routineTable(items = rankedRoutines) {
  const nameWidth = widthFor(items, (routine) => routine.name, 32);
  const columns = new Columns(items)
    .share("self")
    .time("self")
    .share("total")
    .time("total")
    .count("calls", (routine) => routine.calls.all, isCallable);
  if (run.hasRecursion && items.some((routine) => routine.calls.recursive)) {
    columns.count(
      "recursive",
      (routine) => routine.calls.recursive,
      isCallable,
    );
  }
  columns
    .timePer("call", (routine) => routine.calls.all)
    .compiled(isScript)
    .memory(isScript)
    .text(
      "function",
      nameTrack(nameWidth),
      (routine) => routine.name,
      (routine) => routineLink(routine.name, routine),
    )
    .text(
      "place",
      `minmax(${widthFor(items, (one) => one.meaning ?? placeName(one), 64)}ch, 1fr)`,
      (routine) => placeKey(routine, routine.firstLine),
      (routine) =>
        routine.meaning
          ? element("span", "faint", routine.meaning)
          : placeName(routine),
    );
  /** @param {Routine} routine */
  const searchText = ({ name, source, firstLine, kind }) =>
    `${name} ${source ? `${source.path}:${firstLine}` : kind}`;
  const textRoom = Math.min(nameWidth, 30) + 20;
  return {
    noun: "function",
    items,
    order: "self",
    columns,
    textRoom,
    searchText,
    remark: nativeRemark(items),
  };
}

/** @returns {Table<Source>} */
export function sourceTable() {
  const items = rankedSources;
  /** @param {Source} source */
  const searchText = (source) => source.path;
  /** @param {Source} source */
  const countRun = (source) =>
    source.lines.filter((line) => line.figures.hits > 0).length;
  const counts = new Map(items.map((source) => [source, countRun(source)]));
  const columns = new Columns(items)
    .share("own")
    .time("own")
    .time("self")
    .count("hits", (source) => source.figures.hits)
    .count("lines run", (source) => counts.get(source) ?? 0)
    .count("lines of code", (source) => source.lines.length)
    .compiled()
    .memory()
    .text("file", "minmax(34ch, 1fr)", searchText, (source) =>
      Object.assign(pathLabel(link(sourceAddress(source, 0), source.path)), {
        title: visible(source.path),
      }),
    );
  return {
    noun: "file",
    items,
    order: "own",
    columns,
    textRoom: 36,
    searchText,
  };
}

/**
 * Figures start with the largest and text with A. Ties keep their rank.
 * @template {Measured} Item
 * @param {Item[]} items
 * @param {import("./columns.js").Column<Item>} column
 * @param {boolean} rising
 */
function sortedBy(items, column, rising) {
  const sign = rising ? 1 : -1;
  return items
    .map((item) => ({ item, key: column.value(item) }))
    .sort((a, b) => (a.key < b.key ? -sign : a.key > b.key ? sign : 0))
    .map(({ item }) => item);
}

/**
 * @template {Measured} Item
 * @param {Table<Item>} table
 * @param {URLSearchParams} settings
 * @returns {import("./route.js").View}
 */
export function tableView(
  { noun, items, order, columns, textRoom, searchText, remark },
  settings,
) {
  /** @param {string | null} key */
  const columnFor = (key) => columns.list.find((column) => column.key === key);
  let chosen = columnFor(settings.get("sort")) ?? columnFor(order);
  let reversed = settings.has("reverse");
  let query = settings.get("find") ?? "";
  let shown = items;

  const list = new RowList(
    (index) => columns.row((column) => column.cell(shown[index])),
    200,
  );
  const status = element("output", "faint");
  const captions = columns.captions((column) =>
    button(column.caption, () => {
      reversed = column === chosen && !reversed;
      chosen = column;
      change();
    }),
  );

  function update() {
    const matches = matcher(query);
    const rising = reversed !== Boolean(chosen?.isText);
    shown = query ? items.filter((item) => matches(searchText(item))) : items;
    if (chosen) shown = sortedBy(shown, chosen, rising);
    const direction = rising ? "ascending" : "descending";
    columns.list.forEach((column, index) => {
      captions.children[index].ariaSort = column === chosen ? direction : null;
    });
    const part = query ? `${formatCount(shown.length)} of ` : "";
    status.value = part + formatCountOf(items.length, noun);
    list.reset(shown.length);
  }

  function change() {
    remember({ sort: chosen?.key ?? "", reverse: +reversed, find: query });
    list.jumpTo(-1);
    update();
  }

  const search = searchBox(`Search ${noun}s`, query, (value) => {
    query = value;
    change();
  });
  const lead = chosen?.key === order ? undefined : chosen?.key;
  columns.layOut(list.content, textRoom, lead);
  list.content.prepend(captions);
  update();
  const aside = element("span", "faint remark", remark ?? "");
  return {
    title: `${noun}s`,
    parts: [element("div", "toolbar", search, status, aside), list.element],
    list,
    keys: list.keys,
    stepMatches: (step) => list.move(step),
  };
}
