/** Times the library and workload that the address names, as in `#tfjs/conv2d`, for time_peer.py. */
import { jaxJs } from "./jax";
import { measure, type Timing } from "./method";
import { onnxRuntime } from "./ort";
import { entry, type Input, type Inputs, type Peer } from "./peer";
import { tfjs } from "./tfjs";

const PEERS: Record<string, Peer> = {
  tfjs,
  "jax-js": jaxJs,
  ort: onnxRuntime({ graphCapture: false }),
  "ort-capture": onnxRuntime({ graphCapture: true }),
};

type News =
  | { kind: "started"; device: string; software: boolean }
  | { kind: "ready" }
  | { kind: "finished"; timing: Timing }
  | { kind: "failed"; message: string };

/** The answer comes when the page may go on. */
async function tell(news: News): Promise<void> {
  await fetch("news", { method: "POST", body: JSON.stringify(news) });
}

function fail(error: unknown): Promise<void> {
  return tell({ kind: "failed", message: String(error) });
}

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

async function findAdapter(): Promise<GPUAdapter> {
  const request = () => navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  // A Chromium that has only just started may refuse once.
  const adapter = (await request()) ?? (await request());
  if (adapter === null) {
    throw new Error("this browser offers no WebGPU adapter");
  }
  return adapter;
}

async function main(): Promise<void> {
  const [library = "", workload = ""] = location.hash.slice(1).split("/");
  const peer = entry(PEERS, library);
  const { description, vendor, isFallbackAdapter: software } = (await findAdapter()).info;
  const adapter = `${description || vendor}${software ? ", a software adapter" : ""}`;
  await tell({ kind: "started", device: `${adapter}, version ${peer.version}`, software });

  const stepper = await peer.open(workload, await fetchInputs());
  // No library stops for these, and work that was refused takes no time.
  stepper.device.addEventListener("uncapturederror", (event) => fail(event.error.message));
  stepper.device.lost.then(({ message }) => fail(`the device was lost: ${message}`));
  await tell({ kind: "finished", timing: await measure(stepper, () => tell({ kind: "ready" })) });
}

addEventListener("unhandledrejection", (event) => fail(event.reason));
await main().catch(fail);
