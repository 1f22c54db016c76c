/** What a page tells the script that started it. */

type News =
  | { kind: "started"; device: string; software: boolean }
  | { kind: "ready" }
  | { kind: "finished"; timing: object }
  | { kind: "failed"; message: string };

/** The answer comes when the page may go on. */
export async function tell(news: News): Promise<void> {
  await fetch("news", { method: "POST", body: JSON.stringify(news) });
}

export function fail(error: unknown): Promise<void> {
  return tell({ kind: "failed", message: String(error) });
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

/** Says which adapter there is, with any `remark` after it. */
export async function start(remark: string): Promise<void> {
  addEventListener("unhandledrejection", (event) => fail(event.reason));
  const { description, vendor, isFallbackAdapter: software } = (await findAdapter()).info;
  const adapter = `${description || vendor}${software ? ", a software adapter" : ""}`;
  await tell({ kind: "started", device: adapter + remark, software });
}
