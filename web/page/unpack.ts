/** The module travels as xz, which is 30% smaller than the gzip that static hosts offer. */
import { XzReadableStream } from "xz-decompress";

/** Unpacks the module as it arrives, and compiles it. */
export async function unpack({ body, url }: Response): Promise<WebAssembly.Module> {
  try {
    const unpacked = new Response(body && new XzReadableStream(body));
    return await WebAssembly.compile(await unpacked.arrayBuffer());
  } catch (cause) {
    throw new Error(`${url.replace(/\?.*/, "")} is cut off or damaged`, { cause });
  }
}
