/** What this browser's WebGPU adapter is. */

/** Gives its name, or throws the reason why there is none. */
export async function nameAdapter(): Promise<string> {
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
  return isFallbackAdapter ? `${name}, a software adapter` : name;
}
