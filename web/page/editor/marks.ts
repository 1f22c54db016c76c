/** Marks on the script's lines, which move with the text as it is edited. */
import {
  type Extension,
  RangeSet,
  type RangeValue,
  StateEffect,
  StateField,
} from "@codemirror/state";
import {
  Decoration,
  EditorView,
  GutterMarker,
  gutterLineClass,
  WidgetType,
} from "@codemirror/view";
import { html } from "../shell/dom";

/** One kind of mark. Its effect replaces all of that kind. */
function layer<Mark extends RangeValue>(provide: (field: StateField<RangeSet<Mark>>) => Extension) {
  const set = StateEffect.define<RangeSet<Mark>>();
  const field = StateField.define<RangeSet<Mark>>({
    create: () => RangeSet.empty,
    update: (marks, { effects, changes }) =>
      effects.find((effect) => effect.is(set))?.value ?? marks.map(changes),
    provide,
  });
  return { set, field };
}

const problem = layer<Decoration>((field) => EditorView.decorations.from(field));
const linked = layer<Decoration>((field) => EditorView.decorations.from(field));
const dots = layer<GutterMarker>((field) => gutterLineClass.from(field));

export const marks: Extension = [problem.field, linked.field, dots.field];

/** The ends of a line. */
interface Span {
  from: number;
  to: number;
}

class Message extends WidgetType {
  constructor(private readonly text: string) {
    super();
  }

  toDOM(): HTMLElement {
    return html("div", { className: "problem-message" }, this.text);
  }
}

class Dot extends GutterMarker {
  override elementClass = "has-kernel";
}

export function markProblem(lines: Span[], { to }: Span, text: string): StateEffect<unknown> {
  const line = Decoration.line({ class: "problem" });
  const message = Decoration.widget({ widget: new Message(text), block: true, side: 1 });
  const starts = [...new Set(lines.map(({ from }) => from))].map((from) => line.range(from));
  return problem.set.of(Decoration.set([...starts, message.range(to)], true));
}

export function clearProblem(): StateEffect<unknown> {
  return problem.set.of(Decoration.none);
}

export function markLinked(lines: Span[]): StateEffect<unknown> {
  return linked.set.of(atStarts(lines, Decoration.line({ class: "linked" })));
}

export function markDots(lines: Span[]): StateEffect<unknown> {
  return dots.set.of(atStarts(lines, new Dot()));
}

function atStarts<Mark extends RangeValue>(lines: Span[], mark: Mark): RangeSet<Mark> {
  const ranges = lines.map(({ from }) => mark.range(from));
  return RangeSet.of(ranges, true);
}
