/** A workload's model in ONNX Runtime Web, with its inputs and its output kept on the GPU. */
import * as ort from "onnxruntime-web/webgpu";
import { devDependencies } from "../package.json";
import { entry, type Inputs, type Peer, type Stepper } from "./peer";

const ARRAYS = { float32: Float32Array, float16: Float16Array };

const ON_THE_GPU: ort.InferenceSession.SessionOptions = {
  executionProviders: ["webgpu"],
  preferredOutputLocation: "gpu-buffer",
};

function arrayFor(type: string) {
  if (type !== "float32" && type !== "float16") {
    throw new Error(`the model has an input or an output of ${type}, which is not a float`);
  }
  return { dataType: type, Elements: ARRAYS[type] } as const;
}

/**
 * Puts the inputs in buffers of its own, by a model that only copies them. It keeps its handle to
 * any other buffer for one run, and graph capture goes on using the first run's handles.
 */
async function upload(inputs: Inputs): Promise<Record<string, ort.Tensor>> {
  const session = await ort.InferenceSession.create("copy.onnx", ON_THE_GPU);
  const feeds: Record<string, ort.Tensor> = {};
  for (const value of session.inputMetadata) {
    const { dataType, Elements } = arrayFor(value.isTensor ? value.type : "containers");
    const { shape, data } = inputs(value.name);
    const elements = new Elements(data) as ort.Tensor.DataTypeMap[typeof dataType];
    feeds[value.name] = new ort.Tensor(dataType, elements, shape);
  }
  const copies = await session.run(feeds);
  return Object.fromEntries(
    Object.keys(feeds).map((name) => [name, entry(copies, `${name}.copy`)]),
  );
}

/** Reads a buffer and zeroes it, so that a later step which wrote nothing has a wrong digest. */
async function take(device: GPUDevice, buffer: GPUBuffer): Promise<ArrayBuffer> {
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const staging = device.createBuffer({ size: buffer.size, usage });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
  encoder.clearBuffer(buffer);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const bytes = staging.getMappedRange().slice(0);
  staging.destroy();
  return bytes;
}

async function open(inputs: Inputs, enableGraphCapture: boolean): Promise<Stepper> {
  // Its threads are for operators on the CPU, and each would run this whole page again.
  ort.env.wasm.numThreads = 1;
  ort.env.webgpu.powerPreference = "high-performance";
  const feeds = await upload(inputs);
  const device = await ort.env.webgpu.device;
  const isHalf = Object.values(feeds).some(({ type }) => type === "float16");
  // Its own complaint names only a shader.
  if (isHalf && !device.features.has("shader-f16")) {
    throw new Error("the adapter lacks shader-f16, which ONNX Runtime Web needs for float16");
  }
  const options = { ...ON_THE_GPU, enableGraphCapture };
  const session = await ort.InferenceSession.create("model.onnx", options);

  let last: ort.Tensor | undefined;
  return {
    device,
    async step() {
      last?.dispose();
      [last] = Object.values(await session.run(feeds));
    },
    drain: () => device.queue.onSubmittedWorkDone(),
    async read() {
      if (last === undefined) {
        return [];
      }
      const { Elements } = arrayFor(last.type);
      return new Elements(await take(device, last.gpuBuffer), 0, last.size);
    },
  };
}

/** With graph capture, it records a run's dispatches and replays them. */
export function onnxRuntime(options: { graphCapture: boolean }): Peer {
  return {
    version: devDependencies["onnxruntime-web"],
    open: (_workload, inputs) => open(inputs, options.graphCapture),
  };
}
