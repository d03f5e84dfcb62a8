// Makes profiles and reports in a scratch directory, and opens them.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const { TEST_COMMAND, TEST_NODE_MODULES, TEST_SCRATCH_DIR } = process.env;
assert(TEST_COMMAND, "TEST_COMMAND is unset; use scripts/test --all");
const { chromium } = createRequire(`${TEST_NODE_MODULES}/`)("playwright-core");

rmSync(TEST_SCRATCH_DIR, { recursive: true, force: true });
mkdirSync(TEST_SCRATCH_DIR, { recursive: true });
export const scratch = realpathSync(TEST_SCRATCH_DIR);

const executablePath = execFileSync("sh", ["-c", "command -v chromium"]);
export const browser = await chromium.launch({
  executablePath: executablePath.toString().trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
const context = await browser.newContext({ offline: true });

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

// Any error, breach of the policy, dialog or request fails the test.
export async function visit(address, body) {
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => faults.push(message.text()));
  page.on("dialog", (dialog) => faults.push(dialog.message()));
  page.on("request", (request) => {
    if (!request.isNavigationRequest()) faults.push(request.url());
  });
  try {
    await page.goto(address);
    await body(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

// Runs an action that changes the address, and waits for the new view.
export async function navigate(page, action) {
  const old = await page.$(".scroller");
  await action();
  await page.waitForFunction((scroller) => !scroller.isConnected, old);
}

export function go(page, hash) {
  return navigate(page, () =>
    page.evaluate((to) => (location.hash = to), hash),
  );
}

export function press(page, key) {
  return navigate(page, () => page.keyboard.press(key));
}

// Returns each row's texts by column, and its exact times under `ns`.
export function readRows(page, selector = ".row:not(.captions)") {
  return page.$$eval(selector, (rows) =>
    rows.map((row) => {
      const read = { ns: {}, kind: row.classList[1] };
      for (const { dataset, textContent, title } of row.children) {
        read[dataset.column] = textContent;
        read.ns[dataset.column] = Number(title.replace(/\D/g, ""));
      }
      return read;
    }),
  );
}

export async function readColumn(page, column, selector) {
  return (await readRows(page, selector)).map((row) => row[column]);
}

// Writes a profile from a call tree. A node is [parent, function, line, self
// time], and an edge is [caller, line, callee, calls, time].
export function writeProfile(name, { functions, nodes, edges, ...rest }) {
  const sites = functions.map(() => new Map([[0, 0]]));
  for (const [, owner, line, selfNs] of nodes) {
    sites[owner].set(line, (sites[owner].get(line) ?? 0) + selfNs);
  }
  const isNative = (index) => functions[index].source === undefined;
  const isUncounted = (index) => functions[index].uncounted === true;
  const hits = (index, line) => Number(line > 0 && !isUncounted(index));
  const profile = {
    ...{ format: "lineprof", version: 1, command: "app", runtime: "Test" },
    ...{ engine: "test", clock: "wall", runs: 1, incomplete: 0, notes: [] },
    ...{ overhead_ns: 0, user_ns: 0, system_ns: 0, samples: 0, sample_ns: 0 },
    ...{ collections: 0, peak_bytes: 0, growth_bytes: 0, opcodes: [] },
    measures: ["counts"],
    elapsed_ns: nodes.reduce((sum, node) => sum + node[3], 0),
    functions: functions.map(({ name, source = -1, line = 0 }, index) => ({
      ...{ name, source, first_line: line, last_line: line },
      uncounted: Number(isUncounted(index)),
      ...{ identity: index.toString(16), instructions: [], operands: [] },
      kind: isNative(index) ? "native" : "script",
      sites: [...sites[index]]
        .sort(([left], [right]) => left - right)
        .flatMap(([at, selfNs]) => [at, hits(index, at), selfNs, 0, 0, 0]),
    })),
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
      isNative(callee) ? ns : 0,
    ]),
    ...rest,
  };
  return write(name, JSON.stringify(profile));
}
