/** The script's editor. */
import {
  ChangeSet,
  Compartment,
  EditorState,
  type Extension,
  type Line,
  type Text,
} from "@codemirror/state";
import { EditorView, highlightActiveLine, lineNumbers, type ViewUpdate } from "@codemirror/view";
import { describe } from "../messages";
import { notify } from "../shell/notices";
import { highlighting } from "./highlight";
import { clearProblem, markDots, markLinked, markProblem, marks } from "./marks";
import { PYTHON } from "./python";
import { basics, mount } from "./view";

/** The script as a job was given it. A job's line numbers are of this, whatever is typed since. */
export class Version {
  private since: ChangeSet;

  constructor(private readonly doc: Text) {
    this.since = ChangeSet.empty(doc.length);
  }

  get source(): string {
    return this.doc.toString();
  }

  follow(changes: ChangeSet): void {
    this.since = this.since.compose(changes);
  }

  /** Where one of its lines is in the text of today. */
  locate(line: number, now: Text): Line {
    const { from } = this.doc.line(Math.max(1, Math.min(line, this.doc.lines)));
    return now.lineAt(this.since.mapPos(from, 1));
  }

  /** Which of its lines a position of today is on. */
  lineAt(position: number): number {
    return this.doc.lineAt(this.since.invertedDesc.mapPos(position)).number;
  }
}

export class Editor {
  onEdit = (_text: string): void => {};
  /** For whatever describes the text as it was. */
  onOutdate = (): void => {};
  /** Hears where the user has put the cursor, and whether by a click on a line's dot. */
  onPoint = (_position: number, _isOnDot: boolean): void => {};

  private readonly view: EditorView;
  private readonly slot = new Compartment();
  /** Nothing, until the user turns to the editor. */
  private assistance: Extension = [];
  private assisted: Promise<void> | undefined;
  private readonly versions = new Map<string, Version>();

  constructor(host: HTMLElement) {
    this.view = mount(host);
    host.addEventListener("focusin", () => this.assist());
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  /** Starts afresh, with no marks and nothing to undo. */
  open(doc: string): void {
    const click = (_: EditorView, line: { from: number }, { target }: Event): boolean => {
      this.onPoint(line.from, target instanceof Element && target.matches(".has-kernel"));
      return false;
    };
    const extensions = [
      basics("Script", lineNumbers({ domEventHandlers: { click } })),
      this.slot.of(this.assistance),
      highlighting(PYTHON),
      highlightActiveLine(),
      marks,
      EditorView.updateListener.of((update) => this.hear(update)),
    ];
    this.versions.clear();
    this.view.setState(EditorState.create({ doc, extensions }));
    this.view.scrollDOM.scrollTo(0, 0);
  }

  /** An edit like any other, which can be undone. */
  async replace(insert: string): Promise<void> {
    await this.assist();
    this.follow(insert);
    this.view.focus();
  }

  /** Takes a text that was written elsewhere. */
  follow(insert: string): void {
    if (insert !== this.text) {
      this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert } });
    }
  }

  /** Notes the text for a job, in place of that of the last job of its kind. */
  begin(kind: "run" | "check"): Version {
    const version = new Version(this.view.state.doc);
    this.versions.set(kind, version);
    this.view.dispatch({ effects: clearProblem() });
    return version;
  }

  /** Marks each line from the first to the last, and puts the message under them. */
  showProblem(version: Version, [first, last]: [number, number], message: string): void {
    const numbers = Array.from({ length: last - first + 1 }, (_, step) => first + step);
    const end = version.locate(last, this.view.state.doc);
    this.view.dispatch({
      effects: [markProblem(this.locate(version, numbers), end, message), reveal(end)],
    });
  }

  /** Puts a dot by each line that has a kernel. */
  showDots(version: Version, lines: Iterable<number>): void {
    this.view.dispatch({ effects: markDots(this.locate(version, lines)) });
  }

  showLinked(version: Version, lines: Iterable<number>, shouldReveal: boolean): void {
    const places = this.locate(version, lines).sort((a, b) => a.from - b.from);
    const revealed = shouldReveal ? places.slice(-1).map(reveal) : [];
    this.view.dispatch({ effects: [markLinked(places), ...revealed] });
  }

  goTo(version: Version, line: number): void {
    const place = version.locate(line, this.view.state.doc);
    this.view.dispatch({ selection: { anchor: place.from }, effects: reveal(place) });
    this.view.focus();
  }

  private locate(version: Version, lines: Iterable<number>): Line[] {
    return Array.from(lines, (line) => version.locate(line, this.view.state.doc));
  }

  private hear({ docChanged, selectionSet, changes, state }: ViewUpdate): void {
    if (docChanged) {
      for (const version of this.versions.values()) {
        version.follow(changes);
      }
      this.onEdit(this.text);
      this.onOutdate();
    } else if (selectionSet) {
      this.onPoint(state.selection.main.head, false);
    }
  }

  /** Loads the rest of the editor, once. */
  private assist(): Promise<void> {
    this.assisted ??= import("./assistance").then(
      ({ assistance }) => {
        this.assistance = assistance;
        this.view.dispatch({ effects: this.slot.reconfigure(assistance) });
      },
      (error) => {
        notify("script", `Undo and completion could not be loaded: ${describe(error)}`, "warning");
      },
    );
    return this.assisted;
  }
}

function reveal({ from }: Line) {
  return EditorView.scrollIntoView(from, { yMargin: 72 });
}
