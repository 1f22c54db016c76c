/** Puts a comparison into a few words. */
import type { Comparison, Difference, Reference } from "../messages";
import type { Verdict } from "../shell/activity";

const BACKENDS: Record<string, string> = { cuda: "CUDA", pytorch: "PyTorch", webgpu: "WebGPU" };

export function nameReference({ recording }: Reference): string {
  return BACKENDS[recording?.backend ?? ""] ?? "the CPU interpreter";
}

/** Only a comparison of the whole run, with no difference and no error, is said to agree. */
export function judge({ json, error }: Comparison, reference: string): Verdict {
  if (json.first_difference !== null) {
    return { text: `Differs from ${reference}`, tone: "bad" };
  }
  if (error !== null) {
    const isShader = error.includes("could not compile the shader");
    return { text: isShader ? "A kernel does not compile" : "The script failed", tone: "bad" };
  }
  return json.agrees
    ? { text: `Agrees with ${reference}`, tone: "good" }
    : { text: `Not fully compared with ${reference}`, tone: "neutral" };
}

export function explain({ json, error }: Comparison): string {
  if (json.first_difference !== null) {
    return explainDifference(json.first_difference, json.changed_files ?? []);
  }
  if (!json.agrees) {
    const cause = error?.trim().split("\n").at(-1);
    return cause ?? `The comparison is incomplete: ${json.incomplete_because}.`;
  }
  if (json.worst_drift) {
    const share = `${json.results_drifted} of ${json.results_compared} results`;
    const worst = `${Number((100 * json.worst_drift.size).toPrecision(2))}%`;
    return `Each kernel is right for its own inputs. Rounding has moved ${share}, by up to ${worst}.`;
  }
  return `Every result is within tolerance, over ${json.operations_compared} operations.`;
}

function explainDifference(difference: Difference, changed: string[]): string {
  const place = `${nameLines(difference)} of ${difference.file}`;
  // A kernel that is wrong for its own inputs is so whatever else has changed.
  if (changed.length > 0 && !difference.reference_is_interpreted) {
    return `Not as in the recording: ${changed.join(", ")}. That first shows on ${place}.`;
  }
  switch (difference.blame) {
    case "calls":
      return `The two runs make different calls, on ${place}.`;
    case "data":
      return `The two runs have different data, on ${place}.`;
    case "drift":
      return `Rounding has piled up until the runs are far apart, by ${place}.`;
    default:
      return isRange(difference)
        ? `The first difference is in one kernel, which does the work of ${place}.`
        : `The first difference is in ${nameResult(difference)}, on ${place}.`;
  }
}

export function nameLines({ lines: [first, last] }: Difference): string {
  return first === last ? `line ${first}` : `lines ${first} to ${last}`;
}

function isRange({ lines: [first, last] }: Difference): boolean {
  return first !== last;
}

/** For the lines that differ. */
export function contrast(difference: Difference): string {
  if (difference.reference_instead !== null) {
    return `the reference ${difference.reference_instead}`;
  }
  const what = isRange(difference)
    ? `the kernel of ${nameLines(difference)}`
    : nameResult(difference);
  if (difference.elements_differing === 0) {
    return `${what} gave other values than the reference's`;
  }
  const [got, wanted] = [difference.candidate, difference.reference].map((value) =>
    typeof value === "number" && /float(16|32)/.test(difference.dtype) ? shortest(value) : value,
  );
  return `${what} gave ${got}, where the reference has ${wanted}`;
}

function nameResult({ op, phase }: Difference): string {
  return phase === "gradient" && op !== "backward" ? `the gradient of ${op}` : op;
}

/** With the fewest digits that give the same float32. */
function shortest(value: number): number {
  const roundings = Array.from({ length: 9 }, (_, extra) => Number(value.toPrecision(1 + extra)));
  return roundings.find((rounded) => Math.fround(rounded) === value) ?? value;
}
