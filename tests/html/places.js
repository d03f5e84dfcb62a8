// The reader's place survives Back, a checkbox and a reload.
import assert from "node:assert/strict";
import { it } from "node:test";
import { example } from "./example.js";
import {
  back,
  boxOf,
  click,
  countOf,
  forward,
  go,
  hashOf,
  press,
  readColumn,
  scrollOf,
  scrollTo,
  systemIsDark,
  textOf,
  visit,
} from "./support.js";

const test = (name, hash, body) => it(name, () => visit(example + hash, body));
const cursorLine = async (page) =>
  (await readColumn(page, "line", ".cursor"))[0];
const focusedText = (page) =>
  page.evaluate(() => document.activeElement.textContent);

async function isDark(page) {
  const colour = await page.$eval(
    "body",
    (body) => getComputedStyle(body).backgroundColor,
  );
  return Number(/\d+/.exec(colour)) < 128;
}

function historyTests() {
  test(
    "returns to unfolded rows, the cursor, the scroll and the focus",
    "#source?file=lib.lua",
    async (page) => {
      await page.click(".caller button");
      await scrollTo(page, 60, 22);
      await click(page, ".caller a[href$='line=50']");
      assert.equal(await cursorLine(page), "50");
      await page.keyboard.type("jjj");
      const ahead = await textOf(page, ".cursor");
      await back(page);
      assert.equal(await countOf(page, ".caller a[href*='app.lua']"), 6 + 1);
      assert.match(await textOf(page, ".cursor"), /from main app.lua:50/);
      assert.deepEqual(await scrollOf(page), [60, 22]);
      assert.equal(await focusedText(page), "main");
      await forward(page);
      assert.equal(await textOf(page, ".cursor"), ahead);
    },
  );

  test(
    "returns far down a file that is built in parts",
    "#source?file=app.lua&line=650",
    async (page) => {
      const [, top] = await scrollOf(page);
      await scrollTo(page, 300, top);
      await press(page, "4");
      await back(page);
      assert.deepEqual(await scrollOf(page), [300, top]);
      assert.equal(await cursorLine(page), "650");
    },
  );

  test(
    "walks the summary by keys, and returns to its row",
    "",
    async (page) => {
      await page.keyboard.type("jjjk");
      await press(page, "Enter");
      assert.equal(await hashOf(page), "#source?file=deep.lua&line=40");
      await back(page);
      await page.keyboard.type("j");
      assert.deepEqual(await readColumn(page, "place", ".cursor"), [
        "lib.lua:3",
      ]);
    },
  );
}

function sourceTests() {
  test(
    "keeps the place when calls are hidden and shown",
    "#source?file=app.lua&line=5",
    async (page) => {
      const topOf = async (line) =>
        (await boxOf(page, `[data-line='${line}']`)).top;
      await scrollTo(page, 40, 22 * 46);
      await page.click("[data-line='55']");
      const top = await topOf(55);
      await page.click("input[type=checkbox]");
      assert.equal(await countOf(page, ".callee"), 0);
      assert.deepEqual([await cursorLine(page), await topOf(55)], ["55", top]);
      // With the cursor out of sight, it is the lines in sight that stay.
      await scrollTo(page, 40, 22 * 100);
      await page.click("input[type=checkbox]");
      assert.equal(
        await topOf(110),
        (await boxOf(page, ".captions")).bottom + 22 * 9,
      );
      assert.equal((await scrollOf(page))[0], 40);
    },
  );

  test(
    "goes to the next match on Enter",
    "#source?file=app.lua",
    async (page) => {
      const visited = [];
      for (const keys of ["/mark", "\n", "\n", "n", "N"]) {
        await page.keyboard.type(keys);
        visited.push(await cursorLine(page));
      }
      assert.deepEqual(visited, ["10", "20", "30", "40", "30"]);
      await go(page, "#functions");
      await page.keyboard.type("/rare\n");
      assert.deepEqual(await readColumn(page, "function", ".cursor"), ["rare"]);
    },
  );

  test(
    "says that a line or a frame is not there",
    "#source?file=lib.lua&line=91",
    async (page) => {
      assert.match(await textOf(page, "[role=alert]"), /no line 91.*line 90/);
      assert.equal(await cursorLine(page), "90");
      await page.keyboard.press("h");
      assert.equal(await countOf(page, "[role=alert]"), 0);
      await go(page, "#source?file=lib.lua&line=first");
      assert.match(await textOf(page, "[role=alert]"), /no line first/);
      await go(page, "#flame?zoom=999");
      assert.match(await textOf(page, "[role=alert]"), /no such frame/);
    },
  );

  test(
    "keeps the title up to date",
    "#source?file=lib.lua&line=1",
    async (page) => {
      await page.keyboard.press("h");
      assert.match(await page.title(), /^lib.lua:2 /);
      await page.click("[data-line='7'] .gutter a");
      assert.match(await page.title(), /^lib.lua:7 /);
    },
  );

  test(
    "opens a line in a new tab on Ctrl-click",
    "#source?file=lib.lua",
    async (page) => {
      const before = await page.browser().pages();
      await page.keyboard.down("Control");
      await page.click("[data-line='7'] .gutter a");
      await page.keyboard.up("Control");
      assert.equal(await hashOf(page), "#source?file=lib.lua");
      const isNew = (target) => target.url().endsWith("line=7");
      const opened = await page
        .browser()
        .waitForTarget(isNew, { timeout: 10000 });
      assert(!before.includes(await opened.page()));
      await (await opened.page()).close();
    },
  );
}

export function placeTests() {
  historyTests();
  sourceTests();

  test(
    "follows the system's theme, until another is chosen",
    "",
    async (page) => {
      assert.equal(await isDark(page), systemIsDark);
      for (const expected of [!systemIsDark, systemIsDark]) {
        await page.keyboard.press("t");
        assert.equal(await isDark(page), expected);
        await page.reload();
        assert.equal(await isDark(page), expected);
      }
    },
  );
}
