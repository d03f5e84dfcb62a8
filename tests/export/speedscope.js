// Opens files in speedscope, and prints the Sandwich table of each as JSON.
// Usage: node speedscope.js NODE_MODULES FILE...
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { launch } from "../html/browsers.js";

const [modules, ...files] = process.argv.slice(2);
const require = createRequire(`${modules}/`);
const Ajv = require("ajv");
const release = `${modules}/speedscope/dist/release`;

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const validate = new Ajv({ strict: false }).compile(
  readJson(`${release}/file-format-schema.json`),
);

async function readTable(browser, file) {
  const document = readJson(file);
  if (!validate(document)) throw new Error(JSON.stringify(validate.errors));
  // The table draws only the rows that are in view.
  const used = new Set(document.profiles[0].events.map(({ frame }) => frame));
  const page = await browser.newPage();
  await page.setViewport({ width: 600, height: 200 + 31 * used.size });
  page.on("pageerror", (error) => console.error(error));
  page.on("console", (message) => {
    if (/Failed to load format/.test(message.text())) {
      console.error(message.text());
    }
  });
  await page.goto(pathToFileURL(`${release}/index.html`).href);
  await (await page.waitForSelector("input[type=file]")).uploadFile(file);
  await page.locator("::-p-text(Sandwich)").click();
  await page.waitForSelector("tr:has(td)");
  const rows = await page.$$eval("tr:has(td)", (elements) =>
    elements.map((row) => {
      const [total, self, name] = [...row.cells].map((c) => c.textContent);
      return { total, self, name };
    }),
  );
  await page.close();
  return rows;
}

const browser = await launch("chromium", modules);
try {
  const tables = [];
  for (const file of files) tables.push(await readTable(browser, file));
  console.log(JSON.stringify(tables));
} finally {
  await browser.close();
}
