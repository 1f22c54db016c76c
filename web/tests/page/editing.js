import assert from "node:assert/strict";
import { firstLoad, gzipped } from "../first-load.js";
import { scenario } from "./visitor.js";

scenario("the first load is small, and leaves the rest until it is needed", async (visit) => {
  const { page, requests, editor } = await visit({ files: {} });
  await page.getByText(/^WebGPU: /).waitFor();
  assert.ok((await editor.textContent()).includes("import torch"));

  assert.deepEqual(new Set(requests), new Set(firstLoad()));
  const code = firstLoad().filter((name) => /\.(js|css)$/.test(name));
  assert.ok(gzipped(code) < 150_000, `${code} take ${gzipped(code)} bytes`);
});

scenario("the editor highlights Python", async (visit) => {
  const visitor = await visit();
  await visitor.write(
    `@cache\ndef f(x1): # it's\n    """if\n"1" \\""" """\n    return g(r'#\\'', 1.5e-3, x1 @ y)`,
  );
  const tokens = await visitor.editor
    .locator(".cm-line > span:not(.cm-matchingBracket)")
    .evaluateAll((spans) => spans.map((span) => `${span.className} ${span.textContent}`));
  assert.deepEqual(tokens, [
    ...["type @cache", "keyword def", "call f", "comment # it's"],
    ...['string """if', 'string "1" \\""" """'],
    ...["keyword return", "call g", "string r'#\\''", "number 1.5e-3"],
  ]);
});

scenario("the editor completes the supported names", async (visit) => {
  const visitor = await visit();
  const { page, editor } = visitor;
  const offered = async (typed, wanted) => {
    await visitor.write("import torch.nn.functional as G\nimport math\nfrom torch import nn\n");
    await page.keyboard.type(typed);
    const list = page.getByRole("listbox", { name: "Completions" });
    await list.getByText(wanted, { exact: true }).waitFor();
    return list.locator(".cm-completionLabel").allTextContents();
  };
  assert.ok((await offered("G.multi_m", "multi_margin_loss")).length < 3);
  const colour = (text) =>
    editor
      .getByText(text)
      .first()
      .evaluate((it) => getComputedStyle(it).color);
  assert.notEqual(await colour(/^import$/), await colour(/math/));
  assert.ok(!(await offered("nn.", "AvgPool1d")).includes("abs"), "that is torch's");
  await offered("torch.opt", "optim");
  await offered("f(x).index_ad", "index_add_");
  // CodeMirror takes no key for a list that has only just opened.
  await page.waitForTimeout(100);
  await page.keyboard.press("Enter");
  assert.match(await visitor.read(), /\nf\(x\)\.index_add$/);
});

scenario(
  "a draft survives a reload and another example, and Revert can be undone",
  async (visit) => {
    const visitor = await visit();
    assert.ok(await visitor.button("Revert").isHidden(), "its line endings are no edit");
    await visitor.write("mine = 1");
    await visitor.pick("Your own script", "script.py");
    await visitor.write("blank = 2");
    await visitor.open();
    assert.equal(await visitor.read(), "blank = 2");

    await visitor.pick("Reader", "reader.py");
    await visitor.pick("First (edited)", "first.py");
    assert.equal(await visitor.read(), "mine = 1");
    await visitor.button("Revert").click();
    await visitor.editor.getByText("'first'").waitFor();
    await visitor.page.keyboard.press("ControlOrMeta+z");
    assert.equal(await visitor.read(), "mine = 1");
  },
);

scenario("the visitor hears when a draft cannot be kept", async (visit) => {
  const visitor = await visit();
  await visitor.write("older = 1");
  await visitor.page.evaluate(() => {
    for (let size = 1 << 23; size >= 1; size >>= 1) {
      try {
        localStorage.setItem(`filler ${size}`, "x".repeat(size));
      } catch {}
    }
  });
  assert.equal(await visitor.run("print('still runs')"), "still runs\n");
  assert.match(await visitor.notices.textContent(), /will not survive a reload/);
  await visitor.pick("Reader", "reader.py");
  await visitor.pick("First (edited)", "first.py");
  assert.equal(await visitor.read(), "print('still runs')");
});
