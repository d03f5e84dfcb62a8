// The view of spans, on a run with one slow frame.
import assert from "node:assert/strict";
import { it } from "node:test";
import {
  back,
  boxOf,
  click,
  hashOf,
  lineprof,
  narrowWindow,
  navigate,
  press,
  report,
  scrollOf,
  scrollTo,
  textOf,
  visit,
  write,
} from "./support.js";

const program = `local function update(frame)
  if frame == 30 then os.execute "sleep 0.6" end
  if frame == 40 then os.execute "sleep 0.3" end
end
for frame = 1, 50 do
  local span <close> = require("lineprof").span "<img src=x>"
  update(frame)
end
`;

const firstLine = (page) => textOf(page, ".card:last-child td:last-child");

export function spanTests() {
  lineprof("run", "-q", "-o", "frames", write("frames.lua", program));
  const address = report("frames");

  it("opens the lines of a slow span, and then their source", async () => {
    await visit(address, async (page) => {
      await press(page, "6");
      const answer = await textOf(page, "h1");
      assert.match(answer, /^<img src=x> took .* on frames.lua:2, in os.exec/);
      assert.match(await firstLine(page), /^frames.lua:2.*from frames.lua:7$/);
      await click(page, ".chart a:nth-of-type(2)");
      assert.match(await firstLine(page), /^frames.lua:3/);
      await click(page, "a::-p-text('frames.lua:3')");
      assert.match(await textOf(page, ".row.cursor"), /sleep 0.3/);
    });
  });

  it("keeps its place in a small window, and takes keys", () =>
    visit(
      `${address}#spans`,
      async (page) => {
        await scrollTo(page, 0, 100);
        const dot = await boxOf(page, ".chart a:nth-of-type(2)");
        await navigate(page, () => page.mouse.click(dot.x, dot.y));
        assert.deepEqual(await scrollOf(page), [0, 100]);
        assert.match(await page.title(), /^<img src=x>, slow span 2 /);
        assert((await boxOf(page, ".card:last-child a")).right < 640);
        await page.keyboard.type("jj");
        const scroll = await scrollOf(page);
        await press(page, "Enter");
        assert.equal(await hashOf(page), "#source?file=frames.lua&line=3");
        await back(page);
        assert.deepEqual(await scrollOf(page), scroll);
        assert.match(await textOf(page, ".cursor"), /frames.lua:3/);
        await press(page, "N");
        assert.match(await firstLine(page), /^frames.lua:2/);
      },
      { ...narrowWindow, height: 400 },
    ));

  it("says that a slow span is not there", () =>
    visit(`${address}#spans?span=99`, async (page) => {
      assert.match(await textOf(page, "[role=alert]"), /no slow span 99/);
    }));

  it("has no tab without spans", async () => {
    lineprof("run", "-q", "-o", "plain", write("plain.lua", "return"));
    await visit(report("plain"), async (page) => {
      assert.doesNotMatch(await textOf(page, "nav"), /Spans/);
    });
  });
}
