/** The one thing that the page is doing: its Stop button and its line in the status bar. */
import { describe } from "../messages";
import { element } from "./dom";

/** How something ended. */
export interface Verdict {
  text: string;
  tone: "good" | "bad" | "neutral";
}

export const STOPPED: Verdict = { text: "Stopped", tone: "neutral" };

export class Activity {
  private readonly status = element("status", HTMLSpanElement);
  private readonly stopButton = element("stop", HTMLButtonElement);
  private controller = new AbortController();
  private ended = Promise.resolve();

  constructor() {
    this.stopButton.onclick = () => this.stop();
  }

  /** Stops whatever is going on, and then does `work`, which must end promptly when signalled. */
  start(doing: string, work: (stop: AbortSignal) => Promise<Verdict>): void {
    const previous = this.stop();
    this.controller = new AbortController();
    const { signal } = this.controller;
    this.ended = previous.then(async () => {
      const start = performance.now();
      this.show(`${doing}…`, "busy");
      const { text, tone } = await work(signal).catch(
        (error): Verdict => ({ text: `Failed: ${describe(error)}`, tone: "bad" }),
      );
      this.show(`${text} · ${((performance.now() - start) / 1000).toFixed(2)} s`, tone);
    });
  }

  stop(): Promise<void> {
    this.controller.abort();
    return this.ended;
  }

  /** Takes back the last verdict, unless other work is going on. */
  withdraw(): void {
    if (this.status.className !== "busy") {
      this.show("Ready", "ready");
    }
  }

  async reset(): Promise<void> {
    await this.stop();
    this.show("Ready", "ready");
  }

  private show(text: string, tone: Verdict["tone"] | "busy" | "ready"): void {
    this.status.textContent = text;
    this.status.className = tone;
    // A button that is really disabled would drop the keyboard's focus.
    this.stopButton.ariaDisabled = String(tone !== "busy");
  }
}
