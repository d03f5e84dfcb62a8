// Source and names are shown as the text that they are.
import assert from "node:assert/strict";
import { it } from "node:test";
import {
  click,
  countOf,
  go,
  readColumn,
  readRows,
  report,
  textOf,
  textsOf,
  visit,
  writeProfile,
} from "./support.js";

const markup = `</script><img><!--<script>&lt;"\\?#%`;

// A profile's strings are bytes. Each pair is those, and what a reader sees.
const samples = [
  [markup, markup],
  ["\xc3\xa9 \xf0\x9f\x94\xa5", "é 🔥"],
  ["caf\xe9 \xff\xc3", "café ÿÃ"],
  ["a\xe2\x80\xa8b\xe2\x80\xaec", "a\\u{2028}b\\u{202e}c"],
  ["\x1b[31m\x7f\x85", "\\x1b[31m\\x7f\\x85"],
];
const [bytes, seen] = [0, 1].map((side) => samples.map((pair) => pair[side]));

export function textTests() {
  const address = report(
    writeProfile("text.lineprof", {
      command: markup,
      runtime: "Lua 5.4",
      notes: [markup],
      sources: [
        {
          name: markup,
          is_file: 0,
          text: `${bytes.join("\r\n")}\nreturn\t"\0"`,
        },
      ],
      functions: bytes.map((name) => ({ name, source: 0, line: 1 })),
      nodes: bytes.map((_, index) => [-1, index, index + 1, 5000 - index]),
      edges: bytes.map((_, index) => [-1, 0, index, 1, 5000 - index]),
    }),
  );

  it("keeps them as text in every view", () =>
    visit(address, async (page) => {
      assert.equal(await textOf(page, "h1"), markup);
      assert.equal(await textOf(page, ".caveat"), `Note: ${markup}`);
      assert((await page.title()).includes(markup));
      await go(page, "#lines");
      assert.deepEqual(await readColumn(page, "function"), seen);
      assert.deepEqual(await readColumn(page, "source"), seen);
      await go(page, "#flame");
      const frames = await textsOf(page, ".frame span");
      assert.deepEqual(frames, ["all", ...seen]);
      await go(page, "#files");
      await click(page, ".row a");
      await page.reload();
      assert.equal(await textOf(page, "h1"), markup);
      const rows = await readRows(page, "[data-line]");
      assert.deepEqual(
        rows.map((row) => row.source),
        [...seen, 'return\t"\\x00"'],
      );
      assert.equal(await countOf(page, "img"), 0);
      assert.equal(await countOf(page, "script"), 3);
    }));

  it("highlights a file with no extension by the runtime's name", () =>
    visit(`${address}#lines`, async (page) => {
      await click(page, ".row a");
      const strings = await textsOf(page, "[data-line='6'] .cm-keyword");
      assert.deepEqual(strings, ["return"]);
    }));

  for (const [language, keywords] of [
    [undefined, ["local"]],
    ["python", ["def"]],
    ["wren", []],
  ]) {
    it(`highlights a .lua file where the host names ${language}`, () => {
      const profile = writeProfile("language.lineprof", {
        language,
        sources: [{ name: "a.lua", is_file: 0, text: "local def" }],
        functions: [{ name: "main", source: 0 }],
        nodes: [[-1, 0, 1, 5000]],
        edges: [[-1, 0, 0, 1, 5000]],
      });
      return visit(`${report(profile)}#lines`, async (page) => {
        assert.deepEqual(await readColumn(page, "source"), ["local def"]);
        const coloured = await textsOf(page, ".cm-keyword");
        assert.deepEqual(coloured, keywords);
      });
    });
  }

  it("marks the counts of a function that can run unseen", () => {
    const profile = writeProfile("uncounted.lineprof", {
      sources: [{ name: "a", is_file: 0, text: "seen\ntimed\nunseen" }],
      functions: [
        { name: "main", source: 0 },
        { name: "close", source: 0, line: 2, uncounted: true },
      ],
      nodes: [
        [-1, 0, 1, 5000],
        [-1, 1, 2, 3000],
        [-1, 1, 3, 0],
      ],
      edges: [
        [-1, 0, 0, 1, 5000],
        [-1, 0, 1, 0, 3000],
      ],
    });
    return visit(`${report(profile)}#functions`, async (page) => {
      assert.deepEqual(await readColumn(page, "calls"), ["1", "?"]);
      await go(page, "#source?file=a");
      const hits = await readColumn(page, "hits", "[data-line]");
      assert.deepEqual(hits, ["1", "?", "?"]);
      assert.equal(await countOf(page, ".unrun"), 0);
    });
  });

  it("allows nothing but its own code, and carries the licence", () =>
    visit(address, async (page) => {
      const policy = await page.$eval("meta[http-equiv]", (tag) => tag.content);
      assert.match(
        policy,
        /^default-src 'none'; script-src( 'sha256-\S+'){2};/,
      );
      assert.doesNotMatch(policy, /unsafe/);
      await page.keyboard.press("?");
      await page.click("dialog summary");
      assert.match(
        await page.$eval("dialog", (dialog) => dialog.innerText),
        /Permission is hereby granted/,
      );
    }));
}
