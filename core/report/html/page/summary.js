// The first view: the run as a whole, and where its time went.
import { cursorKeys } from "./cursor.js";
import { element, link } from "./dom.js";
import { rankedLines, rankedRoutines, run } from "./profile.js";
import { address } from "./route.js";
import { lineTable, routineTable } from "./tables.js";

const topCount = 10;

// A value goes on in the lines that start with spaces.
const facts = Array.from(
  run.header.replace(/\n +/g, " ").matchAll(/^([^:\n]+): *(.*)$/gm),
  ([, label, value]) => ({ label, value }),
);

export const caveats = facts.filter(({ label }) =>
  ["Warning", "Note"].includes(label),
);

/**
 * @template {import("./columns.js").Measured} Item
 * @param {string} heading
 * @param {import("./tables.js").Table<Item>} table
 * @param {string} [sort] the key of the figure that chose them
 */
function topSection(heading, table, sort = "") {
  const { noun, items, columns, textRoom, remark } = table;
  const rows = element("div", "rows", columns.captions());
  columns.layOut(rows, textRoom, sort);
  for (const item of items) {
    rows.append(columns.row((column) => column.cell(item)));
  }
  return element(
    "section",
    "",
    element(
      "h2",
      "",
      heading,
      link(address(`${noun}s`, { sort }), `all ${noun}s`),
    ),
    items.length > 0
      ? element("div", "card", rows)
      : element("p", "faint", `No ${noun} was seen to run.`),
    remark ? element("p", "faint remark", remark) : "",
  );
}

function memorySections() {
  const figure = run.hasLive ? "liveBytes" : "bytes";
  const lines = rankedLines
    .filter((line) => line.figures[figure] > 0)
    .sort((a, b) => b.figures[figure] - a.figures[figure])
    .slice(0, topCount);
  if (lines.length === 0) return [];
  const table = lineTable(lines);
  if (!run.hasLive) {
    return [topSection("Lines that allocate most", table, "bytes")];
  }
  const heading = run.isInterval
    ? "Lines whose live bytes grew most"
    : "Lines that keep most alive";
  return [topSection(heading, table, "live")];
}

/** @returns {import("./route.js").View} */
export function summaryView() {
  const cards = facts
    .filter((fact) => fact.label !== "Command" && !caveats.includes(fact))
    .map(({ label, value }) =>
      element(
        "div",
        "card",
        element("dt", "", label),
        element("dd", "", value),
      ),
    );
  const page = element(
    "div",
    "scroller summary",
    element("h1", "", run.command),
    ...caveats.map(({ label, value }) =>
      element("p", "caveat", element("b", "", `${label}: `), value),
    ),
    element("dl", "facts", ...cards),
    topSection("Hottest lines", lineTable(rankedLines.slice(0, topCount))),
    topSection(
      "Functions by self time",
      routineTable(rankedRoutines.slice(0, topCount)),
    ),
    ...memorySections(),
  );
  page.tabIndex = 0;
  const keys = cursorKeys(page, ".row:not(.captions)");
  return { title: "summary", parts: [page], keys };
}
