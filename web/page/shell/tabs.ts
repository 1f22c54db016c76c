/** The tabs over the views, which the arrow keys move between. */
import { element } from "./dom";

const VIEWS = ["output", "kernels", "memory", "check", "files"] as const;
export type View = (typeof VIEWS)[number];

const tab = (view: View): HTMLButtonElement => element(`${view}-tab`, HTMLButtonElement);

export class Tabs {
  current: View = "output";

  constructor(private readonly onChange: (view: View) => void) {
    for (const [position, view] of VIEWS.entries()) {
      tab(view).onclick = () => this.show(view);
      tab(view).onkeydown = (event) => {
        const next = VIEWS[stepped(event.key, position, VIEWS.length, "ArrowLeft", "ArrowRight")];
        if (next !== undefined) {
          event.preventDefault();
          this.show(next);
          tab(next).focus();
        }
      };
    }
  }

  show(shown: View): void {
    this.current = shown;
    document.body.dataset.view = shown;
    for (const view of VIEWS) {
      tab(view).ariaSelected = String(view === shown);
      tab(view).tabIndex = view === shown ? 0 : -1;
      element(view, HTMLElement).hidden = view !== shown;
    }
    this.onChange(shown);
  }
}

/** Shows a count beside a tab's name, unless it is zero. */
export function setBadge(view: View, count: number): void {
  element(`${view}-badge`, HTMLSpanElement).textContent = count > 0 ? String(count) : "";
}

/** Where a key leads in a list that wraps around, or -1 if it is not one for moving. */
export function stepped(
  key: string,
  position: number,
  length: number,
  back: string,
  forward: string,
): number {
  const places = { [back]: position - 1, [forward]: position + 1, Home: 0, End: -1 };
  const place = places[key];
  return place === undefined ? -1 : (place + length) % length;
}
