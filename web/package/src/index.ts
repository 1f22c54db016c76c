/** Runs a PyTorch script in a worker, on WebGPU, and calls its functions from the page. */
import { BUNDLES } from "../../generated/bundles.js";
import { Connection } from "./connection.js";
import type { Opened, Source } from "./messages.js";
import type { Contents, Options, Script } from "./types.js";
import { decode, encode } from "./values.js";

export { ScriptError } from "./error.js";
export type { Argument, Contents, Options, Script, Tensor, TypedArray } from "./types.js";

const BACKENDS = ["auto", "webgpu", "cpu"];

/**
 * Runs a script as an import would, so its `if __name__ == "__main__"` block is left out.
 *
 * @param script Its text, or its address as a `URL`.
 * @throws {ScriptError} If the script raises an exception.
 */
export async function load(script: Contents, options: Options = {}): Promise<Script> {
  const { files = {}, backend = "auto", print = consolePrinter(), signal } = options;
  if (!BACKENDS.includes(backend)) {
    throw new TypeError(`the backend must be one of ${BACKENDS.join(", ")}, not ${backend}`);
  }
  if (typeof script === "string" && /^\S+\.py$/.test(script)) {
    throw new TypeError(`a string is the script's text; give the address ${script} as a URL`);
  }
  if (Array.isArray(files)) {
    throw new TypeError("files must be an object, with each file's contents under its name");
  }
  const order = {
    kind: "load",
    // Bundlers know this form, and carry the file along.
    wasm: new URL("./lockstep.wasm.xz", import.meta.url).href,
    python: BUNDLES,
    backend,
    script: source("the script", script),
    files: new Map(Object.entries(files).map(([name, file]) => [name, source(name, file)])),
  } as const;

  signal?.throwIfAborted();
  const connection = new Connection(print);
  const abort = (): void => connection.close(signal?.reason);
  const dispose = (): void => connection.close(new Error("the script has been disposed of"));
  signal?.addEventListener("abort", abort);
  try {
    return {
      ...(await connection.ask<Opened>(order)),
      async call<Result>(name: string, ...values: unknown[]): Promise<Result> {
        const order = { kind: "call", name, values: values.map((it) => encode(it)) } as const;
        return decode(await connection.ask(order)) as Result;
      },
      dispose,
    };
  } catch (error) {
    dispose();
    throw error;
  } finally {
    signal?.removeEventListener("abort", abort);
  }
}

function source(name: string, contents: Contents): Source {
  if (contents instanceof URL) {
    return contents.href;
  }
  const isBytes = contents instanceof ArrayBuffer || ArrayBuffer.isView(contents);
  if (isBytes || contents instanceof Blob || typeof contents === "string") {
    return new Blob([contents as BlobPart]);
  }
  throw new TypeError(`${name} must be text, a URL, a Blob or bytes`);
}

/** The console has only whole lines. */
function consolePrinter(): NonNullable<Options["print"]> {
  const unfinished = { log: "", warn: "" };
  return (text, isError) => {
    const level = isError ? "warn" : "log";
    const lines = (unfinished[level] + text).split("\n");
    unfinished[level] = lines.pop() ?? "";
    if (lines.length > 0) {
      console[level](lines.join("\n"));
    }
  };
}
