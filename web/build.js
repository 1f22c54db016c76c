// Puts the page together in dist/, around the module that `cargo xtask web` left in generated/.
import { copyFile, rm } from "node:fs/promises";
import { build } from "esbuild";
import { supportedNames } from "./build/names.js";
import { writeNotices } from "./build/notices.js";
import { writeSite } from "./build/site.js";

const options = {
  outdir: "dist",
  bundle: true,
  minify: true,
  metafile: true,
  format: "esm",
  target: "es2022",
  logLevel: "warning",
};

await rm("dist", { recursive: true, force: true });
// What the playground imports on demand is in files of its own.
const page = await build({
  ...options,
  entryPoints: ["page/*.html", "page/*.svg", "page/style.css", "page/main.ts"],
  loader: { ".html": "copy", ".svg": "copy" },
  splitting: true,
  define: { SUPPORTED_NAMES: JSON.stringify(JSON.stringify(await supportedNames())) },
});
const rest = await build({ ...options, entryPoints: ["page/driven.ts", "page/worker.ts"] });
await copyFile("generated/tokenizer_bg.wasm", "dist/tokenizer.wasm");
await copyFile("generated/lockstep.wasm.xz", "dist/lockstep.wasm.xz");
await writeNotices("dist/notices.txt", [page, rest]);
await writeSite("dist");
