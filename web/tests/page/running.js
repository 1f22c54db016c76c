import assert from "node:assert/strict";
import { scenario } from "./visitor.js";

scenario("the tour runs on WebGPU, at Ctrl+Enter", async (visit) => {
  const visitor = await visit({ files: {} });
  await visitor.focus();
  await visitor.page.keyboard.press("Control+Enter");
  assert.equal(await visitor.ended(), "Finished");
  assert.match(await visitor.log.textContent(), /^tensor\(.*\ny = /s);
  assert.match(await visitor.page.locator("#device").textContent(), /^WebGPU: /);
  assert.ok(await visitor.button("Revert").isHidden(), "the key added no line");
});

scenario("output and errors are text, and an error marks its line", async (visit) => {
  const visitor = await visit();
  const { page } = visitor;
  const script = "def f():\n    raise ValueError('<b>bad</b>')\nprint('<img src=x>')\nf()";
  const output = await visitor.run(script, "Failed");
  assert.match(output, /^<img src=x>\n.*line 2.*ValueError: <b>bad<\/b>$/s);
  assert.deepEqual(await visitor.marked("problem"), ["    raise ValueError('<b>bad</b>')"]);
  assert.equal(await page.locator(".problem-message").textContent(), "ValueError: <b>bad</b>");
  assert.equal(await page.locator("main img[src=x], main b").count(), 0);

  await visitor.run("x = 1\ny = (]\n", "Failed");
  assert.deepEqual(await visitor.marked("problem"), ["y = (]"]);
  assert.match(await page.locator(".problem-message").textContent(), /^SyntaxError/);

  await visitor.drop({ "helper.py": "def f():\n    return 1 / 0\n" });
  await visitor.run("import helper\n\n\nhelper.f()", "Failed");
  assert.deepEqual(await visitor.marked("problem"), ["helper.f()"]);

  await visitor.run("raise SystemExit(3)", "Exited with status 3");
  assert.deepEqual(await visitor.marked("problem"), []);
});

scenario("output streams, and Stop ends an endless loop", async (visit) => {
  const visitor = await visit();
  await visitor.start("print('begun')\nwhile True:\n    pass");
  await visitor.log.getByText("begun").waitFor();
  await visitor.button("Stop").click();
  assert.equal(await visitor.ended(), "Stopped");

  await visitor.start("while True:\n    print('again')");
  await visitor.log.getByText("Too much output").waitFor();
  assert.equal((await visitor.log.textContent()).match(/again/g).length, 20_000);
  // A Run in the middle of a run starts afresh.
  assert.equal(await visitor.run("print(6 * 7)"), "42\n");
});

scenario(
  "a flood keeps its end, a progress bar its last state, and sleep its time",
  async (visit) => {
    const visitor = await visit();
    const flood = await visitor.run(
      "for _ in range(300):\n    print('x' * 9999)\nprint('the end')",
    );
    assert.ok(flood.length < 1_010_000 && flood.endsWith("x\nthe end\n"));

    const bar = "for i in range(3):\n    print(f'\\r\\x1b[1m{i}/2', end='')\nprint()";
    assert.equal(await visitor.run(bar), "2/2\n");
    const nap = "import time\nt = time.time()\ntime.sleep(0.05)\nprint(time.time() - t > 0.04)";
    assert.equal(await visitor.run(nap), "True\n");
  },
);

scenario("each run ends its worker, and the module is fetched once", async (visit) => {
  const visitor = await visit();
  const closed = [];
  for (let run = 0; run < 5; run++) {
    await visitor.run();
    closed.push(...visitor.page.workers().map((it) => new Promise((end) => it.on("close", end))));
  }
  await visitor.run();
  await Promise.all(closed);
  assert.equal(visitor.requests.filter((name) => name === "lockstep.wasm.xz").length, 1);
});
