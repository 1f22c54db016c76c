/** Downloads for a script's `hf_hub_download`. A file stays a Blob, outside the module's memory. */
import { describe } from "../messages";
import { tell } from "./tell";

/** The part of what `huggingface_hub` asks that has a meaning here. It has checked the names. */
export interface HubRequest {
  url: string;
  title: string;
  folder: string;
  revision: string;
  name: string;
  source: "cache" | "hub" | "either";
  token: { text?: string } | null;
}

interface Refusal {
  refused: { status: number; code: string | null };
}

const CACHE = "lockstep-hub";
const REPORT_MILLISECONDS = 100;

export async function obtain(request: HubRequest): Promise<Blob | Refusal | "absent"> {
  const cached = request.source === "hub" ? undefined : await recall(request.url);
  if (cached !== undefined || request.source === "cache") {
    return cached ?? "absent";
  }
  const file = await download(request).catch((error) => {
    throw new Error(`cannot download ${request.url}: ${describe(error)}`);
  });
  if (file instanceof Blob) {
    await remember(request, file);
  }
  return file;
}

async function download({ url, title, token }: HubRequest): Promise<Blob | Refusal> {
  // A browser drops the token when it follows a redirect to another origin.
  const headers: HeadersInit = token?.text ? { authorization: `Bearer ${token.text}` } : {};
  const ask = (method: string) => fetch(url, { method, headers, cache: "no-store" });
  const response = await ask("GET");
  if (!response.ok) {
    return { refused: { status: response.status, code: response.headers.get("x-error-code") } };
  }
  // If the file comes compressed, this is less than it will be.
  const promised = length(response) || (await ask("HEAD").then(length, () => 0));

  let [received, nextReport] = [0, 0];
  const report = (total: number): void => {
    tell({ kind: "download", name: title, received, total });
    nextReport = performance.now() + REPORT_MILLISECONDS;
  };
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(part, controller) {
      received += part.length;
      if (performance.now() >= nextReport) {
        report(received <= promised ? promised : 0);
      }
      controller.enqueue(part);
    },
  });
  report(promised);
  const file = await new Response(response.body?.pipeThrough(counter)).blob().catch(() => {});
  if (file === undefined || file.size < promised) {
    throw new Error(`it ended after ${received} of its ${promised} bytes`);
  }
  report(received);
  return file;
}

function length(response: Response): number {
  return response.ok ? Number(response.headers.get("content-length")) : 0;
}

async function recall(url: string): Promise<Blob | undefined> {
  try {
    return await (await caches.match(url, { cacheName: CACHE }))?.blob();
  } catch {
    // There is no `caches` but under https and localhost, and a private window may refuse it.
    return undefined;
  }
}

/** The script goes on without the cache, if that is absent or full. */
async function remember({ url, title }: HubRequest, file: Blob): Promise<void> {
  try {
    await (await caches.open(CACHE)).put(url, new Response(file));
  } catch (error) {
    const why = "caches" in globalThis ? describe(error) : "the page is not under https";
    const text = `${title} could not be cached, so the next run downloads it again: ${why}\n`;
    tell({ kind: "output", text, isError: true });
  }
}
