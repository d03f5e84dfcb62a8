// Makes profiles and reports in a scratch directory, and opens them.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { launch, prefersDark } from "./browsers.js";

const { TEST_BROWSER, TEST_COMMAND, TEST_NODE_MODULES, TEST_SCRATCH_DIR } =
  process.env;
assert(TEST_COMMAND, "TEST_COMMAND is unset; use scripts/test --all");

rmSync(TEST_SCRATCH_DIR, { recursive: true, force: true });
mkdirSync(TEST_SCRATCH_DIR, { recursive: true });
export const scratch = realpathSync(TEST_SCRATCH_DIR);

export const browser = await launch(TEST_BROWSER, TEST_NODE_MODULES);
export const systemIsDark = prefersDark(TEST_BROWSER);

export const wideWindow = { width: 1280, height: 720 };
export const narrowWindow = { width: 640, height: 480 };

export function lineprof(...words) {
  const { status, stdout, stderr } = spawnSync(TEST_COMMAND, words, {
    cwd: scratch,
    env: { PATH: process.env.PATH },
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  assert.equal(status, 0, stderr);
  return stdout;
}

export function write(name, bytes) {
  writeFileSync(`${scratch}/${name}`, bytes);
  return name;
}

let reportCount = 0;

// Returns the address of a new report.
export function report(profile, ...options) {
  const name = `${++reportCount}.html`;
  lineprof("report", "--format", "html", "-o", name, ...options, profile);
  return pathToFileURL(`${scratch}/${name}`).href;
}

// The tests share a tab, because a new one takes longer than most of them.
const tab = await browser.newPage();
const faults = [];
let visitCount = 0;
tab.on("pageerror", (error) => faults.push(error.stack));
tab.on("console", (message) => faults.push(message.text()));
tab.on("dialog", (dialog) => faults.push(dialog.message()));
tab.on("request", (request) => {
  // Firefox draws the marker of a <details> with a font of its own.
  const isOwn = request.url().startsWith("data:font/");
  if (!request.isNavigationRequest() && !isOwn) faults.push(request.url());
});

// Any error, breach of the policy, dialog or request fails the test.
export async function visit(address, body, size = wideWindow) {
  // With only its hash changed, the page would not load again.
  const fresh = Object.assign(new URL(address), { search: ++visitCount });
  try {
    await tab.setViewport(size);
    await tab.goto(fresh.href);
    await body(tab);
  } finally {
    assert.deepEqual(faults.splice(0), []);
  }
}

// Waits for a function to hold in the page. The driver's own way to wait builds
// code from text, which the page's policy forbids.
export async function until(page, holds, ...values) {
  const deadline = Date.now() + 10000;
  while (!(await page.evaluate(holds, ...values))) {
    assert(Date.now() < deadline, `timed out: ${holds}`);
    await setTimeout(10);
  }
}

// Runs an action that changes the address, and waits for the new view.
export async function navigate(page, action) {
  await page.evaluate(() => {
    window.left = document.querySelector(".scroller");
  });
  await action();
  await until(page, () => !window.left.isConnected);
}

export function go(page, hash) {
  return navigate(page, () =>
    page.evaluate((to) => (location.hash = to), hash),
  );
}

export function click(page, selector) {
  return navigate(page, () => page.click(selector));
}

export function back(page) {
  return navigate(page, () => page.evaluate(() => history.back()));
}

export function forward(page) {
  return navigate(page, () => page.evaluate(() => history.forward()));
}

export function scrollOf(page) {
  return page.$eval(".scroller", (part) => [part.scrollLeft, part.scrollTop]);
}

export function scrollTo(page, left, top) {
  return page.$eval(".scroller", (part, to) => part.scrollTo(...to), [
    left,
    top,
  ]);
}

// Returns an element's edges in the window, and its middle as `x` and `y`.
export function boxOf(page, selector) {
  return page.$eval(selector, (found) => {
    const { left, right, top, bottom } = found.getBoundingClientRect();
    const [x, y] = [(left + right) / 2, (top + bottom) / 2].map(Math.round);
    return { left, right, top, bottom, x, y };
  });
}

export function hashOf(page) {
  return page.evaluate(() => location.hash);
}

export function textOf(page, selector) {
  return page.$eval(selector, (found) => found.textContent);
}

export function textsOf(page, selector) {
  return page.evaluate(
    (all) => [...document.querySelectorAll(all)].map((one) => one.textContent),
    selector,
  );
}

export function countOf(page, selector) {
  return page.evaluate(
    (all) => document.querySelectorAll(all).length,
    selector,
  );
}

export function press(page, key) {
  return navigate(page, () => page.keyboard.press(key));
}

// Returns each row's texts by column, and its exact times under `ns`.
export function readRows(page, selector = ".row:not(.captions)") {
  const readAll = (rows) =>
    [...document.querySelectorAll(rows)].map((row) => {
      const read = { ns: {}, kind: row.classList[1] };
      for (const { dataset, textContent, title } of row.children) {
        read[dataset.column] = textContent;
        read.ns[dataset.column] = Number(title.replace(/\D/g, ""));
      }
      return read;
    });
  return page.evaluate(readAll, selector);
}

export async function readColumn(page, column, selector) {
  return (await readRows(page, selector)).map((row) => row[column]);
}

// Writes a profile from a call tree. A node is [parent, function, line, self
// time], and an edge is [caller, line, callee, calls, time]. A function's
// `memory` has [collection time, bytes, allocations] by line.
export function writeProfile(name, { functions, nodes, edges, ...rest }) {
  const sites = functions.map(() => new Map([[0, 0]]));
  for (const [, owner, line, selfNs] of nodes) {
    sites[owner].set(line, (sites[owner].get(line) ?? 0) + selfNs);
  }
  const isNative = (index) => functions[index].source === undefined;
  const isUncounted = (index) => functions[index].uncounted === true;
  const hits = (index, line) => Number(line > 0 && !isUncounted(index));
  const memory = (index, line) => functions[index].memory?.[line] ?? [0, 0, 0];
  const profile = {
    ...{ format: "lineprof", version: 1, command: "app", runtime: "Test" },
    ...{ engine: "test", clock: "wall", runs: 1, incomplete: 0, notes: [] },
    ...{ overhead_ns: 0, user_ns: 0, system_ns: 0, samples: 0, sample_ns: 0 },
    ...{ collections: 0, peak_bytes: 0, growth_bytes: 0, opcodes: [] },
    measures: ["counts"],
    elapsed_ns: nodes.reduce((sum, node) => sum + node[3], 0),
    functions: functions.map(
      ({ name, source = -1, line = 0, modes }, index) => ({
        ...{ name, source, first_line: line, last_line: line, modes },
        uncounted: Number(isUncounted(index)),
        ...{ identity: index.toString(16), instructions: [], operands: [] },
        kind: functions[index].kind ?? (isNative(index) ? "native" : "script"),
        sites: [...sites[index]]
          .sort(([left], [right]) => left - right)
          .flatMap(([at, selfNs]) => [
            at,
            hits(index, at),
            selfNs,
            ...memory(index, at),
          ]),
      }),
    ),
    nodes: nodes.flatMap(([parent, owner, line, selfNs]) => [
      parent,
      owner,
      line,
      0,
      selfNs,
    ]),
    edges: edges.flatMap(([caller, line, callee, calls, ns]) => [
      caller,
      line,
      callee,
      calls,
      0,
      0,
      ns,
      ns,
      isNative(callee) && !functions[callee].kind ? ns : 0,
    ]),
    ...rest,
  };
  return write(name, JSON.stringify(profile));
}
