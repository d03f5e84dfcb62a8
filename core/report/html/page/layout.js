// Fits a table to the window. Figures stand before the text as far as they
// leave it room, and the others follow it, a sideways scroll away.

/**
 * @typedef {{key: string, width: string, isText?: boolean}} Track
 *
 * @typedef {object} Layout
 * @property {Track[]} tracks as a wide window shows them, the figures first
 * @property {number} textRoom characters to keep in sight for the text
 * @property {string} [lead] the key of the figure that always stays in front
 */

// Which figures stay in front, the most wanted first.
const precedence = [
  ...["own-share", "self-share", "total-share", "hits", "calls", "bytes"],
  ...["live", "compiled", "own", "total", "self", "gc"],
];

// Of the font's size, in the usual fonts of fixed width.
const characterWidth = 0.6;

/** @type {WeakMap<Element, Layout>} */
const layouts = new WeakMap();

/**
 * @param {HTMLElement} table
 * @param {Layout} layout
 */
export function setLayout(table, layout) {
  layouts.set(table, layout);
}

/**
 * @param {Layout} layout
 * @param {number} room in characters
 */
function figuresThatFit({ tracks, textRoom, lead }, room) {
  const order = [lead, ...precedence, ...tracks.map((track) => track.key)];
  const figures = tracks
    .filter((track) => !track.isText)
    .sort((a, b) => order.indexOf(a.key) - order.indexOf(b.key));
  let left = room - textRoom;
  return figures.filter(
    (figure, index) => (left -= parseFloat(figure.width)) >= 0 || index === 0,
  );
}

/**
 * @param {HTMLElement} table
 * @param {Layout} layout
 */
function fitTable(table, layout) {
  const { tracks } = layout;
  const character = parseFloat(getComputedStyle(table).fontSize);
  const pixels = table.parentElement?.offsetWidth ?? 0;
  const fitting = figuresThatFit(layout, pixels / character / characterWidth);
  const front = tracks.filter((one) => one.isText || fitting.includes(one));
  const placed = [...front, ...tracks.filter((one) => !front.includes(one))];
  const widths = placed.map((track) => track.width);
  table.style.setProperty("--columns", widths.join(" "));
  tracks.forEach((track, index) => {
    table.style.setProperty(`--place-${index}`, `${placed.indexOf(track)}`);
  });
}

/** Fits every table that is in the document. */
export function fitTables() {
  for (const table of document.querySelectorAll(".rows")) {
    const layout = layouts.get(table);
    if (layout && table instanceof HTMLElement) fitTable(table, layout);
  }
}
