// What the page builds follows the window, and not the profile.
import assert from "node:assert/strict";
import { it } from "node:test";
import {
  countOf,
  go,
  readColumn,
  report,
  textOf,
  until,
  visit,
  writeProfile,
} from "./support.js";

const lineCount = 100000;
const numbers = Array.from({ length: lineCount }, (_, index) => index + 1);

async function scrollToEnd(page, selector) {
  await page.$eval(".scroller", (part) => (part.scrollTop = part.scrollHeight));
  await until(page, (last) => !!document.querySelector(last), selector);
  assert((await countOf(page, "main *")) < 10000);
}

export function sizeTests() {
  it("reaches the end of 100,000 lines and of as many nested frames", () => {
    const profile = writeProfile("large.lineprof", {
      sources: [
        {
          name: "large.lua",
          is_file: 0,
          text: numbers.map((line) => `x = ${line}\n`).join(""),
        },
      ],
      functions: [{ name: "main", source: 0 }, { name: "leaf" }],
      nodes: [
        ...numbers.map((line) => [line - 2, 0, line, line]),
        [lineCount - 1, 1, 0, 1e10],
      ],
      edges: [[0, lineCount, 1, 1, 1e10]],
    });
    return visit(
      `${report(profile)}#source?file=large.lua&line=77777`,
      async (page) => {
        assert.deepEqual(await readColumn(page, "source", ".cursor"), [
          "x = 77777",
        ]);
        await scrollToEnd(page, "[data-line='100000']");
        await go(page, "#lines");
        await scrollToEnd(page, "a[href$='line=1']");
        await go(page, "#flame");
        await scrollToEnd(page, ".frame[title^=leaf]");
      },
    );
  });

  it("shows code without its text, and unfolds many callees", () => {
    const natives = [1, 2, 3, 4, 5, 6];
    const profile = writeProfile("bare.lineprof", {
      sources: [{ name: "bare", is_file: 0 }],
      functions: [
        { name: "main", source: 0 },
        ...natives.map((at) => ({ name: `f${at}` })),
      ],
      nodes: [[-1, 0, 2e9, 0], ...natives.map((at) => [0, at, 0, at * 1e6])],
      edges: natives.map((at) => [0, 2e9, at, 1, at * 1e6]),
    });
    return visit(`${report(profile)}#source?file=bare`, async (page) => {
      const times = async () =>
        (await readColumn(page, "total", ".callee")).map(Number);
      assert.deepEqual(await readColumn(page, "line", "[data-line]"), [
        "2000000000",
      ]);
      assert.deepEqual(await times(), [6, 5, 4, 3 + 2 + 1]);
      await page.click("button::-p-text('3 more callees')");
      assert.deepEqual(await times(), [6, 5, 4, 3, 2, 1]);
    });
  });

  it("opens every view of an empty profile", () => {
    const nothing = { sources: [], functions: [], nodes: [], edges: [] };
    return visit(
      report(writeProfile("empty.lineprof", nothing)),
      async (page) => {
        assert.match(await textOf(page, "main"), /No line was seen to run/);
        for (const view of ["lines", "functions", "files"]) {
          await go(page, `#${view}`);
          assert.equal(await textOf(page, "output"), `0 ${view}`);
        }
        await go(page, "#flame?zoom=99");
        assert.match(await textOf(page, ".details"), /No time was recorded/);
      },
    );
  });
}
