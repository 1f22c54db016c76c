// Puts the page together in dist/, around the module that `cargo xtask web` left in generated/.
import { copyFile, rm } from "node:fs/promises";
import { build } from "esbuild";

await rm("dist", { recursive: true, force: true });
await build({
  entryPoints: ["page/*.html", "page/*.css", "page/main.ts", "page/driven.ts", "page/worker.ts"],
  loader: { ".html": "copy" },
  outdir: "dist",
  bundle: true,
  format: "esm",
  target: "es2022",
  logLevel: "warning",
});
await copyFile("generated/lockstep_bg.wasm", "dist/lockstep.wasm");
