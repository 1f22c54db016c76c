/** Puts a comparison into a few words. */
import type { Comparison, Difference, Reference } from "../messages";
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
    const { file, line } = difference;
    return `The first difference is in ${nameResult(difference)}, on line ${line} of ${file}.`;
  }
  return json.complete
    ? `Every result is within tolerance, over ${json.operations_compared} operations.`
    : `The comparison is incomplete: ${json.incomplete_because}.`;
}

/** For the line that differs. */
export function contrast(difference: Difference): string {
  const [got, wanted] = [difference.candidate, difference.reference].map((value) =>
    typeof value === "number" && /float(16|32)/.test(difference.dtype) ? shortest(value) : value,
  );
  return `${nameResult(difference)} gave ${got}, where the reference has ${wanted}`;
}

function nameResult({ op, phase }: Difference): string {
  return phase === "gradient" ? `the gradient of ${op}` : op;
}

/** With the fewest digits that give the same float32. */
function shortest(value: number): number {
  const roundings = Array.from({ length: 9 }, (_, extra) => Number(value.toPrecision(1 + extra)));
  return roundings.find((rounded) => Math.fround(rounded) === value) ?? value;
}
