/** Highlights code by its tokens. A parser would be a third of the page's first load. */
import type { Extension, Range } from "@codemirror/state";
import { Decoration, type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";

/** By their classes in the theme. The first that matches wins, and none may capture. */
export type Tokens = Record<string, RegExp>;

export function highlighting(tokens: Tokens): Extension {
  const patterns = Object.values(tokens).map(({ source }) => `(${source})`);
  const anyToken = new RegExp(patterns.join("|"), "gm");
  const styles = Object.keys(tokens).map((name) => Decoration.mark({ class: name }));

  // From the top, since a string may have begun above what is in view.
  const decorate = ({ state, viewport }: EditorView) => {
    const ranges: Range<Decoration>[] = [];
    for (const match of state.sliceDoc(0, viewport.to).matchAll(anyToken)) {
      const [text, ...groups] = match;
      const [style, end] = [styles[groups.findIndex(Boolean)], match.index + text.length];
      if (style && end > viewport.from) {
        ranges.push(style.range(match.index, end));
      }
    }
    return Decoration.set(ranges);
  };
  return ViewPlugin.define(
    (view) => ({
      marks: decorate(view),
      update({ docChanged, viewportChanged }: ViewUpdate) {
        if (docChanged || viewportChanged) {
          this.marks = decorate(view);
        }
      },
    }),
    { decorations: (plugin) => plugin.marks },
  );
}

/** One that matches any of some words, which are parted by spaces. */
export function anyOf(words: string): RegExp {
  return new RegExp(`\\b(?:${words.trim().replace(/\s+/g, "|")})\\b`);
}
