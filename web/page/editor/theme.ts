/** How code looks. The colours are the page's, which reach into each editor's shadow root. */
import { EditorView } from "@codemirror/view";

export const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "var(--code-size)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": {
    fontFamily: "var(--mono)",
    lineHeight: "1.6",
    scrollbarWidth: "thin",
    containerType: "inline-size",
  },
  ".cm-content": { padding: "8px 0", caretColor: "var(--ink)" },
  ".cm-line": { padding: "0 12px 0 8px" },
  ".cm-gutters": { border: "none", background: "var(--pane)", color: "var(--faint)" },
  ".cm-lineNumbers .cm-gutterElement": { position: "relative", padding: "0 14px 0 12px" },
  ".cm-activeLine": { background: "none" },
  "&.cm-focused .cm-activeLine": { background: "var(--hover)" },
  "&.cm-focused .cm-matchingBracket": { background: "var(--accent-wash)" },

  ".keyword": { color: "var(--keyword)" },
  ".string": { color: "var(--string)" },
  ".number": { color: "var(--number)" },
  ".comment": { color: "var(--comment)" },
  ".call": { color: "var(--call)" },
  ".type": { color: "var(--type)" },

  ".has-kernel": { cursor: "pointer" },
  ".has-kernel::after": {
    content: '""',
    position: "absolute",
    top: "calc(0.8em - 2.5px)",
    right: "3px",
    width: "5px",
    height: "5px",
    borderRadius: "50%",
    background: "var(--accent)",
  },
  ".cm-content .cm-line.linked": {
    background: "var(--accent-wash)",
    boxShadow: "inset 2px 0 var(--accent)",
  },
  ".cm-content .cm-line.problem, .problem-message": {
    background: "var(--bad-wash)",
    boxShadow: "inset 2px 0 var(--bad)",
  },
  ".problem-message": {
    // So that it wraps to the visible width, and does not add to the code's.
    contain: "inline-size",
    padding: "2px calc(100% - 100cqw + 64px) 6px 8px",
    color: "var(--bad)",
    fontFamily: "var(--sans)",
    whiteSpace: "pre-wrap",
    overflowWrap: "anywhere",
  },

  ".cm-tooltip": {
    overflow: "hidden",
    border: "1px solid var(--line)",
    borderRadius: "6px",
    background: "var(--pane)",
    boxShadow: "var(--shadow)",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": {
    display: "flex",
    gap: "24px",
    padding: "3px 10px",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": {
    background: "var(--accent-wash)",
    color: "inherit",
  },
  ".cm-completionMatchedText": { color: "var(--accent)", textDecoration: "none" },
  ".cm-completionDetail": { marginLeft: "auto", color: "var(--faint)", fontStyle: "normal" },
});
