// Which figures a table has, and where they stand in a narrow window.
import assert from "node:assert/strict";
import { it } from "node:test";
import { example } from "./example.js";
import {
  boxOf,
  click,
  go,
  narrowWindow,
  readColumn,
  readRows,
  report,
  textOf,
  until,
  visit,
  wideWindow,
  writeProfile,
} from "./support.js";

const cell = (column) => `.row:not(.captions) [data-column='${column}']`;
const caption = (column) => `.captions [data-column='${column}']`;
const memoryOf = (row) => [row.gc, row.bytes, row.allocs];

async function assertInSight(page, selector, pixels = 0) {
  const { left, right } = await boxOf(page, selector);
  const edge = pixels > 0 ? left + pixels : right;
  assert(left >= 0 && edge <= narrowWindow.width, `${selector} at ${left}`);
}

function narrowTests() {
  it("shows the source and its links in a narrow window", () =>
    visit(
      `${example}#source?file=lib.lua`,
      async (page) => {
        await assertInSight(page, cell("source"), 300);
        await assertInSight(page, ".caller a");
        await assertInSight(page, caption("total-share"));
        const source = await boxOf(page, caption("source"));
        assert((await boxOf(page, caption("allocs"))).left >= source.right);
        await page.setViewport(wideWindow);
        await until(
          page,
          (selectors) => {
            const [first, second] = selectors.map((one) =>
              document.querySelector(one),
            );
            return first.offsetLeft < second.offsetLeft;
          },
          [caption("allocs"), caption("source")],
        );
      },
      narrowWindow,
    ));

  it("shows every table's links in a narrow window", () =>
    visit(
      example,
      async (page) => {
        await assertInSight(page, ".row a");
        await assertInSight(page, "section:last-of-type [data-column=bytes]");
        for (const view of [
          "lines",
          "functions",
          "files",
          "lines?sort=allocs",
        ]) {
          await go(page, `#${view}`);
          await assertInSight(page, ".row a");
        }
        await assertInSight(page, caption("allocs"));
        await assertInSight(page, "#open-help");
      },
      narrowWindow,
    ));
}

export function columnTests() {
  narrowTests();

  it("has no memory figures where none were measured", () =>
    visit(`${example}#functions`, async (page) => {
      const rows = await readRows(page);
      const of = (name) => memoryOf(rows.find((row) => row.function === name));
      assert.deepEqual(of("work"), ["50.00", "3.00 KiB", "7"]);
      assert.deepEqual(of("rare"), ["–", "0 B", "0"]);
      assert.deepEqual(of("format"), ["", "", ""]);
      assert.deepEqual(of("(garbage collection)"), ["", "", ""]);
      assert.match(await textOf(page, ".toolbar"), /line that calls a native/);
    }));

  it("adds up memory and collection by file", () =>
    visit(`${example}#files`, async (page) => {
      const rows = await readRows(page);
      assert.deepEqual(
        rows.map((row) => [row.file, ...memoryOf(row)]),
        [
          ["lib.lua", "50.00", "3.00 KiB", "7"],
          ["deep.lua", "–", "0 B", "0"],
          ["app.lua", "–", "100 B", "1"],
        ],
      );
    }));

  it("has the compiled share of scripts and files, in a narrow window too", () => {
    const profile = writeProfile("compiled.lineprof", {
      measures: ["compiler"],
      sources: [{ name: "a", is_file: 0, text: "f()" }],
      functions: [
        { name: "main", source: 0, modes: [0, 0, 3000, 1000] },
        { name: "f" },
      ],
      nodes: [
        [-1, 0, 1, 4000],
        [0, 1, 0, 1000],
      ],
      edges: [
        [-1, 0, 0, 1, 5000],
        [0, 1, 1, 1, 1000],
      ],
    });
    return visit(
      `${report(profile)}#functions`,
      async (page) => {
        assert.deepEqual(await readColumn(page, "compiled"), ["75.0%", ""]);
        await go(page, "#files");
        assert.deepEqual(await readColumn(page, "compiled"), ["75.0%"]);
        await click(page, ".row a");
        await assertInSight(page, caption("compiled"));
        await assertInSight(page, cell("source"), 300);
      },
      narrowWindow,
    );
  });

  it("explains a row that is no function of the program", () =>
    visit(`${example}#functions?find=after`, async (page) => {
      assert.match(await textOf(page, cell("place")), /no sample placed/);
      await click(page, ".row a");
      assert.match(await textOf(page, ".toolbar"), /no sample placed/);
      await go(page, "#flame");
      await page.keyboard.type("/after\n");
      assert.match(await textOf(page, ".details"), /no sample placed/);
    }));
}
