/** Keeps the latest download from each address, with what the hub said of it. */
import { describe } from "../../messages";
import { tell } from "../tell";

export interface HubFile {
  contents: Blob;
  /** Empty if it is not known, as with a mirror that has only the files. */
  commit: string;
  /** Likewise. */
  etag: string;
}

const CACHE = "lockstep-hub";

export async function recall(url: string): Promise<HubFile | undefined> {
  try {
    const response = await caches.match(url, { cacheName: CACHE });
    const header = (name: string): string => response?.headers.get(name) ?? "";
    const [commit, etag] = [header("x-repo-commit"), header("etag")];
    return response && { contents: await response.blob(), commit, etag };
  } catch {
    // There is no `caches` but under https and localhost, and a private window may refuse it.
    return undefined;
  }
}

/** Whether it could. The script goes on without the cache, if that is absent or full. */
export async function remember(url: string, title: string, file: HubFile): Promise<boolean> {
  const headers = { "x-repo-commit": file.commit, etag: file.etag };
  try {
    await (await caches.open(CACHE)).put(url, new Response(file.contents, { headers }));
    return true;
  } catch (error) {
    const why = "caches" in globalThis ? describe(error) : "the page is not under https";
    const text = `${title} could not be cached, so the next run downloads it again: ${why}\n`;
    tell({ kind: "output", text, isError: true });
    return false;
  }
}
