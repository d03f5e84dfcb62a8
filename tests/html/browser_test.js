// Every test of the page, in one browser.
import { describe, after } from "node:test";
import { columnTests } from "./columns.js";
import { engineTests } from "./engines.js";
import { flameTests } from "./flame.js";
import { navigationTests } from "./navigation.js";
import { placeTests } from "./places.js";
import { sizeTests } from "./size.js";
import { spanTests } from "./spans.js";
import { browser } from "./support.js";
import { textTests } from "./text.js";

describe("the HTML report", () => {
  after(() => browser.close());
  describe("of a real run", engineTests);
  describe("of a profile with known times", navigationTests);
  describe("as the reader moves about", placeTests);
  describe("in its flame graph", flameTests);
  describe("in its columns", columnTests);
  describe("of spans", spanTests);
  describe("of awkward text", textTests);
  describe("of a large or empty profile", sizeTests);
});
