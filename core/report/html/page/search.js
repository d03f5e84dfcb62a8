// Finds frames of the flame graph by name, by file or by FILE:LINE.
import { matcher } from "./dom.js";
import { nodeTotals } from "./frames.js";
import { nodes, routines } from "./profile.js";

/** @typedef {import("./frames.js").Frame} Frame */

/**
 * Returns a test for a node of the profile. FILE:LINE is the time on that line,
 * or all of a function that starts there.
 * @param {string} query
 * @returns {(index: number) => boolean}
 */
function nodeMatcher(query) {
  const [, text = query, number] = /^(.*):(\d+)$/.exec(query) ?? [];
  const [matchesWhole, matchesText] = [matcher(query), matcher(text)];
  const named = routines.map(({ name, source }) =>
    source ? matchesText(`${name} ${source.path}`) : matchesWhole(name),
  );
  return (index) => {
    const [, id, line] = nodes[index];
    const { source, firstLine } = routines[id];
    if (!named[id] || !source || !number) return named[id];
    return line === Number(number) || firstLine === Number(number);
  };
}

/**
 * Returns the frames that match, of `top` and all that it called, with the
 * widest first. In their time, a match inside another counts once.
 * @param {Frame} top
 * @param {string} query
 */
export function searchFrames(top, query) {
  const matches = nodeMatcher(query);
  const covered = new Uint8Array(nodes.length);
  const frames = [];
  let timeNs = 0;
  const queue = query ? [top] : [];
  for (const frame of queue) {
    for (const index of frame.nodes) {
      const isInside = covered[nodes[index][0]] === 1;
      if (!isInside && matches(index)) timeNs += nodeTotals[index];
      if (isInside || matches(index)) covered[index] = 1;
    }
    if (frame.nodes.some(matches)) frames.push(frame);
    for (const child of frame.children) queue.push(child);
  }
  frames.sort((a, b) => b.totalNs - a.totalNs);
  return { frames: new Set(frames), timeNs };
}
