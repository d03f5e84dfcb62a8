// Using the page, on a run of 100 ms whose every time is chosen here.
import assert from "node:assert/strict";
import { it } from "node:test";
import {
  back,
  click,
  countOf,
  go,
  hashOf,
  press,
  readColumn,
  readRows,
  report,
  scratch,
  textOf,
  textsOf,
  visit,
  writeProfile,
} from "./support.js";

const inMilliseconds = (row) => [...row.slice(0, -1), row.at(-1) * 1e6];
const [main, outer, inner, work] = [0, 1, 2, 3];

const known = {
  measures: ["counts", "samples"],
  samples: 200,
  sample_ns: 0.5e6,
  notes: ["A note for the reader."],
  sources: [
    {
      name: `${scratch}/app.py`,
      is_file: 1,
      text: `def outer():\n  inner()\n  inner()\n${"\n".repeat(96)}outer()\ninner()\n`,
    },
    {
      name: `${scratch}/lib.py`,
      is_file: 1,
      text: `def inner():\n  return work()\n"""\nreturn secret\n"""\n`,
    },
  ],
  functions: [
    { name: "main", source: 0 },
    { name: "outer", source: 0, line: 1 },
    { name: "inner", source: 1, line: 1 },
    { name: "work" },
  ],
  nodes: [
    [-1, main, 100, 0],
    [0, outer, 2, 10],
    [1, inner, 2, 30],
    [2, work, 0, 20],
    [0, outer, 3, 0],
    [4, inner, 2, 15],
    [-1, main, 101, 1],
    [6, inner, 2, 24],
  ].map(inMilliseconds),
  edges: [
    [-1, 0, main, 1, 100],
    [main, 100, outer, 1, 75],
    [main, 101, inner, 7, 24],
    [outer, 2, inner, 2000, 50],
    [outer, 3, inner, 5, 15],
    [inner, 2, work, 9, 20],
  ].map(inMilliseconds),
};

// Returns "name left+width" for each frame, in percent of the graph.
function readFrames(page) {
  return page.$$eval(".frame", (frames) => {
    const whole = frames[0].getBoundingClientRect();
    const percent = (pixels) => Math.round((100 * pixels) / whole.width);
    return frames.map((frame) => {
      const { left, width } = frame.getBoundingClientRect();
      const name = frame.title.split(": ")[0];
      return `${name} ${percent(left - whole.left)}+${percent(width)}`;
    });
  });
}

