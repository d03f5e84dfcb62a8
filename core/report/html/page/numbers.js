// Figures as the terminal's reports write them, whatever the reader's locale.
import { run } from "./profile.js";

const byDecimals = [0, 1, 2, 3].map(
  (decimals) =>
    new Intl.NumberFormat("en-US", {
      minimumFractionDigits: decimals,
      maximumFractionDigits: decimals,
    }),
);

/** @param {number} count */
export function formatCount(count) {
  return byDecimals[0].format(count);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function formatCountOf(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Something too small for the last digit is still not shown as nothing.
 * @param {number} steps how many of the last digit
 * @param {number} decimals
 */
function formatSteps(steps, decimals) {
  const whole = Math.round(steps);
  const tiny = whole === 0 && steps > 0;
  const text = byDecimals[decimals].format((tiny ? 1 : whole) / 10 ** decimals);
  return tiny ? `<${text}` : text;
}

/**
 * Gives three digits, in the first of the units that needs no more.
 * @param {number} amount
 * @param {number} base
 * @param {string[]} units
 */
function formatScaled(amount, base, units) {
  let unit = 0;
  let value = amount;
  for (; value >= 999.5 && unit < units.length - 1; unit++) value /= base;
  const decimals = value < 9.995 ? 2 : value < 99.95 ? 1 : 0;
  return `${byDecimals[decimals].format(value)} ${units[unit]}`;
}

/**
 * In the run's unit, which the column's caption names.
 * @param {number} timeNs
 */
export function formatTime(timeNs) {
  return formatSteps(timeNs / run.stepNs, run.decimals);
}

/** @param {number} timeNs */
export function formatDuration(timeNs) {
  return formatScaled(timeNs, 1000, ["ns", "us", "ms", "s"]);
}

/** @param {number} bytes */
export function formatBytes(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  return bytes < 1000 ? `${bytes} B` : formatScaled(bytes, 1024, units);
}

/** @param {number} timeNs */
export function shareOf(timeNs) {
  return run.programNs > 0 ? timeNs / run.programNs : 0;
}

/** @param {number} timeNs */
export function formatShare(timeNs) {
  return `${formatSteps(shareOf(timeNs) * 1000, 1)}%`;
}

/** @param {number} timeNs */
export function isNoise(timeNs) {
  return timeNs > 0 && timeNs < run.noiseNs;
}

/**
 * For use outside a column, as in "12.5 ms (3.1%)".
 * @param {number} timeNs
 */
export function describeTime(timeNs) {
  if (timeNs === 0) return "–";
  const mark = isNoise(timeNs) ? "~" : "";
  return `${mark}${formatDuration(timeNs)} (${formatShare(timeNs)})`;
}
