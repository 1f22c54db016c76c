/** Puts a comparison into a few words. */
import type { Comparison, Reference } from "../messages";
import type { Verdict } from "../shell/activity";

const BACKENDS: Record<string, string> = { cuda: "CUDA", webgpu: "WebGPU" };

export function nameReference({ recording }: Reference): string {
  return BACKENDS[recording?.backend ?? ""] ?? "the CPU interpreter";
}

/** Only a comparison of the whole run, with no difference and no error, is said to agree. */
export function judge({ json, error }: Comparison, reference: string): Verdict {
  if (json.first_difference !== null) {
    return { text: `Differs from ${reference}`, tone: "bad" };
  }
  if (error !== null || !json.agrees) {
    return { text: "The script failed", tone: "bad" };
  }
  return json.complete
    ? { text: `Agrees with ${reference}`, tone: "good" }
    : { text: `Not fully compared with ${reference}`, tone: "neutral" };
}

export function explain({ json }: Comparison): string {
  const difference = json.first_difference;
  if (difference !== null) {
    const { op, phase, file, line } = difference;
    const what = phase === "gradient" ? `the gradient of ${op}` : op;
    return `The first difference is in ${what}, on line ${line} of ${file}.`;
  }
  return json.complete
    ? `Every result is within tolerance, over ${json.operations_compared} operations.`
    : `The comparison is incomplete: ${json.incomplete_because}.`;
}
