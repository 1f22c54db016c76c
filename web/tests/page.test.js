import assert from "node:assert/strict";
import { test } from "node:test";
import { needsBrowser, open } from "./site.js";

async function run(page, script, verdict = /Finished|Failed/) {
  if (script !== undefined) {
    await page.getByLabel("Script").fill(script);
  }
  await page.getByRole("button", { name: "Run" }).click();
  await page.getByRole("status").filter({ hasText: verdict }).waitFor();
  return page.getByRole("log").textContent();
}

test("the page", needsBrowser, async (t) => {
  const page = await open("dist/index.html");

  await t.test("trains its sample on WebGPU", async () => {
    assert.match(await run(page), /^step +0 .*\naccuracy (0\.9\d|1\.00)\n$/s);
    assert.match(await page.locator("#device").textContent(), /^WebGPU: .*software/);
  });

  await t.test("shows output and errors as text", async () => {
    const output = await run(page, "print('<img src=x>')\nraise ValueError('<b>bad</b>')");
    assert.match(output, /^<img src=x>\n.*line 2.*ValueError: <b>bad<\/b>\n$/s);
    assert.equal(await page.locator("#output img, #output b").count(), 0);
    assert.match(await page.getByRole("status").textContent(), /^Failed/);
  });

  await t.test("stops an endless print, and runs again", async () => {
    await run(page, "while True:\n    print('again')", /Running/);
    await page.getByText("The rest of the output is not shown").waitFor();
    await page.getByRole("button", { name: "Stop" }).click();
    assert.match(await page.getByRole("status").textContent(), /^Stopped/);
    assert.equal(await run(page, "print(6 * 7)"), "42\n");
  });
});

test("without WebGPU the page says why, and uses the CPU", needsBrowser, async () => {
  const page = await open("dist/index.html", { webgpu: false });
  assert.equal(await run(page, "import torch\nprint(torch.ones(3).sum().item())"), "3.0\n");
  assert.match(await page.locator("#device").textContent(), /CPU interpreter, since .*WebGPU/);
});
