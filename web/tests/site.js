// Opens pages in a real Chromium, with SwiftShader for a GPU, from a server of the test's own.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, resolve } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";

const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".wasm": "application/wasm",
};

// As in src/cli/browser/chromium.rs, which says why.
const SWIFTSHADER = [
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  "--disable-dawn-features=use_vulkan_zero_initialize_workgroup_memory_extension",
];

const names = process.env.LOCKSTEP_BROWSER
  ? [process.env.LOCKSTEP_BROWSER]
  : ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
const executablePath = names
  .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => resolve(folder, name)))
  .find(existsSync);

/** Options for a test that needs Chromium. In CI its absence is a failure. */
export const needsBrowser = {
  skip: !executablePath && process.env.CI !== "true" && "no Chromium was found",
  timeout: 120_000,
};

/** A page that has loaded `path`, which is relative to web/. */
export async function open(path, { webgpu = true } = {}) {
  const server = createServer(async (request, response) => {
    const file = `.${new URL(request.url, "http://localhost").pathname}`;
    const body = await readFile(file).catch(() => undefined);
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(file)] ?? "text/plain" });
    response.end(body);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening).unref());
  const browser = await chromium.launch({
    executablePath,
    args: [
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ...(webgpu ? SWIFTSHADER : ["--disable-gpu"]),
    ],
  });
  after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  await page.goto(`http://127.0.0.1:${server.address().port}/${path}`);
  return page;
}
