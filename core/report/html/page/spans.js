// The durations of one name's spans over time, and the lines of a slow one.
import { cursorKeys } from "./cursor.js";
import { element, holdScroll, link, notice } from "./dom.js";
import { placeName, routineLink } from "./links.js";
import { formatCount, formatCountOf, formatDuration } from "./numbers.js";
import { routines, spanSeries, stutter } from "./profile.js";
import { address } from "./route.js";

/**
 * @typedef {import("./profile.js").Series} Series
 * @typedef {import("./profile.js").SlowSpan} SlowSpan
 * @typedef {import("./profile.js").SpanLine} SpanLine
 * @typedef {import("./dom.js").Child} Child
 */

/**
 * @param {Series} series
 * @param {number} index of a slow span
 */
function spanAddress(series, index) {
  return address("spans", { name: series.name, span: index + 1 });
}

/**
 * @param {string[]} captions the last is that of the text
 * @param {Child[][]} rows
 */
function spanTable(captions, rows) {
  const head = captions.map((caption) => element("th", "", caption));
  const body = rows.map((row) =>
    element("tr", "", ...row.map((cell) => element("td", "", cell))),
  );
  const table = element("table", "plain", element("tr", "", ...head), ...body);
  return element("div", "card", table);
}

/** @param {Series} chosen */
function percentileTable(chosen) {
  const rows = spanSeries.map((series) => {
    const name = link(spanAddress(series, 0), series.name);
    name.ariaCurrent = series === chosen ? "true" : null;
    const durations = series.percentilesNs.map(formatDuration);
    return [formatCount(series.count), ...durations, name];
  });
  return spanTable(["count", "p50", "p90", "p99", "max", "span"], rows);
}

/**
 * @param {HTMLElement} mark
 * @param {Record<string, number>} shares of the chart's size
 * @param {string} title
 */
function placeMark(mark, shares, title) {
  for (const [side, share] of Object.entries(shares)) {
    mark.style.setProperty(side, `${share * 100}%`);
  }
  mark.title = mark.ariaLabel = title;
  return mark;
}

/**
 * @param {Series} series
 * @param {SlowSpan | undefined} chosen
 */
function durationChart(series, chosen) {
  const { periods, periodNs, slowest } = series;
  const firstNs = (periods[0]?.[0] ?? 0) * periodNs;
  const lengthNs = ((periods.at(-1)?.[0] ?? 0) + 1) * periodNs - firstNs;
  const topNs = Math.max(1, ...periods.map((period) => period[3]));
  const bars = periods.flatMap(([period, count, totalNs, maxNs]) => {
    const startNs = period * periodNs;
    const title =
      `${formatCountOf(count, "span")} from ${formatDuration(startNs)}: ` +
      `mean ${formatDuration(totalNs / count)}, ` +
      `longest ${formatDuration(maxNs)}`;
    const left = (startNs - firstNs) / lengthNs;
    const width = periodNs / lengthNs;
    return Object.entries({ longest: maxNs, mean: totalNs / count }).map(
      ([kind, timeNs]) =>
        placeMark(
          element("div", kind),
          { left, width, height: timeNs / topNs },
          title,
        ),
    );
  });
  const dots = slowest.map((span, index) => {
    const dot = link(spanAddress(series, index));
    dot.ariaCurrent = span === chosen ? "true" : null;
    const middleNs = (Math.floor(span.startNs / periodNs) + 0.5) * periodNs;
    const left = (middleNs - firstNs) / lengthNs;
    const bottom = span.durationNs / topNs;
    return placeMark(dot, { left, bottom }, describeSpan(span));
  });
  return element(
    "div",
    "card durations",
    element("div", "faint", formatDuration(topNs)),
    element("div", "chart", ...bars, ...dots),
    element(
      "div",
      "faint axis",
      element("span", "", firstNs > 0 ? formatDuration(firstNs) : "0"),
      element("span", "", "Mean and longest. A dot opens a slow span."),
      element("span", "", formatDuration(firstNs + lengthNs)),
    ),
  );
}

