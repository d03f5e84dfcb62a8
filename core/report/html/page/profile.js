// The profile that html.c wrote into the page, as objects that point to each
// other.
import { part } from "./dom.js";

/**
 * @typedef {object} Run
 * @property {string} command
 * @property {string} runtime
 * @property {string} [language] if the host named it
 * @property {string} header the terminal's lines of "Label: value"
 * @property {number} programNs what 100% stands for
 * @property {number} noiseNs
 * @property {string} unit of all times in columns
 * @property {number} stepNs what their last digit stands for
 * @property {number} decimals
 * @property {boolean} hasCounts
 * @property {boolean} hasRecursion
 * @property {boolean} hasCollector
 * @property {boolean} hasCompiler
 * @property {boolean} hasAllocations
 * @property {boolean} hasLive
 * @property {boolean} isInterval so that live figures are changes
 *
 * @typedef {ReturnType<typeof readFigures>} Figures
 * @typedef {ReturnType<typeof readCalls>} Calls
 *
 * @typedef {object} Source
 * @property {string} path no two are alike
 * @property {string} brief
 * @property {boolean} shown whether the filters let it through
 * @property {Figures} figures
 * @property {string[]} text its lines; none if they are unknown
 * @property {Line[]} lines those with code, in rising order, from 1
 * @property {Routine[]} routines
 *
 * @typedef {object} Routine a function of the profiled program
 * @property {number} id
 * @property {string} name
 * @property {string} kind
 * @property {string} [meaning] of a name that is not the program's own
 * @property {boolean} shown
 * @property {Source | undefined} source
 * @property {number} firstLine
 * @property {Figures} figures
 * @property {Calls} calls
 * @property {Call[]} callers the longest first
 * @property {Line} [lineless] what it did on no line
 *
 * @typedef {object} Line
 * @property {Routine} routine
 * @property {number} number
 * @property {Figures} figures
 * @property {Call[]} callees the longest first
 * @property {Abort[]} aborts where the compiler gave up
 *
 * @typedef {[reason: string, count: number]} Abort
 * @typedef {[number, number, number[], [number, number, number[]][], ...Abort[]]} LineRow
 *
 * @typedef {object} Call the other end of some calls
 * @property {Routine | undefined} routine none for the host
 * @property {number} [line] where a caller made them
 * @property {number} timeNs
 * @property {Calls} calls
 *
 * @typedef {[routine: number, line: number]} Place
 *
 * @typedef {object} SpanLine
 * @property {Place} [place] unless no sample told where
 * @property {number} timeNs
 * @property {number} excessNs
 * @property {boolean} suspended
 * @property {number} [inside] the native function or the row that had the time
 * @property {Place[]} callers
 *
 * @typedef {object} SlowSpan
 * @property {number} startNs
 * @property {number} durationNs
 * @property {[kind: string, timeNs: number][]} split
 * @property {SpanLine[]} lines the most excess first
 *
 * @typedef {object} Series the spans of one name
 * @property {string} name
 * @property {number} count
 * @property {number[]} percentilesNs p50, p90, p99 and the maximum
 * @property {number} periodNs
 * @property {[period: number, count: number, totalNs: number, maxNs: number][]} periods
 * @property {SlowSpan[]} slowest
 *
 * @typedef {object} Data
 * @property {Run} run
 * @property {[string, string, boolean, number[], string[]][]} sources
 * @property {[string, string, boolean, number, number, number[], number[], string?][]} functions
 * @property {([] | LineRow)[]} lines
 * @property {[number, number, number, number, number[]][]} edges
 * @property {[parent: number, routine: number, line: number, selfNs: number][]} nodes
 * @property {Series[]} spans
 * @property {{text: string, name: string, span: number}} [stutter] the worst
 * @property {number[]} rankedLines
 * @property {number[]} rankedFunctions
 * @property {number[]} rankedSources
 */

/** @param {number[]} row */
function readFigures(row) {
  const [hits, selfNs, totalNs, ownNs, collectorNs, bytes, allocations] = row;
  const compiledNs = row[8] ?? 0;
  const times = { selfNs, totalNs, ownNs, collectorNs, compiledNs };
  // Such code can run unseen, so a count of zero says nothing.
  const uncounted = row[7] === 1;
  const live = { liveBytes: row[9] ?? 0, liveObjects: row[10] ?? 0 };
  return { hits, ...times, bytes, allocations, ...live, uncounted };
}

/** @param {number[]} row */
function readCalls([all, tail, recursive]) {
  return { all, tail, recursive };
}

/** @type {Data} */
const data = JSON.parse(part("#profile").textContent);

export const { run, nodes, spans: spanSeries, stutter } = data;

/** @type {Source[]} */
const sources = data.sources.map(([path, brief, shown, row, text]) => {
  const figures = readFigures(row);
  return { path, brief, shown, figures, text, lines: [], routines: [] };
});

export const routines = data.functions.map((row, id) => {
  const [name, kind, shown, source, firstLine, figures, calls, meaning] = row;
  /** @type {Routine} */
  const routine = {
    id,
    name,
    kind,
    meaning,
    shown,
    source: sources[source],
    firstLine,
    figures: readFigures(figures),
    calls: readCalls(calls),
    callers: [],
  };
  routine.source?.routines.push(routine);
  return routine;
});

const allLines = data.lines.map((row) => {
  if (row.length === 0) return undefined;
  const [owner, number, figures, callees, ...aborts] = /** @type {LineRow} */ (
    row
  );
  const routine = routines[owner];
  /** @type {Line} */
  const line = {
    routine,
    number,
    figures: readFigures(figures),
    callees: callees.map(([callee, timeNs, calls]) => ({
      routine: routines[callee],
      timeNs,
      calls: readCalls(calls),
    })),
    aborts,
  };
  if (number === 0) routine.lineless = line;
  else routine.source?.lines.push(line);
  return line;
});

for (const [caller, line, callee, timeNs, row] of data.edges) {
  const call = {
    routine: routines[caller],
    line,
    timeNs,
    calls: readCalls(row),
  };
  routines[callee].callers.push(call);
}
for (const { callers } of routines) {
  callers.sort((a, b) => b.timeNs - a.timeNs || b.calls.all - a.calls.all);
}

// Each holds what passes the filters, the hottest first.
export const rankedLines = data.rankedLines.flatMap((at) => allLines[at] ?? []);
export const rankedRoutines = data.rankedFunctions.map((at) => routines[at]);
export const rankedSources = data.rankedSources.map((at) => sources[at]);

/** @param {Figures} figures */
export function hasRun(figures) {
  return figures.hits > 0 || figures.totalNs > 0;
}
