// What the page uses of CodeMirror 5's runmode-standalone.js and meta.js.
declare namespace CodeMirror {
  class StringStream {
    constructor(text: string, tabSize: number);
    start: number;
    pos: number;
    eol(): boolean;
    current(): string;
  }
  interface Mode {
    token(stream: StringStream, state: unknown): string | null;
    blankLine?(state: unknown): void;
  }
  const defaults: object;
  const modes: object;
  function findModeByFileName(name: string): { mode: string } | undefined;
  function findModeByName(name: string): { mode: string } | undefined;
  function getMode(options: object, name: string): Mode;
  function startState(mode: Mode): unknown;
  function copyState(mode: Mode, state: unknown): unknown;
}
