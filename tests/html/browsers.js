// Starts the system's Chromium or Firefox, headless and with no network.
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";

function findProgram(name) {
  const found = execFileSync("sh", ["-c", `command -v ${name}`]);
  return found.toString().trim();
}

// The two ask for different themes, so that each theme is tested.
const settings = {
  chromium: () => ({
    browser: "chrome",
    executablePath: findProgram("chromium"),
    pipe: true,
    args: [
      "--disable-gpu",
      "--host-resolver-rules=MAP * ~NOTFOUND",
      // Chromium refuses to start its sandbox as root.
      ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
    ],
  }),
  firefox: () => ({
    browser: "firefox",
    executablePath: findProgram("firefox-esr || command -v firefox"),
    extraPrefsFirefox: {
      "network.dns.disabled": true,
      "layout.css.prefers-color-scheme.content-override": 0,
    },
  }),
};

export function prefersDark(name) {
  return name === "firefox";
}

export function launch(name, nodeModules) {
  const puppeteer = createRequire(`${nodeModules}/`)("puppeteer-core");
  return puppeteer.launch(settings[name]());
}
