// Light or dark: the reader's last choice, or else the system's.

const systemDark = matchMedia("(prefers-color-scheme: dark)");
const themeKey = "lineprof-theme";

/** @type {string | null} */
let chosenTheme = null;

/**
 * A browser may deny a page its storage. A choice then lasts until it closes.
 * @param {(storage: Storage) => void} use
 */
function withStorage(use) {
  try {
    use(localStorage);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

function systemTheme() {
  return systemDark.matches ? "dark" : "light";
}

function applyTheme() {
  document.documentElement.dataset.theme = chosenTheme ?? systemTheme();
}

/** Switching to the system's theme follows the system again. */
export function switchTheme() {
  const other = (chosenTheme ?? systemTheme()) === "dark" ? "light" : "dark";
  chosenTheme = other === systemTheme() ? null : other;
  applyTheme();
  withStorage((storage) => {
    if (chosenTheme) storage.setItem(themeKey, chosenTheme);
    else storage.removeItem(themeKey);
  });
}

export function startTheme() {
  withStorage((storage) => (chosenTheme = storage.getItem(themeKey)));
  systemDark.onchange = applyTheme;
  applyTheme();
}
