/** Python's tokens. */
import { anyOf, type Tokens } from "./highlight";

/** One that is not closed runs to the end of its line, or with three quotes to that of the text. */
const STRINGS = ['"', "'"].flatMap((quote) => [
  String.raw`${quote}{3}(?:\\[^]|[^])*?(?:${quote}{3}|(?![^]))`,
  String.raw`${quote}(?:\\[^]|[^${quote}\n])*${quote}?`,
]);

export const PYTHON: Tokens = {
  comment: /#.*/,
  string: new RegExp(String.raw`(?:\b[bfruBFRU]{1,2})?(?:${STRINGS.join("|")})`),
  keyword: anyOf(`and as assert break class continue def del elif else except finally for from
    global if import in is lambda nonlocal not or pass raise return try while with yield`),
  number: /\b(?:True|False|None|0[box]\w+|\d[\d_]*(?:\.\d*)?(?:[eE][+-]?\d+)?)(?!\w)/,
  type: /^[ \t]*@[\w.]+|\b[A-Z]\w*(?=\()/,
  call: /\b\w+(?=\()/,
};
