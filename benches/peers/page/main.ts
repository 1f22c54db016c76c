/** Times the library and workload that the address names, as in `#tfjs/conv2d`, for time_peer.py. */
import { jaxJs } from "./jax";
import { measure } from "./method";
import { fail, start, tell } from "./news";
import { onnxRuntime } from "./ort";
import { entry, type Input, type Inputs, type Peer } from "./peer";
import { tfjs } from "./tfjs";

const PEERS: Record<string, Peer> = {
  tfjs,
  "jax-js": jaxJs,
  ort: onnxRuntime({ graphCapture: false }),
  "ort-capture": onnxRuntime({ graphCapture: true }),
};

async function fetchInputs(): Promise<Inputs> {
  type Listed = Record<string, { shape: number[]; dtype: "float32" | "int32" }>;
  const listed: Listed = await (await fetch("inputs.json")).json();
  const inputs: Record<string, Input> = {};
  for (const [name, { shape, dtype }] of Object.entries(listed)) {
    const bytes = await (await fetch(`${name}.bin`)).arrayBuffer();
    const data = dtype === "int32" ? new Int32Array(bytes) : new Float32Array(bytes);
    inputs[name] = { shape, data };
  }
  return (name) => entry(inputs, name);
}

async function main(): Promise<void> {
  const [library = "", workload = ""] = location.hash.slice(1).split("/");
  const peer = entry(PEERS, library);
  await start(`, version ${peer.version}`);

  const stepper = await peer.open(workload, await fetchInputs());
  // No library stops for these, and work that was refused takes no time.
  stepper.device.addEventListener("uncapturederror", (event) => fail(event.error.message));
  stepper.device.lost.then(({ message }) => fail(`the device was lost: ${message}`));
  await tell({ kind: "finished", timing: await measure(stepper, () => tell({ kind: "ready" })) });
}

await main().catch(fail);
