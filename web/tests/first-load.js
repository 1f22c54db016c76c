// What a first visit fetches to run the first example. A test holds this list to a browser's.
import { gzipSync } from "node:zlib";
import { built } from "./site.js";

/** In bundled code. `import("./name")`, which waits until it is needed, does not match. */
const IMPORT = /(?:from|import)"\.\/([^"]+)"/g;

export function firstLoad() {
  const code = new Set(["main.js", "worker.js"]);
  for (const name of code) {
    for (const [, imported] of String(built(name)).matchAll(IMPORT)) {
      code.add(imported);
    }
  }
  const [{ folder, script }] = JSON.parse(built("site.json")).scripts;
  const rest = ["index.html", "icon.svg", "style.css", "site.json", "lockstep.wasm.xz"];
  return [...code, ...rest, folder + script];
}

/** The bytes that some of the site's files take from a static host. */
export function gzipped(names) {
  return names.reduce((sum, name) => sum + gzipSync(built(name)).length, 0);
}
