/** Undo and the editing keys. Only code that is loaded on demand imports this. */
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { indentUnit } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { keymap } from "@codemirror/view";

export const editing: Extension = [
  history(),
  indentUnit.of("    "),
  keymap.of([...defaultKeymap, ...historyKeymap, indentWithTab]),
];
