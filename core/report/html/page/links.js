// Names of places and functions, as links to where the report shows them.
import { element, link, visible } from "./dom.js";
import { address } from "./route.js";

/**
 * @typedef {import("./profile.js").Routine} Routine
 * @typedef {import("./profile.js").Source} Source
 */

/**
 * @param {Source} source
 * @param {number} line 0 for none
 */
export function sourceAddress(source, line) {
  return address("source", { file: source.path, line });
}

/**
 * Leads to a line of the function, or to its callers if it has no source.
 * Returns nothing for a function that is filtered out.
 * @param {Routine} routine
 * @param {number} [line]
 */
export function routineAddress(routine, line) {
  if (!routine.shown) return undefined;
  return routine.source
    ? sourceAddress(routine.source, line || routine.firstLine)
    : address("function", { id: routine.id + 1 });
}

/**
 * @param {Routine} routine
 * @param {number} [line]
 */
export function placeName(routine, line) {
  if (!routine.source) return routine.kind === "native" ? "native" : "";
  const number = line || routine.firstLine;
  return routine.source.brief + (number > 0 ? `:${number}` : "");
}

/**
 * @param {string} label
 * @param {Routine} routine
 * @param {number} [line]
 */
export function routineLink(label, routine, line) {
  const target = routineAddress(routine, line);
  const made = target ? link(target, label) : element("span", "", label);
  made.title = visible(`${label}\t${routine.source?.path ?? routine.kind}`);
  return made;
}

/**
 * A function's name as a link, then its place unless that is its name.
 * @param {Routine} routine
 * @param {number} [line]
 */
export function routineLabel(routine, line) {
  const place = placeName(routine, line);
  return element(
    "span",
    "",
    routineLink(routine.name, routine, line),
    element(
      "span",
      "faint",
      place && place !== routine.name ? ` ${place}` : "",
    ),
  );
}
