/** Holds this browser to the recorded operator suite, and writes a report to pass on. */
import { type CheckOrder, describe } from "../messages";
import { STOPPED, type Verdict } from "../shell/activity";
import { nameDevice } from "../shell/device";
import { copy, element, html } from "../shell/dom";
import { plural } from "../shell/format";
import {
  builtFile,
  type Entry,
  fetchSource,
  filesOf,
  pythonFiles,
  recordingsOf,
} from "../shell/site";
import type { Outcome, Workers } from "../shell/workers";
import { judge } from "./verdict";

interface Result {
  entry: Entry;
  tone: Verdict["tone"];
  summary: string;
  /** For one that does not agree. */
  details?: string;
}

export async function selfTest(
  suite: Entry[],
  workers: Workers,
  stop: AbortSignal,
): Promise<Verdict> {
  const report = element("self-test-report", HTMLTextAreaElement);
  const copier = element("self-test-copy", HTMLButtonElement);
  copier.onclick = () => copy(report, copier);
  report.hidden = copier.hidden = true;
  const rows = suite.map((entry) => {
    const state = html("span", {}, "waiting");
    return { entry, state, item: html("li", {}, html("span", {}, entry.title), state) };
  });
  element("self-test-results", HTMLUListElement).replaceChildren(...rows.map(({ item }) => item));
  element("self-test", HTMLElement).scrollIntoView({ block: "nearest" });

  const results: Result[] = [];
  for (const { entry, state, item } of rows) {
    [item.className, state.textContent] = ["busy", "running"];
    const outcome = await attempt(entry, workers, stop);
    if (outcome.kind === "stopped") {
      [item.className, state.textContent] = ["", "not run"];
    } else {
      const result = summarize(entry, outcome);
      [item.className, state.textContent] = [result.tone, result.summary];
      results.push(result);
    }
  }

  const agreed = results.filter(({ tone }) => tone === "good").length;
  const text = `${agreed} of ${plural(suite.length, "script")} agree with their recordings`;
  report.value = [
    `Lockstep self-test: ${text}${stop.aborted ? `; stopped after ${results.length}` : ""}`,
    `Device: ${nameDevice(workers.device)}`,
    `Browser: ${navigator.userAgent}`,
    "",
    ...results.map(({ entry, summary }) => `${entry.title}: ${summary}`),
    ...results.flatMap(({ entry, details }) => (details ? `\n${entry.script}\n${details}` : [])),
  ].join("\n");
  report.hidden = copier.hidden = false;
  return stop.aborted ? STOPPED : { text, tone: agreed === suite.length ? "good" : "bad" };
}

async function attempt(entry: Entry, workers: Workers, stop: AbortSignal): Promise<Outcome> {
  if (stop.aborted) {
    return { kind: "stopped" };
  }
  try {
    const order: CheckOrder = {
      kind: "check",
      directory: "",
      script: { path: entry.script, source: await fetchSource(entry) },
      files: filesOf(entry),
      tokenizer: builtFile("tokenizer.wasm"),
      picture: builtFile("picture.wasm"),
      python: pythonFiles(),
      recordings: recordingsOf(entry),
      mayInterpret: false,
      kernels: [],
    };
    return await workers.run(order, stop, () => {});
  } catch (error) {
    return { kind: "failed", message: describe(error) };
  }
}

function summarize(entry: Entry, outcome: Outcome): Result {
  if (outcome.kind !== "compared") {
    const details = outcome.kind === "failed" ? outcome.message : "";
    return { entry, tone: "bad", summary: "could not run", details };
  }
  const { json, text, error } = outcome.comparison;
  const { tone } = judge(outcome.comparison, "");
  if (tone === "good") {
    return { entry, tone, summary: `${plural(json.operations_compared ?? 0, "operation")} agree` };
  }
  const summary = json.first_difference ? `differs in ${json.first_difference.op}` : "incomplete";
  return { entry, tone: "bad", summary, details: [text, error ?? ""].join("\n").trim() };
}
