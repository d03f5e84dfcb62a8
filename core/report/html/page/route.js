// Where the reader is, kept in the address so that links and Back work:
// "#source?file=app.src&line=7".

/**
 * @typedef {object} View
 * @property {string} title
 * @property {Node[]} parts
 * @property {import("./rows.js").RowList} [list]
 * @property {Record<string, () => void>} [keys]
 * @property {(step: -1 | 1) => void} [stepMatches] goes on to a match
 * @property {(left?: Departure) => void} [onShown] runs once the parts have
 *   their sizes, except on a return through the history
 *
 * @typedef {{view: View, scrollTop: number}} Departure where the reader was
 */

export function currentRoute() {
  const [name, query] = location.hash.slice(1).split("?", 2);
  return { name: name || "summary", settings: new URLSearchParams(query) };
}

/**
 * Empty settings are left out.
 * @param {string} name
 * @param {Record<string, string | number>} settings
 */
export function address(name, settings) {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(settings)) {
    if (value) query.set(key, String(value));
  }
  const text = query.toString().replaceAll("%2F", "/");
  return text ? `#${name}?${text}` : `#${name}`;
}

/**
 * Returns the present address with some settings changed.
 * @param {Record<string, string | number>} changes
 */
export function addressWith(changes) {
  const { name, settings } = currentRoute();
  return address(name, { ...Object.fromEntries(settings), ...changes });
}

/**
 * Notes a change that the view has made already, with no step for Back.
 * @param {Record<string, string | number>} changes
 */
export function remember(changes) {
  history.replaceState(history.state, "", addressWith(changes));
  dispatchEvent(new Event("remembered"));
}