/** @param {SlowSpan} span */
function describeSpan({ durationNs, startNs }) {
  return `${formatDuration(durationNs)}, at ${formatDuration(startNs)}`;
}

/** @param {import("./profile.js").Place} place */
function placeLink([id, line]) {
  const routine = routines[id];
  const label = line > 0 ? placeName(routine, line) : routine.name;
  return routineLink(label, routine, line);
}

/** @param {SpanLine} line */
function describeSpanLine({ place, suspended, inside, callers }) {
  if (!place) return suspended ? "(no sample), suspended" : "(no sample)";
  const code = routines[place[0]].source?.text[place[1] - 1] ?? "";
  const callee = inside === undefined ? "" : `, in ${routines[inside].name}`;
  const path = callers.flatMap((caller, index) => [
    index === 0 ? "called from " : " < ",
    placeLink(caller),
  ]);
  return element(
    "span",
    "",
    placeLink(place),
    `${suspended ? ", suspended" : callee}  ${code.trim()}`,
    element("div", "faint", ...path),
  );
}

/** @param {SlowSpan} span */
function explanation(span) {
  const split = span.split
    .filter(([, timeNs]) => timeNs > span.durationNs / 200)
    .map(([name, timeNs]) => `${formatDuration(timeNs)} ${name}`);
  const rows = span.lines.map((line) => [
    line.excessNs > 0 ? `+${formatDuration(line.excessNs)}` : "–",
    formatDuration(line.timeNs),
    describeSpanLine(line),
  ]);
  return [
    element("h2", "", `${describeSpan(span)}: ${split.join(", ")}`),
    spanTable(["excess", "time", "line"], rows),
  ];
}

/**
 * Returns the keys that go to the next and the previous slow span.
 * @param {Series} series
 * @param {number} index of the one that is shown
 */
function slowSpanKeys(series, index) {
  const count = series.slowest.length;
  /** @param {number} step */
  const go = (step) => {
    if (count === 0) return;
    location.hash = spanAddress(series, (index + step + count) % count);
  };
  return { n: () => go(1), N: () => go(-1) };
}

/**
 * @param {Series} series
 * @param {string | null} wanted the number of a slow span that is not there
 */
function missingSpan({ slowest }, wanted) {
  if (wanted === null || slowest.length === 0) return [];
  return [
    notice(
      `There is no slow span ${wanted}; the profile kept ${formatCount(slowest.length)}.`,
    ),
  ];
}

/**
 * @param {URLSearchParams} settings
 * @returns {import("./route.js").View | undefined}
 */
export function spansView(settings) {
  const name = settings.get("name") ?? stutter?.name ?? spanSeries[0]?.name;
  const series = spanSeries.find((one) => one.name === name);
  if (!series) return undefined;
  const first = settings.has("name") ? 0 : (stutter?.span ?? 0);
  const index = Number(settings.get("span") ?? first + 1) - 1;
  const span = series.slowest[index];
  const page = element(
    "div",
    "scroller summary spans",
    ...(span ? [] : missingSpan(series, settings.get("span"))),
    element("h1", "", stutter?.text ?? "Spans"),
    percentileTable(series),
    element("h2", "", `${series.name} over time`),
    durationChart(series, span),
    ...(span ? explanation(span) : []),
  );
  page.tabIndex = -1;
  return {
    title: span ? `${series.name}, slow span ${index + 1}` : series.name,
    parts: [page],
    keys: {
      ...cursorKeys(page, "tr:has(td)"),
      ...slowSpanKeys(series, span ? index : -1),
    },
    // The chart stays under the pointer from one span to the next.
    onShown: (left) => {
      const [before] = left?.view.parts ?? [];
      const stays = before instanceof Element && before.matches(".spans");
      if (left && span && stays) holdScroll(page, left.scrollTop);
    },
  };
}
