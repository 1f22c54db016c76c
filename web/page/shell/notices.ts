/** Messages across the top of the page, at most one on each topic. */
import { button, element, html } from "./dom";

type Topic = "device" | "script" | "storage" | "files";

const shown = new Map<Topic, HTMLElement>();

export function notify(topic: Topic, text: string, tone: "bad" | "warning" | "info"): void {
  dismiss(topic);
  const close = button("×", () => dismiss(topic), "Dismiss");
  const notice = html("div", { className: `notice ${tone}` }, html("p", {}, text), close);
  shown.set(topic, notice);
  element("notices", HTMLDivElement).append(notice);
}

export function dismiss(topic: Topic): void {
  shown.get(topic)?.remove();
}
