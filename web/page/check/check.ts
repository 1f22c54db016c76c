/** The view of a check: what it compares with, and what it found. */
import type { Comparison, Reference } from "../messages";
import { Output } from "../output/output";
import type { Verdict } from "../shell/activity";
import { element, html } from "../shell/dom";
import { explain, judge, nameReference } from "./verdict";

interface Caveat {
  title: string;
  detail: string;
}

const OUTDATED: Caveat = {
  title: "Out of date",
  detail: "The script, a kernel or a file has changed since this check. Check again.",
};

export class CheckView {
  /** What the script prints while it is checked. */
  readonly output = new Output(element("check-output", HTMLDivElement));
  private readonly panel = element("check", HTMLElement);
  private readonly remarks = element("check-remarks", HTMLUListElement);
  private readonly actions = element("check-actions", HTMLDivElement);
  private readonly report = element("check-report", HTMLPreElement);
  private reference = "";
  /** Why its verdict is not about what the page now holds, if it is not. */
  private caveat: Caveat | undefined;
  private isFinal = false;

  clear(): void {
    this.panel.classList.add("empty");
    this.isFinal = false;
  }

  /** Withdraws its verdict, and says whether it had one. */
  outdate(): boolean {
    const hadVerdict = this.isFinal;
    [this.caveat, this.isFinal] = [OUTDATED, false];
    if (hadVerdict) {
      this.announce({ text: OUTDATED.title, tone: "neutral" }, OUTDATED.detail);
    }
    return hadVerdict;
  }

  /** The check will not be of the kernels that the visitor has edited. */
  leaveOutEdits(): void {
    this.caveat = {
      title: "Your edited kernels were not checked",
      detail: "Your edited kernels are left out, since the script has changed. Run it again first.",
    };
    this.remark(this.caveat.detail);
  }

  begin(): void {
    this.panel.classList.remove("empty");
    this.panel.scrollTop = 0;
    for (const part of [this.remarks, this.actions, this.report]) {
      part.replaceChildren();
    }
    this.output.clear();
    [this.caveat, this.isFinal] = [undefined, false];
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
    const verdict = judge(comparison, this.reference);
    this.isFinal = true;
    return this.caveat && verdict.tone === "good"
      ? this.announce({ text: this.caveat.title, tone: "neutral" }, this.caveat.detail)
      : this.announce(verdict, explain(comparison));
  }

  announce(verdict: Verdict, detail: string): Verdict {
    element("verdict", HTMLDivElement).className = verdict.tone;
    element("verdict-title", HTMLHeadingElement).textContent = verdict.text;
    element("verdict-detail", HTMLParagraphElement).textContent = detail;
    return verdict;
  }
}
