/** A pane of WGSL or CUDA C, which is loaded when a kernel is first shown. */
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";
import { editing } from "../editor/editing";
import { anyOf, highlighting } from "../editor/highlight";
import { basics, mount } from "../editor/view";

/** Enough for the generated code of both languages. */
const COLOURS = highlighting({
  comment: /\/\/.*/,
  string: /"[^"\n]*"/,
  keyword: anyOf(`break const continue continuing else enable extern fn for if let loop return
    static struct var while __[a-z_]+__`),
  type: anyOf(`array atomic bool char double float[24]? u?int[24]? long ptr short signed unsigned
    void vec[234] [fiu](?:16|32)`),
  number: /\b(?:true|false|0x[\da-fA-F]+[a-z]*|\d+\.?\d*(?:e[+-]?\d+)?[a-z]*)\b/,
  call: /[@#]\w+|\b\w+(?=\()/,
});

export class CodePane {
  private readonly view: EditorView;

  constructor(
    host: HTMLElement,
    private readonly label: string,
  ) {
    this.view = mount(host);
  }

  /** It can be edited only if there is something to hear of that. */
  show(doc: string, onEdit?: (text: string) => void): void {
    const listener = ({ docChanged, state }: ViewUpdate): void => {
      if (docChanged) {
        onEdit?.(state.doc.toString());
      }
    };
    const mode: Extension = onEdit
      ? [editing, EditorView.updateListener.of(listener)]
      : EditorState.readOnly.of(true);
    const extensions = [basics(this.label), COLOURS, mode];
    this.view.setState(EditorState.create({ doc, extensions }));
    // Helper functions come first, and the kernel itself is what one is here for.
    const entry = Math.max(0, doc.search(/^(@compute|extern "C")/m));
    const isFar = this.view.state.doc.lineAt(entry).number > 16;
    const effects = EditorView.scrollIntoView(isFar ? entry : 0, { y: "start", yMargin: 8 });
    this.view.dispatch({ effects });
  }

  replace(insert: string): void {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert } });
    this.view.focus();
  }
}
