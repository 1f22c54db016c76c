/** Times a step and digests its results, by the method of time_pytorch.py. */
import type { Stepper } from "./peer";

const BATCHES = 5;
const BATCH_MS = 100;

export interface Timing {
  step_us: number;
  first_step_ms: number;
  digest: number[][];
}

function digest(values: ArrayLike<number>): number[] {
  const { length } = values;
  let total = 0;
  for (let place = 0; place < length; place++) {
    total += Math.abs(values[place] ?? Number.NaN);
  }
  const scattered = Array.from({ length: 15 }, (_, i) => (i * 2654435761) % length);
  const places = [...new Set([...scattered, length - 1])].sort((a, b) => a - b);
  const numbers = [total / length, ...places.map((place) => values[place] ?? Number.NaN)];
  return numbers.map((number) => Number(number.toPrecision(6)));
}

export async function measure(stepper: Stepper, awaitTurn: () => Promise<void>): Promise<Timing> {
  /** Milliseconds a call. */
  async function batch(calls: number): Promise<number> {
    await stepper.drain();
    const start = performance.now();
    for (let call = 0; call < calls; call++) {
      await stepper.step();
    }
    await stepper.drain();
    return (performance.now() - start) / calls;
  }

  // The first step is reported too, so it also needs a quiet host.
  await awaitTurn();
  const first = await batch(1);
  const numbers = [digest(await stepper.read())];
  await batch(9);
  numbers.push(digest(await stepper.read()));

  const calls = Math.max(3, Math.min(500, Math.floor(BATCH_MS / (await batch(5)))));
  const times = [];
  while (times.length < BATCHES) {
    times.push(await batch(calls));
  }
  const median = times.sort((a, b) => a - b)[BATCHES >> 1] ?? Number.NaN;
  return {
    step_us: Math.round(median * 1e4) / 10,
    first_step_ms: Math.round(first),
    digest: numbers,
  };
}
