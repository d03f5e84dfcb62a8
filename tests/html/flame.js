// Choosing, zooming and searching in the flame graph.
import assert from "node:assert/strict";
import { it } from "node:test";
import { setTimeout } from "node:timers/promises";
import { example } from "./example.js";
import {
  back,
  boxOf,
  click,
  countOf,
  hashOf,
  narrowWindow,
  navigate,
  press,
  scrollTo,
  textOf,
  until,
  visit,
  wideWindow,
} from "./support.js";

const test = (name, body, size) =>
  it(name, () => visit(`${example}#flame`, body, size));
const frame = (name) => `.frame[title^='${name}: ']`;
const chosenName = (page) => textOf(page, ".details b");

async function search(page, query) {
  await page.keyboard.type(`/${query}`);
  await page.keyboard.press("Escape");
  return textOf(page, "output");
}

function pointerTests() {
  for (const size of [wideWindow, narrowWindow]) {
    test(
      `leaves a deep frame under the pointer at ${size.width} px`,
      async (page) => {
        await scrollTo(page, 0, 10000);
        const { x, y } = await boxOf(page, frame("step35"));
        await navigate(page, () => page.mouse.click(x, y));
        assert.equal((await boxOf(page, frame("step35"))).y, y);
        assert.match(await page.title(), /^flame graph of step35 /);
        await navigate(page, () => page.mouse.click(x, y));
        assert.equal(await hashOf(page), "#source?file=deep.lua&line=35");
      },
      size,
    );
  }

  test("stays still when a zoom makes the graph shorter", async (page) => {
    await scrollTo(page, 0, 30);
    const { x, y } = await boxOf(page, frame("work"));
    await navigate(page, () => page.mouse.click(x, y));
    assert.equal((await boxOf(page, frame("work"))).y, y);
  });

  test("keeps a frame's link while the pointer goes to it", async (page) => {
    await page.hover(frame("step9"));
    await until(
      page,
      () => document.querySelector(".details a")?.text === "deep.lua:9",
    );
    // The page makes these moves, since a busy machine could pause between two.
    await page.$$eval(".frame[title^=step]", (frames) => {
      for (const passed of frames.slice(0, 8).reverse()) {
        passed.dispatchEvent(new MouseEvent("mousemove"));
        passed.dispatchEvent(new MouseEvent("mouseleave"));
      }
    });
    await page.hover(".details b");
    await setTimeout(300);
    await click(page, ".details a");
    assert.equal(await hashOf(page), "#source?file=deep.lua&line=9");
  });
}

function searchTests() {
  test("counts only the matches in the zoom", async (page) => {
    assert.equal(await search(page, "lib.lua"), "2 matches: 651 ms (65.1%)");
    await click(page, frame("work"));
    assert.equal(
      await textOf(page, "output"),
      "1 match in this zoom: 650 ms (65.0%)",
    );
    assert.equal(await search(page, "step"), "No match in this zoom");
  });

  test("finds FILE:LINE, with the time of that line", async (page) => {
    assert.equal(await search(page, "lib.lua:3"), "1 match: 300 ms (30.0%)");
    assert.equal(await textOf(page, ".match span"), "work");
    // A function starts here, and lines 10 to 19 are other lines.
    assert.equal(await search(page, "lib.lua:1"), "1 match: 650 ms (65.0%)");
    assert.equal(await search(page, "deep.lua:1"), "1 match: 300 ms (30.0%)");
    assert.equal(await search(page, "lib.lua:4"), "No match");
  });

  test("goes to each match, however narrow or deep", async (page) => {
    await page.keyboard.type("/lib.lua\n");
    assert.equal(await chosenName(page), "work");
    assert.equal(await countOf(page, frame("rare")), 0);
    await page.keyboard.press("n");
    assert.equal(await countOf(page, `${frame("rare")}.chosen`), 1);
    await page.keyboard.press("n");
    assert.equal(await chosenName(page), "work");
    await page.keyboard.type("/step40\n");
    assert((await boxOf(page, `${frame("step40")}.chosen`)).bottom <= 720);
  });
}

export function flameTests() {
  // Line 2 has 5 x 70 ms from five callers, and line 3 has 300 ms from one.
  test("opens the costliest line", async (page) => {
    await page.keyboard.type("jj");
    await press(page, "s");
    assert.equal(await hashOf(page), "#source?file=lib.lua&line=2");
  });

  test("returns to the chosen frame", async (page) => {
    await page.keyboard.type("jjj");
    await press(page, "s");
    await back(page);
    assert.equal(await chosenName(page), "format");
    assert.equal(await textOf(page, ".chosen span"), "format");
  });

  test("returns to the checkbox as it was", async (page) => {
    await click(page, "input[type=checkbox]");
    await back(page);
    assert.equal(await countOf(page, "input:checked"), 0);
  });

  pointerTests();
  searchTests();
}
