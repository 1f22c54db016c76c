/**
 * A script in an address's fragment. Links that are out there must open for ever, so a new format
 * gets a new version, and the old ones stay readable.
 *
 * Version 1 is `#script=1.DATA`. DATA is base64url, unpadded, of a zlib stream, whose checksum
 * shows damage. In that is the UTF-8 of the JSON `{"path": …, "source": …}`.
 */
import type { Script } from "../messages";

/** A short link can unpack to gigabytes. */
const MAX_BYTES = 4_000_000;

export async function encode({ path, source }: Script): Promise<string> {
  const json = new Blob([JSON.stringify({ path, source })]);
  if (json.size > MAX_BYTES) {
    throw new Error("This script is too long for a link.");
  }
  const packed = new Response(json.stream().pipeThrough(new CompressionStream("deflate")));
  const bytes = new Uint8Array(await packed.arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#script=1.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** Nothing if the fragment is not a script's. It throws if that is one that cannot be read. */
export async function decode(fragment: string): Promise<Script | undefined> {
  if (!fragment.startsWith("#script=")) {
    return undefined;
  }
  const [, version, data = ""] = /^#script=(\d+)\.(.*)/.exec(fragment) ?? [];
  if (Number(version) > 1) {
    throw new Error("This link was made by a newer version of Lockstep than this site has.");
  }
  const script = version === "1" ? await unpack(data).catch(() => undefined) : undefined;
  const { path, source } = script ?? {};
  if (typeof path !== "string" || !/^.{1,255}$/.test(path) || typeof source !== "string") {
    throw new Error("This link is damaged, or was cut short. Ask for the whole of it again.");
  }
  return { path, source };
}

/** Once the visitor has moved on from a link's script, a reload should not bring it back. */
export function forgetLink(): void {
  if (location.hash !== "") {
    history.replaceState(null, "", location.pathname + location.search);
  }
}

async function unpack(data: string): Promise<Partial<Script> | null> {
  const binary = atob(data.replaceAll("-", "+").replaceAll("_", "/"));
  const packed = new Blob([Uint8Array.from(binary, (byte) => byte.charCodeAt(0))]);
  let room = MAX_BYTES;
  const capped = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      room -= chunk.length;
      return room < 0 ? output.error(new RangeError("too long")) : output.enqueue(chunk);
    },
  });
  const unpacked = packed.stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(unpacked.pipeThrough(capped)).json();
}
