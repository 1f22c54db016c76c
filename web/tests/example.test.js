import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { needsBrowser, open } from "./site.js";

const numbers = (lines) => lines.slice(1).map((line) => Number(line.split(" ").at(-1)));

test("the Rust example learns the same natively and in Chromium", needsBrowser, async () => {
  // With the whole workspace's features, as the tests were built, so that nothing is built again.
  const cargo = "build --workspace --exclude xtask --example classify --message-format json";
  const messages = execFileSync("cargo", cargo.split(" "), { cwd: "..", maxBuffer: 1 << 28 });
  const lines = String(messages).trim().split("\n");
  const { executable } = lines.map((line) => JSON.parse(line)).find((it) => it.executable);
  const native = execFileSync(executable, { encoding: "utf8" }).trim().split("\n");

  const page = await open("tests/example.html");
  const browser = [];
  await new Promise((finished, failed) => {
    page.on("pageerror", failed);
    page.on("console", (message) => {
      if (message.type() === "error") {
        failed(new Error(message.text()));
      } else if (message.type() === "log") {
        browser.push(message.text());
        if (message.text().startsWith("accuracy")) {
          finished();
        }
      }
    });
    page.getByRole("button").click().catch(failed);
  });

  assert.match(browser[0], /webgpu/);
  assert.equal(browser.length, native.length);
  const [wanted, got] = [numbers(native), numbers(browser)];
  for (const [line, want] of wanted.entries()) {
    assert.ok(Math.abs(got[line] - want) <= 1e-3, `${browser[line + 1]} for ${native[line + 1]}`);
  }
  assert.ok(got.at(-2) < got[0] / 5, "the loss falls");
  assert.ok(got.at(-1) >= 0.95, browser.at(-1));
});
