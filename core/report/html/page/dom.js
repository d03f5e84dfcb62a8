// Builds elements. Strings only ever become text nodes, never markup.

/** @typedef {Node | string} Child */

// Controls other than tab, and what reorders text, breaks lines or hides.
const unseen =
  /(?!\t)[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029\u2060-\u206f\ufeff]/gu;

/**
 * Spells out the characters that a reader could not see.
 * @param {string} text
 */
export function visible(text) {
  return text.replace(unseen, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length <= 2
      ? `\\x${code.padStart(2, "0")}`
      : `\\u{${code.padStart(4, "0")}}`;
  });
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children) {
    made.append(typeof child === "string" ? visible(child) : child);
  }
  return made;
}

/**
 * @param {string} href
 * @param {Child[]} children
 */
export function link(href, ...children) {
  return Object.assign(element("a", "", ...children), { href });
}

/**
 * @param {string} label
 * @param {() => void} onclick
 */
export function button(label, onclick) {
  return Object.assign(element("button", "", label), { onclick });
}

/**
 * @param {string} label
 * @param {boolean} checked
 * @param {(checked: boolean) => void} onChange
 */
export function checkbox(label, checked, onChange) {
  const box = element("input", "");
  Object.assign(box, { type: "checkbox", checked });
  box.onchange = () => onChange(box.checked);
  return element("label", "", box, label);
}

/**
 * @param {string} label
 * @param {string} value
 * @param {(value: string) => void} onInput
 */
export function searchBox(label, value, onInput) {
  const box = element("input", "");
  Object.assign(box, { type: "search", value, spellcheck: false });
  box.placeholder = `${label}  ( / )`;
  box.ariaLabel = label;
  box.oninput = () => onInput(box.value);
  return box;
}

/**
 * Tells the reader that an address names something that is not there.
 * @param {string} text
 */
export function notice(text) {
  return Object.assign(element("p", "caveat notice", text), { role: "alert" });
}

/**
 * A path that loses its start, and not its file's name, if it is too long.
 * @param {Child} path
 */
export function pathLabel(path) {
  return element("span", "path", element("bdi", "", path));
}

/**
 * Whether a click on a link asks for no other tab or window.
 * @param {MouseEvent} event
 */
export function isPlainClick({ ctrlKey, metaKey, shiftKey, altKey }) {
  return !(ctrlKey || metaKey || shiftKey || altKey);
}

/**
 * Scrolls to a height, and pads the content if it has become too short for it.
 * @param {HTMLElement} scroller
 * @param {number} scrollTop
 */
export function holdScroll(scroller, scrollTop) {
  const strut = element("div", "strut");
  strut.style.top = `calc(${scrollTop}px + 100% - 1px)`;
  scroller.prepend(strut);
  scroller.scrollTop = scrollTop;
}

/** @param {Element | undefined} row has its first link or button clicked */
export function followRow(row) {
  const target = row?.querySelector("a, button");
  if (target instanceof HTMLElement) target.click();
}

/**
 * Returns a test for plain text in any letter case.
 * @param {string} query
 * @returns {(text: string) => boolean}
 */
export function matcher(query) {
  const wanted = query.toLowerCase();
  return (text) => text.toLowerCase().includes(wanted);
}

/**
 * Returns an element that page.html is known to have.
 * @param {string} selector
 */
export function part(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}
