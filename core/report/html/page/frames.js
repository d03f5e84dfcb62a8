// The call tree as the frames of a flame graph. Nothing here recurses, since
// the tree can be of any depth.
import { nodes, routines } from "./profile.js";

/**
 * @typedef {object} Frame
 * @property {number} id its index; a frame comes after its parent
 * @property {Frame} [parent]
 * @property {import("./profile.js").Routine} [routine] none for the root
 * @property {number} line of its lines, the one with the most time
 * @property {number[]} nodes those of the profile that it stands for
 * @property {number} depth
 * @property {number} startNs its left edge
 * @property {number} totalNs
 * @property {number} selfNs
 * @property {Frame[]} children the widest first
 */

/** Returns the time of each of the profile's nodes with all that it called. */
function sumNodes() {
  const totals = new Float64Array(nodes.length);
  for (let index = nodes.length - 1; index >= 0; index--) {
    const [parent, , , selfNs] = nodes[index];
    totals[index] += selfNs;
    if (parent >= 0) totals[parent] += totals[index];
  }
  return totals;
}

export const nodeTotals = sumNodes();

/**
 * A line has a node for each line of the caller that led to it.
 * @param {Frame} frame
 */
function costliestLine(frame) {
  /** @type {Map<number, number>} */
  const sums = new Map();
  let costliest = 0;
  for (const index of frame.nodes) {
    const line = nodes[index][2];
    if (line === 0) continue;
    const sumNs = (sums.get(line) ?? 0) + nodeTotals[index];
    sums.set(line, sumNs);
    if (sumNs > (sums.get(costliest) ?? 0)) costliest = line;
  }
  return costliest;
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
    nodes: [],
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
    frame.line = costliestLine(frame);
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
  /** @type {Map<string, Frame>} */
  const known = new Map();
  /** @type {Frame[]} */
  const ofNode = new Array(nodes.length);
  nodes.forEach(([above, routine, line, selfNs], index) => {
    const totalNs = nodeTotals[index];
    if (totalNs === 0) return;
    const parent = above < 0 ? root : ofNode[above];
    const key = `${parent.id} ${routine} ${byLine ? line : 0}`;
    const frame = known.get(key) ?? addFrame(frames, parent, routines[routine]);
    known.set(key, frame);
    ofNode[index] = frame;
    frame.selfNs += selfNs;
    frame.totalNs += totalNs;
    if (parent === root) root.totalNs += totalNs;
    frame.nodes.push(index);
  });
  placeFrames(frames);
  return frames;
}

/**
 * Returns a frame with its callers, the root first.
 * @param {Frame} frame
 */
export function pathTo(frame) {
  const path = [frame];
  for (let above = frame.parent; above; above = above.parent) path.push(above);
  return path.reverse();
}

/**
 * Returns the frames to draw at each depth, from left to right: `top` with its
 * callers, and those of its callees that are wide enough or lead to `chosen`.
 * @param {Frame} top
 * @param {number} leastNs
 * @param {Frame} chosen
 */
export function levelsOf(top, leastNs, chosen) {
  const levels = pathTo(top)
    .slice(0, -1)
    .map((frame) => [frame]);
  const wanted = pathTo(chosen);
  /** @param {Frame} frame */
  const isDrawn = (frame) =>
    frame.totalNs >= leastNs || wanted[frame.depth] === frame;
  for (let level = [top]; level.length > 0;) {
    levels.push(level);
    level = level.flatMap((frame) => frame.children.filter(isDrawn));
  }
  return levels;
}
