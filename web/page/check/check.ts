/** The view of a check: what it compares with, and what it found. */
import type { Comparison, Reference } from "../messages";
import { Output } from "../output/output";
import type { Verdict } from "../shell/activity";
import { element, html } from "../shell/dom";
import { explain, judge, nameReference } from "./verdict";

export class CheckView {
  /** What the script prints while it is checked. */
  readonly output = new Output(element("check-output", HTMLDivElement));
  private readonly panel = element("check", HTMLElement);
  private readonly remarks = element("check-remarks", HTMLUListElement);
  private readonly actions = element("check-actions", HTMLDivElement);
  private readonly report = element("check-report", HTMLPreElement);
  private reference = "";

  clear(): void {
    this.panel.classList.add("empty");
  }

  begin(): void {
    this.panel.classList.remove("empty");
    this.panel.scrollTop = 0;
    for (const part of [this.remarks, this.actions, this.report]) {
      part.replaceChildren();
    }
    this.output.clear();
    this.announce({ text: "Checking…", tone: "neutral" }, "");
  }

  remark(text: string): void {
    this.remarks.append(html("li", {}, text));
  }

  showReference(reference: Reference): void {
    this.reference = nameReference(reference);
    this.announce({ text: `Checking against ${this.reference}…`, tone: "neutral" }, "");
    for (const refusal of reference.refusals) {
      this.remark(refusal);
    }
    this.remark(
      reference.recording
        ? `The reference is ${reference.recording.path}, a run that was recorded on ${this.reference}.`
        : "This script has no recording, so the reference is a run on the CPU interpreter, here.",
    );
  }

  showComparison(comparison: Comparison, actions: HTMLButtonElement[]): Verdict {
    this.report.textContent = [comparison.text, comparison.error ?? ""].join("\n\n").trim();
    this.actions.replaceChildren(...actions);
    return this.announce(judge(comparison, this.reference), explain(comparison));
  }

  announce(verdict: Verdict, detail: string): Verdict {
    element("verdict", HTMLDivElement).className = verdict.tone;
    element("verdict-title", HTMLHeadingElement).textContent = verdict.text;
    element("verdict-detail", HTMLParagraphElement).textContent = detail;
    return verdict;
  }
}