export function navigationTests() {
  const profile = writeProfile("known.lineprof", known);
  const address = report(profile);
  const test = (name, hash, body) =>
    it(name, () => visit(address + hash, body));

  test("ranks lines, and marks noise and notes", "", async (page) => {
    const rows = await readRows(
      page,
      "section:first-of-type .row:not(.captions)",
    );
    assert.deepEqual(
      rows
        .slice(0, 3)
        .map((row) => [row.place, row["own-share"], row.self, row["per-hit"]]),
      [
        ["lib.py:2", "89.0%", "69.00", "89.0 ms"],
        ["app.py:2", "10.0%", "10.00", "60.0 ms"],
        ["app.py:101", "~1.0%", "~1.00", "25.0 ms"],
      ],
    );
    assert.equal(await textOf(page, ".caveat"), "Note: A note for the reader.");
  });

  test(
    "sorts and searches, and keeps both for Back",
    "#functions",
    async (page) => {
      const names = async () => (await readColumn(page, "function")).join(" ");
      assert.equal(await names(), "inner work outer main");
      await page.click("button::-p-text('total ms')");
      assert.equal(await names(), "main inner outer work");
      await page.click("button::-p-text('function')");
      assert.equal(await names(), "inner main outer work");
      await page.click("button::-p-text('function')");
      await page.keyboard.type("/APP.py");
      assert.equal(await names(), "outer main");
      await click(page, "a::-p-text('outer')");
      await back(page);
      assert.equal(await names(), "outer main");
    },
  );

  test("links callers and callees", "#source?file=lib.py", async (page) => {
    const rows = (await readRows(page)).slice(0, 7);
    assert.deepEqual(
      rows.map((row) => `${row.total}|${row.source.trim()}`),
      [
        "|inner  2,012 calls · total 89.0 ms (89.0%) · self 69.0 ms (69.0%)",
        "50.00|↑ from outer app.py:2 · 2,000 calls",
        "24.00|↑ from main app.py:101 · 7 calls",
        "15.00|↑ from outer app.py:3 · 5 calls",
        "|def inner():",
        "89.00|return work()",
        "20.00|→ work native · 9 calls",
      ],
    );
    await click(page, ".callee a");
    assert.deepEqual(await readColumn(page, "time"), ["20.00"]);
    await click(page, ".row a");
    await click(page, ".caller a::-p-text('main')");
    assert.equal(await hashOf(page), "#source?file=app.py&line=101");
    assert.deepEqual(await readColumn(page, "line", ".cursor"), ["101"]);
  });

  test(
    "goes back to where the reader was",
    "#source?file=app.py&line=101",
    async (page) => {
      const scrolled = () => page.$eval(".scroller", (part) => part.scrollTop);
      assert((await scrolled()) > 1000);
      await page.$eval(".scroller", (part) => (part.scrollTop = 500));
      await press(page, "4");
      await back(page);
      assert.equal(await scrolled(), 500);
    },
  );

  test(
    "highlights by extension, across lines",
    "#source?file=lib.py",
    async (page) => {
      assert.deepEqual(await textsOf(page, ".cm-keyword"), ["def", "return"]);
      assert.equal(
        await textOf(page, "[data-line='4'] .cm-string"),
        "return secret",
      );
    },
  );

  test("works from the keyboard", "", async (page) => {
    await press(page, "2");
    await page.keyboard.type("jjjk");
    await press(page, "Enter");
    assert.equal(await hashOf(page), "#source?file=app.py&line=2");
    const visited = [];
    const step = async (key) => {
      await page.keyboard.press(key);
      visited.push(...(await readColumn(page, "line", ".cursor")));
    };
    for (const key of "hhH") await step(key);
    await page.keyboard.type("/outer\n");
    for (const key of "nnN") await step(key);
    assert.deepEqual(visited, ["101", "2", "101", "1", "100", "1"]);
  });

  test("draws and zooms the flame graph", "#flame", async (page) => {
    const whole = [
      "all 0+100",
      "main 0+100",
      "outer 0+75",
      "inner 75+24",
      "inner 0+65",
      "work 0+20",
    ];
    assert.deepEqual(await readFrames(page), whole);
    const files = await textsOf(page, ".frame .file");
    assert.deepEqual(files, ["app.py", "app.py", "lib.py", "lib.py"]);
    await page.keyboard.type("/.py");
    assert.equal(await textOf(page, "output"), "4 matches: 100 ms (100.0%)");
    await page.keyboard.press("Escape");
    await page.keyboard.type("/inner");
    assert.equal(await textOf(page, "output"), "2 matches: 89.0 ms (89.0%)");
    assert.equal(await countOf(page, ".frame.match"), 2);
    await click(page, ".frame[title^=outer]");
    assert.deepEqual((await readFrames(page)).slice(2), [
      "outer 0+100",
      "inner 0+87",
      "work 0+27",
    ]);
    await click(page, ".frame[title^=outer]");
    assert.equal(await hashOf(page), "#source?file=app.py&line=2");
    await back(page);
    await press(page, "Escape");
    assert.deepEqual(await readFrames(page), whole);
  });

  test(
    "splits frames by line, and walks them",
    "#flame?lines=1",
    async (page) => {
      assert.deepEqual((await readFrames(page)).slice(1, 5), [
        "main:100 0+75",
        "main:101 75+25",
        "outer:2 0+60",
        "outer:3 60+15",
      ]);
      await page.keyboard.type("jj");
      await page.keyboard.press("ArrowRight");
      await press(page, "s");
      assert.equal(await hashOf(page), "#source?file=app.py&line=3");
    },
  );

  it("leaves out what is filtered, and keeps the percentages", () =>
    visit(
      `${report(profile, "--exclude", "lib.py")}#functions`,
      async (page) => {
        assert.deepEqual(await readColumn(page, "self-share"), [
          "20.0%",
          "10.0%",
          "~1.0%",
        ]);
        assert(!(await page.content()).includes("secret"));
        await go(page, "#source?file=app.py");
        assert.deepEqual(await textsOf(page, ".callee a"), ["outer"]);
        await go(page, "#flame");
        assert.equal(await countOf(page, ".frame.filtered"), 2);
        await go(page, "#source?file=lib.py");
        assert.match(await textOf(page, "main"), /does not hold/);
      },
    ));
}
