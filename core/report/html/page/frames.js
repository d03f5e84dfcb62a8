// The call tree as the frames of a flame graph. Nothing here recurses, since
// the tree can be of any depth.
import { nodes, routines } from "./profile.js";

/**
 * @typedef {object} Frame
 * @property {number} id its index; a frame comes after its parent
 * @property {Frame} [parent]
 * @property {import("./profile.js").Routine} [routine] none for the root
 * @property {number} line of its lines, the one with the most time
 * @property {number} depth
 * @property {number} startNs its left edge
 * @property {number} totalNs
 * @property {number} selfNs
 * @property {Frame[]} children the widest first
 */

/** Returns the time of each of the profile's nodes with all that it called. */
function nodeTotals() {
  const totals = new Float64Array(nodes.length);
  for (let index = nodes.length - 1; index >= 0; index--) {
    const [parent, , , selfNs] = nodes[index];
    totals[index] += selfNs;
    if (parent >= 0) totals[parent] += totals[index];
  }
  return totals;
}

/**
 * @param {Frame[]} frames
 * @param {Frame} [parent]
 * @param {import("./profile.js").Routine} [routine]
 */
function addFrame(frames, parent, routine) {
  /** @type {Frame} */
  const frame = {
    id: frames.length,
    parent,
    routine,
    line: 0,
    depth: parent ? parent.depth + 1 : 0,
    startNs: 0,
    totalNs: 0,
    selfNs: 0,
    children: [],
  };
  frames.push(frame);
  parent?.children.push(frame);
  return frame;
}

/** @param {Frame[]} frames */
function placeFrames(frames) {
  for (const frame of frames) {
    let { startNs } = frame;
    frame.children.sort((a, b) => b.totalNs - a.totalNs);
    for (const child of frame.children) {
      child.startNs = startNs;
      startNs += child.totalNs;
    }
  }
}

/**
 * Returns the frames that have time, the root first.
 * @param {boolean} byLine whether each line of a function has its own frame
 */
export function makeFrames(byLine) {
  /** @type {Frame[]} */
  const frames = [];
  const root = addFrame(frames);
  const totals = nodeTotals();
  /** @type {Map<string, Frame>} */
  const known = new Map();
  /** @type {Frame[]} */
  const ofNode = new Array(nodes.length);
  const lineNs = new Float64Array(nodes.length + 1);
  nodes.forEach(([above, routine, line, selfNs], index) => {
    const totalNs = totals[index];
    if (totalNs === 0) return;
    const parent = above < 0 ? root : ofNode[above];
    const key = `${parent.id} ${routine} ${byLine ? line : 0}`;
    const frame = known.get(key) ?? addFrame(frames, parent, routines[routine]);
    known.set(key, frame);
    ofNode[index] = frame;
    frame.selfNs += selfNs;
    frame.totalNs += totalNs;
    if (parent === root) root.totalNs += totalNs;
    if (totalNs > lineNs[frame.id]) {
      lineNs[frame.id] = totalNs;
      frame.line = line;
    }
  });
  placeFrames(frames);
  return frames;
}

/**
 * Returns the frames to draw at each depth, from left to right: `top` with its
 * callers, and those of its callees that are wide enough.
 * @param {Frame} top
 * @param {number} leastNs
 */
export function levelsOf(top, leastNs) {
  /** @type {Frame[][]} */
  const levels = [];
  for (let frame = top.parent; frame; frame = frame.parent)
    levels.push([frame]);
  levels.reverse();
  for (let level = [top]; level.length > 0; ) {
    levels.push(level);
    level = level.flatMap((frame) =>
      frame.children.filter((child) => child.totalNs >= leastNs),
    );
  }
  return levels;
}

/**
 * Returns the time in frames that match, with nested ones counted once.
 * @param {Frame[]} frames
 * @param {(frame: Frame) => boolean} matches
 */
export function timeWithin(frames, matches) {
  const covered = new Uint8Array(frames.length);
  let timeNs = 0;
  for (const frame of frames) {
    if (frame.parent && covered[frame.parent.id]) {
      covered[frame.id] = 1;
    } else if (matches(frame)) {
      covered[frame.id] = 1;
      timeNs += frame.totalNs;
    }
  }
  return timeNs;
}
