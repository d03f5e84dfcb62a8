// Who called a function, and what a line called.
import { Columns, shareCell, timeCell } from "./columns.js";
import { element } from "./dom.js";
import { routineLabel } from "./links.js";
import { describeTime, formatCount, formatCountOf } from "./numbers.js";
import { routines, run } from "./profile.js";
import { RowList } from "./rows.js";

/**
 * @typedef {import("./profile.js").Call} Call
 * @typedef {import("./profile.js").Routine} Routine
 */

/**
 * As in "12 calls, 3 recursive". Empty when calls were not counted.
 * @param {import("./profile.js").Calls} calls
 */
function describeCalls({ all, tail, recursive }) {
  if (!run.hasCounts || all === 0) return "";
  const parts = [formatCountOf(all, tail === all ? "tail call" : "call")];
  if (tail > 0 && tail < all) parts.push(`${formatCount(tail)} tail`);
  if (run.hasRecursion && recursive > 0) {
    parts.push(`${formatCount(recursive)} recursive`);
  }
  return parts.join(", ");
}

/** @param {Routine} routine */
export function describeRoutine({ figures, calls, meaning }) {
  const parts = [meaning, describeCalls(calls)];
  if (figures.totalNs > 0) {
    parts.push(`total ${describeTime(figures.totalNs)}`);
    parts.push(`self ${describeTime(figures.selfNs)}`);
  }
  return parts.filter(Boolean).join(" · ");
}

/**
 * @param {Call} call
 * @param {"caller" | "callee"} side
 */
export function callLabel({ routine, line, calls }, side) {
  const counts = describeCalls(calls);
  return element(
    "span",
    "",
    element("span", "faint", side === "caller" ? "↑ from " : "→ "),
    routine ? routineLabel(routine, line) : "the host",
    element("span", "faint", counts && ` · ${counts}`),
    element("span", "faint", routine?.meaning ? ` · ${routine.meaning}` : ""),
  );
}

/**
 * A function with no source to show, such as a native one.
 * @param {URLSearchParams} settings
 * @returns {import("./route.js").View | undefined}
 */
export function routineView(settings) {
  const routine = routines[Number(settings.get("id")) - 1];
  if (!routine?.shown) return undefined;
  const { callers, figures } = routine;
  const items = [...callers, ...(routine.lineless?.callees ?? [])].map(
    (call, index) => ({ call, figures, isCaller: index < callers.length }),
  );
  const columns = new Columns(items)
    .figure("share", "time %", (item) => item.call.timeNs, shareCell, 8)
    .figure("time", `time ${run.unit}`, (item) => item.call.timeNs, timeCell)
    .text(
      "callers and callees",
      "minmax(50ch, 1fr)",
      () => "",
      (item) => callLabel(item.call, item.isCaller ? "caller" : "callee"),
    );
  const list = new RowList(
    (index) => columns.row((column) => column.cell(items[index])),
    1000,
  );
  columns.layOut(list.content, 50);
  list.content.prepend(columns.captions());
  list.reset(items.length);
  const toolbar = element(
    "div",
    "toolbar",
    element("h1", "", routine.name),
    element("output", "faint", describeRoutine(routine)),
  );
  const parts = [toolbar, list.element];
  return { title: routine.name, parts, list, keys: list.keys };
}
