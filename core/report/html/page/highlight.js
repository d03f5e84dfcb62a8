// Colours source with CodeMirror's modes, only as far as it is looked at.
import { element } from "./dom.js";
import { formatCount } from "./numbers.js";
import { run } from "./profile.js";

/**
 * @typedef {import("./profile.js").Source} Source
 * @typedef {(text: string, style: string | null) => void} TokenReader
 */

const longestShown = 1000;
const checkpointLines = 40;

/**
 * Where the host named none, the file's extension and the runtime's name are
 * guesses.
 * @param {Source} source
 */
function possibleLanguages(source) {
  if (run.language) return [CodeMirror.findModeByName(run.language)];
  const runtime = /^[a-z]*/i.exec(run.runtime)?.[0] ?? "";
  return [
    CodeMirror.findModeByFileName(source.path),
    CodeMirror.findModeByName(runtime),
  ];
}

/** @param {Source} source */
function chooseMode(source) {
  const language = possibleLanguages(source).find(
    (info) => info && Object.hasOwn(CodeMirror.modes, info.mode),
  );
  return CodeMirror.getMode(CodeMirror.defaults, language?.mode ?? "null");
}

/**
 * @param {CodeMirror.Mode} mode
 * @param {unknown} state is carried on to the end of the line
 * @param {string} text
 * @param {TokenReader} [read]
 */
function scanLine(mode, state, text, read) {
  const stream = new CodeMirror.StringStream(text, 4);
  if (text === "") mode.blankLine?.(state);
  while (!stream.eol()) {
    const style = mode.token(stream, state);
    read?.(stream.current(), style);
    stream.start = stream.pos;
  }
}

/**
 * @param {CodeMirror.Mode} mode
 * @param {unknown} state
 * @param {string} text
 */
function colourLine(mode, state, text) {
  const code = element("code", "");
  scanLine(mode, state, text.slice(0, longestShown), (token, style) => {
    code.append(element("span", style?.replace(/\S+/g, "cm-$&") ?? "", token));
  });
  if (text.length > longestShown) {
    const rest = formatCount(text.length - longestShown);
    code.append(element("span", "faint", ` … ${rest} more characters`));
  }
  return code;
}

/**
 * Colours one line alone and without its indent, as tables quote it.
 * @param {Source} source
 * @param {number} number
 */
export function quoteLine(source, number) {
  const mode = chooseMode(source);
  const text = source.text[number - 1]?.replace(/^[ \t]+/, "") ?? "";
  return colourLine(mode, CodeMirror.startState(mode), text);
}

/** Knows what earlier lines left open, such as a long string. */
export class Highlighter {
  #text;
  #mode;
  #checkpoints;

  /** @param {Source} source */
  constructor(source) {
    this.#text = source.text;
    this.#mode = chooseMode(source);
    this.#checkpoints = [CodeMirror.startState(this.#mode)];
  }

  /** @param {number} number */
  line(number) {
    const text = this.#text[number - 1];
    if (text === undefined) return element("code", "");
    return colourLine(this.#mode, this.#stateBefore(number - 1), text);
  }

  /** @param {number} wanted an index into the text */
  #stateBefore(wanted) {
    const checkpoints = this.#checkpoints;
    const nearest = Math.min(
      checkpoints.length - 1,
      Math.floor(wanted / checkpointLines),
    );
    const state = CodeMirror.copyState(this.#mode, checkpoints[nearest]);
    for (let index = nearest * checkpointLines; index < wanted; index++) {
      scanLine(this.#mode, state, this.#text[index]);
      if (index + 1 === checkpoints.length * checkpointLines) {
        checkpoints.push(CodeMirror.copyState(this.#mode, state));
      }
    }
    return state;
  }
}
