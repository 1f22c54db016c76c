/** Opens the device that scripts run on, choosing as the command's `--backend` does. */
import { Engine, type Surroundings } from "../generated/lockstep";
import { type Backend, describe, type Opened } from "./messages";

/** A back end that is named never falls back to another. */
export async function openEngine(
  backend: Backend,
  outside: Surroundings,
): Promise<[Engine, Opened]> {
  if (backend === "cpu") {
    return [Engine.cpu(outside), { kind: "started-on-cpu" }];
  }
  try {
    const { name, isSoftware } = await findAdapter();
    if (isSoftware && backend === "auto") {
      throw new Error("this browser's WebGPU adapter is a software one");
    }
    const adapter = isSoftware ? `${name}, a software adapter` : name;
    return [await Engine.webgpu(outside), { kind: "started", adapter }];
  } catch (error) {
    if (backend === "webgpu") {
      throw error;
    }
    return [Engine.cpu(outside), { kind: "started-on-cpu", reason: describe(error) }];
  }
}

/** It throws the reason why there is none. */
async function findAdapter(): Promise<{ name: string; isSoftware: boolean }> {
  if (!isSecureContext) {
    throw new Error("WebGPU needs a page from https or localhost");
  }
  if (!("gpu" in navigator)) {
    throw new Error("this browser has no WebGPU");
  }
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  if (adapter === null) {
    throw new Error("this browser offers no WebGPU adapter");
  }
  const { description, vendor, architecture, isFallbackAdapter } = adapter.info;
  const name = description || `${vendor} ${architecture}`.trim() || "an unnamed adapter";
  return { name, isSoftware: isFallbackAdapter };
}
