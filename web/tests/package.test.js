// The npm package as its users get it: the tarball, in a fresh Vite project outside the checkout.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { DIGITS, read } from "./package/drawing.js";
import { needsBrowser, open } from "./site.js";

const VITE = "vite@8.4.6";

async function freshProject() {
  const root = await mkdtemp(join(tmpdir(), "lockstep-vite-"));
  after(() => rm(root, { recursive: true, force: true }));
  // On Windows npm is a batch file, which only a shell can start.
  const npm = (cwd, words) => execSync(`npm ${words}`, { cwd, encoding: "utf8" }).trim();
  const tarball = npm("package", `pack --silent --pack-destination "${root}"`);
  await writeFile(join(root, "package.json"), '{ "private": true, "type": "module" }');
  const flags = "--prefer-offline --ignore-scripts --no-audit --no-fund";
  npm(root, `install ${flags} ./${tarball} ${VITE}`);
  await cp("package/demo", root, { recursive: true });
  await cp("../examples/digits.npz", join(root, "digits.npz"));
  return root;
}

test("the tarball, in a fresh Vite project", needsBrowser, async (t) => {
  const root = await freshProject();
  const vite = await import(pathToFileURL(join(root, "node_modules/vite/dist/node/index.js")));
  const address = { host: "127.0.0.1", port: 0 };
  const settings = { root, base: "/sub/", logLevel: "error", server: address, preview: address };

  await t.test("has the types that were promised", async () => {
    await cp("tests/package/types.ts", join(root, "types.ts"));
    const flags = "--ignoreConfig --noEmit --strict --module nodenext";
    execSync(`npm exec --no -- tsc ${flags} "${join(root, "types.ts")}"`, { stdio: "inherit" });
  });

  await t.test("runs the demo on the development server", async (t) => {
    const server = await (await vite.createServer(settings)).listen();
    t.after(() => server.close());
    const page = await open("tests/package/blank.html");
    await page.goto(server.resolvedUrls.local[0]);
    assert.equal(await read(page, DIGITS[2][0]), 2);
  });

  await t.test("runs the demo on WebGPU when it is built", async (t) => {
    const demo = await readFile(join(root, "index.html"), "utf8");
    await writeFile(join(root, "index.html"), demo.replace("files:", 'backend: "webgpu", files:'));
    await vite.build(settings);
    const server = await vite.preview(settings);
    t.after(() => server.close());
    const page = await open("tests/package/blank.html");
    await page.goto(server.resolvedUrls.local[0]);
    assert.equal(await read(page, DIGITS[5][0]), 5);
    assert.doesNotMatch(await page.locator("#device").textContent(), /CPU interpreter/);
  });
});

test("the site's demo reads each digit, however it is drawn", needsBrowser, async () => {
  const lines = (await readFile("package/demo/index.html", "utf8")).trimEnd().split("\n");
  assert.ok(lines.length < 50);
  const page = await open("dist/index.html");
  await page.getByRole("link", { name: "Draw a digit" }).click();
  await page.waitForURL(/demo/);
  for (const [digit, styles] of DIGITS.entries()) {
    for (const strokes of styles) {
      assert.equal(await read(page, strokes), digit, strokes);
    }
  }
});
