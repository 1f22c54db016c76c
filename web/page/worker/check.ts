/** Chooses a check's reference, says which, and compares. */
import { admit, type Engine, type Page } from "../../generated/lockstep";
import { type CheckOrder, type Comparison, describe, type Reference } from "../messages";
import { load } from "./files";
import { tell } from "./tell";

export async function check(
  order: CheckOrder,
  engine: Engine,
  hasGpu: boolean,
  page: Page,
): Promise<Comparison> {
  const { bytes, ...reference } = choose(order);
  const { recording, refusals } = reference;
  if (recording === undefined && !order.mayInterpret) {
    throw new Error(refusals.join("\n") || "there is no recording");
  }
  if (recording === undefined && !hasGpu) {
    const why =
      "With no recording, the CPU interpreter has only itself to match. Check needs WebGPU.";
    throw new Error([...refusals, why].join("\n"));
  }
  tell({ kind: "reference", ...reference });
  const parity = {
    origin: recording ? `the recording ${recording.path}, made on` : "live",
    kernels: order.kernels.length > 0 ? order.kernels : null,
    adapter_limits: true,
  };
  const job = JSON.stringify({ ...order.script, seed: order.seed, parity });
  return JSON.parse(await engine.check(job, page, bytes));
}

function choose({ script, recordings }: CheckOrder): Reference & { bytes?: Uint8Array } {
  const refusals = [];
  for (const file of recordings) {
    try {
      const bytes = load(file.contents);
      const backend = admit(JSON.stringify(script), bytes);
      return { recording: { path: file.path, backend }, refusals, bytes };
    } catch (error) {
      refusals.push(`${file.path} cannot be used: ${describe(error)}.`);
    }
  }
  return { refusals };
}
