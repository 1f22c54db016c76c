import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { launch, unlessThorough } from "../site.js";
import { scenario } from "./visitor.js";

/** Each run holds 4 MB on the host and 8 MB on the GPU, so a hundred that leaked would show. */
const SCRIPT = `import torch
x = torch.randn(1000, 1000)
print((x @ x[0]).shape, (x * 2).isfinite().all().item())`;
const SLACK_BYTES = 50e6;

/** What all of the browser's processes hold, the GPU's included, once the page has collected. */
async function residentBytes(browser, page) {
  await page.requestGC();
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const pages = ({ id }) => Number(readFileSync(`/proc/${id}/statm`, "utf8").split(" ")[1]);
  return 4096 * processInfo.map(pages).reduce((sum, count) => sum + count);
}

const skip = unlessThorough || (process.platform !== "linux" && "it reads /proc");

scenario(
  "memory is flat over 200 runs in one tab",
  async (visit, t) => {
    const browser = await launch();
    t.after(() => browser.close());
    const visitor = await visit({ using: browser, device: "WebGPU" });
    await visitor.write(SCRIPT);
    const held = [];
    for (let run = 1; run <= 200; run++) {
      assert.equal(await visitor.run(), "torch.Size([1000]) True\n");
      if (run % 100 === 0) {
        held.push(await residentBytes(browser, visitor.page));
      }
    }
    t.diagnostic(`${held.join(" bytes, then ")}`);
    assert.ok(held[1] < held[0] + SLACK_BYTES);
  },
  { skip, timeout: 900_000 },
);
