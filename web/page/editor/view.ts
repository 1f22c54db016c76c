/** What the script's editor and the kernels' have in common. */
import type { Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, lineNumbers } from "@codemirror/view";
import { theme } from "./theme";

/**
 * In a shadow root, CodeMirror adopts its styles. In the document it would add a <style> element,
 * which the page's Content-Security-Policy forbids.
 */
export function mount(host: HTMLElement): EditorView {
  const root = host.attachShadow({ mode: "open" });
  return new EditorView({ root, parent: root });
}

export function basics(label: string, numbers: Extension = lineNumbers()): Extension {
  return [
    theme,
    numbers,
    highlightSpecialChars(),
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
  ];
}
