// A run of 1,000 ms that is too long, wide and deep for one window. In ms:
//
//     main  app.lua:10, 20, ... 50   work  lib.lua:2   5 x 70
//           app.lua:60               work  lib.lua:3   150
//                                      format          100
//                                      the collector    50
//           app.lua:70               step1 ... step40  300, at deep.lua:40
//           app.lua:80               rare  lib.lua:6     0.5
//           app.lua:250                                 39.5
//     (after the last sample)                           10
import { report, scratch, writeProfile } from "./support.js";

const [main, work, format, rare, collector, unsampled, step1] = Array(7).keys();
const depths = Array.from({ length: 40 }, (_, index) => index + 1);
const ms = 1e6;

const nodes = [];
const edges = [];

// Adds a node, and its total time to the edge from its caller. Returns it.
function call(parent, callee, line, selfMs, totalMs = selfMs) {
  const [, caller = -1, from = 0] = nodes[parent] ?? [];
  const ends = [caller, from, callee];
  let edge = edges.find((one) => ends.every((end, at) => one[at] === end));
  if (!edge) edges.push((edge = [...ends, 1, 0]));
  edge[4] += totalMs * ms;
  return nodes.push([parent, callee, line, selfMs * ms]) - 1;
}

for (const line of [10, 20, 30, 40, 50]) {
  call(call(-1, main, line, 0, 70), work, 2, 70);
}
const working = call(call(-1, main, 60, 0, 300), work, 3, 150, 300);
call(working, format, 0, 100);
call(working, collector, 0, 50);
depths.reduce(
  (parent, at) => call(parent, step1 + at - 1, at, at === 40 ? 300 : 0, 300),
  call(-1, main, 70, 0, 300),
);
call(call(-1, main, 80, 0, 0.5), rare, 6, 0.5);
call(-1, main, 250, 39.5);
call(-1, unsampled, 0, 10);

// Every tenth line is a wide one, with the word "mark".
function source(name, lineCount) {
  const lines = Array.from({ length: lineCount }, (_, index) =>
    index % 10 === 9 ? `mark() -- ${"wide ".repeat(60)}\n` : "x = 1\n",
  );
  return { name: `${scratch}/${name}`, is_file: 1, text: lines.join("") };
}

export const example = report(
  writeProfile("example.lineprof", {
    measures: ["counts", "collector", "allocations"],
    sources: [
      source("app.lua", 700),
      source("lib.lua", 90),
      source("deep.lua", 40),
    ],
    functions: [
      { name: "main", source: 0, memory: { 250: [0, 100, 1] } },
      {
        name: "work",
        source: 1,
        line: 1,
        memory: { 2: [0, 1024, 4], 3: [50 * ms, 2048, 3] },
      },
      { name: "format" },
      { name: "rare", source: 1, line: 5 },
      { name: "(garbage collection)", kind: "collector" },
      { name: "(after the last sample)", kind: "pseudo" },
      ...depths.map((line) => ({ name: `step${line}`, source: 2, line })),
    ],
    nodes,
    edges,
  }),
);
