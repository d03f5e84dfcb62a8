// The page's figures against those of --format json, under each engine.
import assert from "node:assert/strict";
import { it } from "node:test";
import {
  go,
  lineprof,
  readColumn,
  readRows,
  report,
  textOf,
  visit,
  write,
} from "./support.js";

const program = `local function fib(n)
  if n < 2 then return n end
  return fib(n - 1) + fib(n - 2)
end
local function never()
  return 1
end
local words = coroutine.wrap(function()
  while true do coroutine.yield(("x"):rep(100)) end
end)
for _ = 1, 1234 do
  fib(3)
  words()
end
local stop = os.clock() + 0.1
while os.clock() < stop do end
KEPT = ("x"):rep(1e6) collectgarbage()
return never
`;

const grouped = (count) => count?.toLocaleString("en-US");

function checkFigures(row, expected, programNs) {
  assert.equal(row.ns.self, expected.self_ns);
  assert.equal(row.ns.total, expected.total_ns);
  assert.equal(row.ns.gc, expected.collector_ns);
  if (expected.total_ns === 0) return;
  // What a native function allocates is its caller's.
  const isScript = (expected.kind ?? "script") === "script";
  const shown = (count) => (count === 0 && !isScript ? "" : grouped(count));
  assert.equal(row.allocs, shown(expected.allocations));
  assert.equal(row.objects, shown(expected.live_objects));
  const percent = parseFloat(row["total-share"].replace(/^~?<?/, ""));
  assert(Math.abs(percent - (100 * expected.total_ns) / programNs) <= 0.1);
}

async function checkSource(page, json, programNs) {
  await go(page, "#source?file=app.lua");
  const rows = await readRows(page);
  const texts = rows.filter((row) => row.line !== "");
  assert.equal(texts.map((row) => `${row.source}\n`).join(""), program);
  for (const line of json.files[0].lines) {
    const row = texts[line.line - 1];
    assert.equal(row.hits, grouped(line.hits));
    checkFigures(row, line, programNs);
    line.callees.forEach((callee, index) => {
      const below = rows[rows.indexOf(row) + 1 + index];
      assert(below.source.includes(`→ ${callee.name}`), below.source);
      assert.equal(below.ns.total, callee.total_ns);
    });
  }
  return texts;
}

async function checkFunctions(page, json, programNs) {
  await go(page, "#functions");
  const rows = await readRows(page);
  for (const expected of json.functions) {
    if (!expected.calls && !expected.total_ns) continue;
    const row = rows.find((candidate) => candidate.function === expected.name);
    const isCallable = ["script", "native"].includes(expected.kind);
    const calls = grouped(expected.calls);
    assert.equal(row.calls, isCallable ? calls : calls && "");
    checkFigures(row, expected, programNs);
  }
}

async function checkRankings(page, json) {
  const own = json.files[0].lines
    .map((line) => line.own_ns)
    .filter(Boolean)
    .sort((left, right) => right - left);
  await go(page, "#lines");
  const shown = await readColumn(page, "ns");
  assert.deepEqual(shown.map((ns) => ns.own).filter(Boolean), own);
  await go(page, "#files");
  const [file] = await readRows(page);
  const scripts = json.functions.filter((row) => row.kind === "script");
  assert.equal(
    file.ns.self,
    scripts.reduce((sum, row) => sum + row.self_ns, 0),
  );
}

async function checkLargestHolder(page) {
  const last = "section:last-of-type";
  assert.match(await textOf(page, `${last} h2`), /keep most alive/);
  const first = await textOf(page, `${last} .row:not(.captions)`);
  assert.match(first, /97\d KiB.*app.lua:17/);
}

export function engineTests() {
  write("app.lua", program);
  for (const [engine, ...options] of [
    ["dispatch"],
    ["dispatch", "--live"],
    ["hook"],
    ["sample"],
  ]) {
    it(`agrees with the JSON under ${[engine, ...options].join(" ")}`, () => {
      lineprof("run", "-q", "--engine", engine, ...options, "app.lua");
      const json = JSON.parse(
        lineprof("report", "-f", "json", "app.lua.lineprof"),
      );
      const programNs = json.elapsed_ns - json.overhead_ns;
      return visit(report("app.lua.lineprof"), async (page) => {
        if (options.includes("--live")) await checkLargestHolder(page);
        assert.match(await textOf(page, ".facts"), RegExp(`${engine} on Lua`));
        const texts = await checkSource(page, json, programNs);
        // fib(3) is five calls.
        assert.deepEqual(
          [2, 6, 12].map((line) => texts[line - 1].hits),
          engine === "sample"
            ? Array(3).fill(undefined)
            : ["6,170", "0", "1,234"],
        );
        assert.equal("bytes" in texts[0], options.includes("--live"));
        assert.equal("live" in texts[0], options.includes("--live"));
        assert.equal(await textOf(page, ".cm-keyword"), "local");
        await checkFunctions(page, json, programNs);
        await checkRankings(page, json);
      });
    });
  }
}
