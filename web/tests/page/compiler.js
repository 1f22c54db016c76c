import assert from "node:assert/strict";
import { scenario } from "./visitor.js";

const SCRIPT = `import torch
x = torch.ones(1024, 256)
table = torch.tensor([[1.0, 2.0], [3.0, 4.0]])
print(table.index_select(0, torch.tensor([1, 0, 1])).tolist())
for step in range(10):
    y = (x * step).abs()
    torch.cuda.synchronize()`;

scenario("kernels are in both languages, linked both ways to their lines", async (visit) => {
  const visitor = await visit({ device: "WebGPU" });
  const { page } = visitor;
  await visitor.run(SCRIPT);
  const view = await visitor.show("Kernels");
  const code = (name) => view.getByRole("textbox", { name });
  const selected = view.getByRole("row", { selected: true });
  const cells = () => selected.getByRole("gridcell").allTextContents();

  await code("WGSL").getByText("index_select", { exact: true }).waitFor();
  assert.match(await visitor.read(code("WGSL")), /@compute/);
  // It is CUDA's own kernel, with int64, and not WebGPU's in another syntax.
  assert.match(
    await visitor.read(code("CUDA C")),
    /__global__.*const long long\* __restrict__ index/s,
  );
  assert.deepEqual((await cells()).slice(0, 4), ["001_index_select", "4", "[3, 2]", "1"]);
  assert.deepEqual(await visitor.marked("linked"), [SCRIPT.split("\n")[3]]);

  // The links follow the lines as they move.
  await visitor.editor.press("ControlOrMeta+Home");
  await page.keyboard.insertText("# one\n# two\n");
  await visitor.editor.getByText("abs").click();
  await selected.filter({ hasText: "002_mul_abs" }).waitFor();
  const [, lines, , launches, each] = await cells();
  assert.deepEqual([lines, launches], ["6", "10"]);
  const canTime = await page.evaluate(async () =>
    (await navigator.gpu.requestAdapter()).features.has("timestamp-query"),
  );
  assert.match(each, canTime ? /^([\d.]+ [µm]?s|≈ 0)$/ : /^–$/);
  assert.deepEqual(await visitor.marked("linked"), ["    y = (x * step).abs()"]);
  await view.getByRole("grid").press("ArrowUp");
  assert.deepEqual(await visitor.marked("linked"), [SCRIPT.split("\n")[3]]);

  const memory = await visitor.show("Memory");
  assert.deepEqual(await visitor.marked("linked"), []);
  await memory.getByRole("img", { name: "The pool's memory" }).waitFor();
  const [used, , allocations, reused] = await memory.getByRole("definition").allTextContents();
  assert.equal(used, "1.05 MB", "one y at a time, as x is never stored");
  assert.ok(Number(reused) >= 8 && Number(allocations) < 10, `${reused}, ${allocations}`);

  await page.locator(".has-kernel").last().click();
  await selected.filter({ hasText: "002_mul_abs" }).waitFor();
});

scenario("a run that is stopped still shows its kernels and its memory", async (visit) => {
  const visitor = await visit({ device: "WebGPU" });
  await visitor.start(
    "import torch\nx = torch.zeros(4)\nwhile True:\n    x = x + 1\n    x.tolist()",
  );
  const memory = await visitor.show("Memory");
  // A tick from 500 on, which is more runs than the chart has points.
  await memory
    .getByText(/^([5-9]00|[\d,]{5,})$/)
    .first()
    .waitFor();
  await visitor.button("Stop").click();
  const steps = (await memory.locator(".used .edge").getAttribute("d")).match(/H/g);
  assert.ok(steps.length >= 200 && steps.length <= 400, `${steps.length} points`);
  await (await visitor.show("Kernels")).getByRole("gridcell", { name: /_add$/ }).first().waitFor();
});
