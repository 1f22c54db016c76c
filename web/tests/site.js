// Opens pages in a real Chromium, from a server of the test's own.
//
// LOCKSTEP_BROWSER names the Chromium, and LOCKSTEP_WEB the built site, if it is not web/dist.
// LOCKSTEP_ADAPTER=hardware uses the machine's GPU in place of SwiftShader.
import { existsSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join, resolve } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const WEB = fileURLToPath(new URL("..", import.meta.url));
export const SITE = resolve(process.env.LOCKSTEP_WEB ?? join(WEB, "dist"));
export const isHardware = process.env.LOCKSTEP_ADAPTER === "hardware";

/** One of the site's files. */
export const built = (name) => readFileSync(join(SITE, name));

const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

// As in src/cli/browser/chromium.rs, which says why.
const VULKAN = [
  "--ignore-gpu-blocklist",
  "--use-angle=vulkan",
  "--enable-features=Vulkan",
  "--disable-vulkan-surface",
];
const HARDWARE = ["--enable-gpu", ...(process.platform === "linux" ? VULKAN : [])];
const SWIFTSHADER = [
  "--use-webgpu-adapter=swiftshader",
  "--disable-dawn-features=use_vulkan_zero_initialize_workgroup_memory_extension",
];

const names = process.env.LOCKSTEP_BROWSER
  ? [process.env.LOCKSTEP_BROWSER]
  : ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
const executablePath = names
  .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => resolve(folder, name)))
  .find(existsSync);

const isRequired = process.env.CI === "true" || /\bbrowser\b/.test(process.env.LOCKSTEP_REQUIRE);

/** Options for a test that needs Chromium. Where that is required, its absence is a failure. */
export const needsBrowser = {
  skip: !executablePath && !isRequired && "no Chromium was found",
  timeout: 120_000,
};

/** Why to skip a test that takes too long for every run, or false. */
export const unlessThorough = !process.env.LOCKSTEP_THOROUGH && "it needs LOCKSTEP_THOROUGH=1";

/** A Chromium that can reach only this machine. `insecure.test` is a name for that too. */
export function launch({ webgpu = true } = {}) {
  const adapter = ["--enable-unsafe-webgpu", ...(isHardware ? HARDWARE : SWIFTSHADER)];
  return chromium.launch({
    executablePath,
    args: [
      "--host-resolver-rules=MAP insecure.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      "--no-proxy-server",
      ...(webgpu ? adapter : ["--disable-gpu"]),
    ],
  });
}

/**
 * Serves a folder under a sub-path, with no special headers, as GitHub Pages would.
 * `files`, by name, are laid over it. `requests` lists the names that were asked for.
 */
export async function serve(folder, files = {}) {
  const prefix = "/someone/project/";
  const requests = [];
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const name = decodeURIComponent(pathname.slice(prefix.length)) || "index.html";
    requests.push(name);
    const read = () => files[name] ?? readFile(join(folder, name)).catch(() => {});
    const body = pathname.startsWith(prefix) && (await read());
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "text/plain" });
    response.end(body || "");
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening).unref());
  return { url: `http://127.0.0.1:${server.address().port}${prefix}`, requests };
}

/** A page that has loaded `path`, which is relative to web/, in a browser of its own. */
export async function open(path, options) {
  const [{ url }, browser] = await Promise.all([serve(WEB), launch(options)]);
  after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  await page.goto(url + path);
  return page;
}
