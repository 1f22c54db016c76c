import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { built, unlessThorough } from "../site.js";
import { mainScenario, recorded, scenario, smallSite } from "./visitor.js";

const said = (visitor) => visitor.page.getByRole("tabpanel", { name: "Check" }).innerText();

mainScenario("Check uses the bundled recording, or else the CPU, and says which", async (visit) => {
  const visitor = await visit({ device: "WebGPU" });
  const { script } = recorded();
  await visitor.pick("creation", script);
  await visitor.focus();
  await visitor.page.keyboard.insertText("# A comment changes nothing.\n");
  assert.equal(await visitor.check(), "Agrees with CUDA");
  assert.match(
    await said(visitor),
    /reference: the recording creation.lockstep, made on cuda \(NVIDIA/,
  );

  await visitor.write("import torch\nprint(torch.arange(4.0).exp().sum())");
  assert.equal(await visitor.check(), "Agrees with the CPU interpreter");
  assert.match(await said(visitor), /creation.lockstep cannot be used: .* has changed.*live cpu/s);

  await visitor.write("print('no tensors')");
  assert.equal(await visitor.check(), "Not fully compared with the CPU interpreter");
  await visitor.write("import torch\ntorch.ones(2) @ torch.ones(3)");
  assert.equal(await visitor.check(), "The script failed");
  assert.deepEqual(await visitor.marked("problem"), ["torch.ones(2) @ torch.ones(3)"]);
});

scenario("Check uses a dropped recording, and names one that is damaged", async (visit) => {
  const visitor = await visit({ device: "WebGPU" });
  const { folder, script, recording } = recorded();
  const whole = built(folder + recording);
  await visitor.write(String(built(folder + script)));
  await visitor.drop({
    "_suite.py": built(`${folder}_suite.py`),
    "mine.lockstep": whole,
    "cut.lockstep": whole.subarray(0, 500),
  });
  assert.equal(await visitor.check(), "Agrees with CUDA");
  assert.match(await said(visitor), /cut.lockstep cannot be used: .*reference is mine.lockstep/s);
});

scenario("an edited kernel differs on its line, until it is reverted", async (visit) => {
  const visitor = await visit({ device: "WebGPU" });
  const script = "import torch\nx = torch.tensor([2.0, 3.0])\ny = x * x\nprint(y)";
  await visitor.run(script);
  const wgsl = (await visitor.show("Kernels")).getByRole("textbox", { name: "WGSL" });
  await wgsl.getByText("@compute").waitFor();
  const shader = await visitor.read(wgsl);
  assert.match(shader, /x \* x/);

  await visitor.write(shader.replace("x * x", "x + x"), wgsl);
  assert.equal(await visitor.check(), "Differs from the CPU interpreter");
  assert.match(await said(visitor), /edited: +001_mul.wgsl.*reference: 9.0.*candidate: 6.0/s);
  assert.deepEqual(await visitor.marked("problem"), ["y = x * x"]);
  await visitor.editor.getByText("mul gave 6, where the reference has 9").waitFor();

  await visitor.button("Show 001_mul").click();
  await visitor.write(shader.replace("x * x", "x * nothing"), wgsl);
  assert.equal(await visitor.check(), "A kernel does not compile");
  assert.match(
    await said(visitor),
    /could not compile the shader 001_mul.wgsl, line \d+: .*nothing/,
  );

  await visitor.write(`${script}\nprint(1)`);
  assert.equal(await visitor.check(), "Your edited kernels were not checked");
  assert.match(await said(visitor), /edited kernels are left out/);

  await visitor.run();
  await (await visitor.show("Kernels")).getByText("edited", { exact: true }).waitFor();
  await visitor.button("Revert the kernel").click();
  assert.equal(await visitor.check(), "Agrees with the CPU interpreter");
  assert.doesNotMatch(await said(visitor), /edit/);
});

scenario(
  "a fused kernel marks all of its lines, and an edit withdraws a verdict",
  async (visit) => {
    const visitor = await visit({ device: "WebGPU" });
    const lines = ["y = torch.tensor([2.0, 3.0])", "y = y * y", "y = y - 1"];
    await visitor.run(["import torch", ...lines, "print(y)"].join("\n"));
    assert.equal(await visitor.check(), "Agrees with the CPU interpreter");
    const wgsl = (await visitor.show("Kernels")).getByRole("textbox", { name: "WGSL" });
    await wgsl.getByText("@compute").waitFor();
    await visitor.write((await visitor.read(wgsl)).replace("x * x", "x + x"), wgsl);
    await visitor.show("Check");
    assert.match(await said(visitor), /Out of date/);

    assert.equal(await visitor.check(), "Differs from the CPU interpreter");
    assert.match(await said(visitor), /one kernel, which does the work of lines 3 to 4/);
    assert.deepEqual(await visitor.marked("problem"), lines.slice(1));
    await visitor.write("print(1)");
    assert.match(await said(visitor), /Out of date/);
  },
);

scenario("PyTorch's recording is a reference, and leads into a changed module", async (visit) => {
  const visitor = await visit({ device: "WebGPU" });
  const read = (name) =>
    readFileSync(new URL(`../../../tests/parity/pytorch/${name}`, import.meta.url));
  const [module, recording] = [String(read("network.py")), read("training.lockstep")];
  await visitor.write(String(read("training.py")));
  await visitor.drop({ "network.py": module, "training.lockstep": recording });
  assert.equal(await visitor.check(), "Agrees with PyTorch");

  await visitor.drop({ "network.py": module.replace("* 0.5", "* 0.501") });
  assert.equal(await visitor.check(), "Differs from PyTorch");
  assert.match(await said(visitor), /Not as in the recording: .*network.py/);
  await visitor.page.getByRole("button", { name: /^Go to line \d+ of .*network.py/ }).click();
  await visitor.editor.getByText("the reference ran another mul").waitFor();
  assert.match((await visitor.marked("problem"))[0], /0\.501/);
});

async function selfTest(visitor) {
  await visitor.show("Check");
  await visitor.button("Test this GPU").click();
  await visitor.button("Copy the report").click({ timeout: 0 });
  await visitor.button("Copied").waitFor();
  return visitor.page.evaluate(() => navigator.clipboard.readText());
}

const permissions = ["clipboard-read", "clipboard-write"];

scenario("the self-test gives a report to copy, with what went wrong", async (visit) => {
  const unrecorded = { ...recorded(), title: "mismatched", script: "casts.py" };
  const files = smallSite({ suite: [recorded(), unrecorded] });
  const report = await selfTest(await visit({ files, permissions, device: "WebGPU" }));
  assert.match(
    report,
    /^Lockstep self-test: 1 of 2 scripts agree.*\nDevice: WebGPU: .*\nBrowser: /,
  );
  assert.match(
    report,
    /\ncreation: [\d,]+ operations agree\nmismatched: could not run\n.*another script/s,
  );
});

scenario(
  "the whole suite agrees with CUDA in the self-test",
  async (visit, t) => {
    const report = await selfTest(await visit({ files: {}, permissions, device: "WebGPU" }));
    t.diagnostic(report);
    assert.match(report, /^Lockstep self-test: (\d\d) of \1 scripts agree/);
  },
  { skip: unlessThorough, timeout: 1_800_000 },
);
