// scripts/lint keeps the packages under the build directory, where only
// require looks (through NODE_PATH) and import does not.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const globals = require("globals");

export default [
  require("@eslint/js").configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["core/report/html/page/*.js"],
    languageOptions: {
      globals: { ...globals.browser, CodeMirror: "readonly" },
    },
  },
  {
    files: ["tests/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
