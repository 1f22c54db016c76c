/** Undo, indentation, bracket pairs and completion, which are loaded when the editor is first used. */
import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
  closeBrackets,
  closeBracketsKeymap,
  completionStatus,
  selectedCompletionIndex,
  setSelectedCompletion,
  startCompletion,
} from "@codemirror/autocomplete";
import { python, pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, syntaxTree } from "@codemirror/language";
import { type Extension, Prec } from "@codemirror/state";
import { EditorView, keymap, type ViewUpdate } from "@codemirror/view";
import { editing } from "./editing";

/** JSON, which build/names.js makes from the generated list in docs/pytorch.md. */
declare const SUPPORTED_NAMES: string;

/** By module or class, such as `torch.nn`. */
const NAMES = new Map(Object.entries<string[]>(JSON.parse(SUPPORTED_NAMES)));
const PROSE = ["Comment", "String", "FormatString"];

/** Whether Ctrl+Space has asked for a list that has yet to open. */
let isAsked = false;

export const assistance: Extension = [
  editing,
  python(),
  pythonLanguage.data.of({ autocomplete: complete }),
  Prec.highest(keymap.of([{ key: "Ctrl-Space", run: ask }])),
  // A list that opens by itself has nothing selected, so Enter is still a new line.
  autocompletion({ icons: false, selectOnOpen: false }),
  EditorView.updateListener.of(selectIfAsked),
  bracketMatching(),
  closeBrackets(),
  // Not quotes: inside a docstring, one that is typed would be taken for the three that end it.
  Prec.high(pythonLanguage.data.of({ closeBrackets: { brackets: ["(", "[", "{"] } })),
  indentOnInput(),
  Prec.high(keymap.of([...closeBracketsKeymap, { key: "Tab", run: acceptAny }])),
];

function ask(view: EditorView): boolean {
  isAsked = startCompletion(view);
  return isAsked;
}

function selectIfAsked({ view, state, docChanged }: ViewUpdate): void {
  if (isAsked && (docChanged || completionStatus(state) !== "pending")) {
    isAsked = false;
    if (!docChanged) {
      selectFirst(view);
    }
  }
}

function acceptAny(view: EditorView): boolean {
  selectFirst(view);
  return acceptCompletion(view);
}

function selectFirst(view: EditorView): void {
  if (completionStatus(view.state) === "active" && selectedCompletionIndex(view.state) === null) {
    view.dispatch({ effects: setSelectedCompletion(0) });
  }
}

function complete(context: CompletionContext): CompletionResult | null {
  const { state, pos } = context;
  if (PROSE.includes(syntaxTree(state).resolveInner(pos, -1).name)) {
    return null;
  }
  const line = state.doc.lineAt(pos);
  const before = line.text.slice(Math.max(0, pos - line.from - 200), pos - line.from);
  const [word] = /\w*$/.exec(before) ?? [""];
  const owner = ownerOf(before.slice(0, before.length - word.length), state.doc.toString());
  const options = owner === undefined ? [] : membersOf(owner);
  return options.length > 0 ? { from: pos - word.length, options, validFor: /^\w*$/ } : null;
}

/** The module or class whose member comes after `before`. Any unknown value is taken for a tensor. */
function ownerOf(before: string, script: string): string | undefined {
  const importing = /^\s*from ([\w.]+) import (?:\w+, *)*$/.exec(before);
  if (importing) {
    return importing[1];
  }
  if (/[)\]]\.$/.test(before)) {
    return "torch.Tensor";
  }
  const [, first, rest] = /\b([A-Za-z_]\w*)((?:\.\w+)*)\.$/.exec(before) ?? [];
  if (first === undefined) {
    return undefined;
  }
  const module = importsOf(script).get(first) ?? (first === "torch" ? first : undefined);
  if (module !== undefined) {
    return module + rest;
  }
  return first === "self" && rest === "" ? "torch.nn.Module" : "torch.Tensor";
}

/** The full name of each name that the script imports. */
function importsOf(script: string): Map<string, string> {
  const imports = new Map<string, string>();
  for (const [, from, list = ""] of script.matchAll(/^[ \t]*(?:from (\S+) )?import ([\w., ]+)/gm)) {
    for (const item of list.split(",")) {
      const [name = "", alias] = item.trim().split(/ +as +/);
      const bound = alias === undefined ? name.replace(/\..*/, "") : name;
      imports.set(alias ?? bound, from === undefined ? bound : `${from}.${bound}`);
    }
  }
  return imports;
}

function membersOf(owner: string): Completion[] {
  const inner = [...NAMES.keys()].filter((name) => name.startsWith(`${owner}.`));
  const modules = inner.map((name) => name.slice(owner.length + 1).replace(/\..*/, ""));
  const labels = new Set([...(NAMES.get(owner) ?? []), ...modules]);
  return Array.from(labels, (label) => ({ label, detail: owner }));
}
