// The view of spans, on a run with one slow frame.
import assert from "node:assert/strict";
import { it } from "node:test";
import {
  click,
  lineprof,
  press,
  report,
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
  it("opens the lines of a slow span, and then their source", async () => {
    lineprof("run", "-q", "-o", "frames", write("frames.lua", program));
    await visit(report("frames"), async (page) => {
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

  it("has no tab without spans", async () => {
    lineprof("run", "-q", "-o", "plain", write("plain.lua", "return"));
    await visit(report("plain"), async (page) => {
      assert.doesNotMatch(await textOf(page, "nav"), /Spans/);
    });
  });
}
