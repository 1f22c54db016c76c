// A site that is published again, on a server that caches, and one that cannot be reached.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { built, sha256, WEB } from "../site.js";
import { mainScenario, scenario, smallSite } from "./visitor.js";

/** What `lockstep site` writes for a script, a module and two files, each of which has `mark`. */
function publication(mark) {
  const own = {
    "main.py": `import net\nprint("${mark}", net.MARK, open("data.txt").read())`,
    "net.py": `MARK = "${mark}"`,
    "data.txt": mark,
    "more.txt": mark,
  };
  const entries = Object.entries(own);
  const entry = {
    title: "main.py",
    folder: "files/",
    script: "main.py",
    files: entries.slice(1).map(([path, text]) => ({ path, bytes: text.length })),
    recording: null,
    hashes: Object.fromEntries(entries.map(([path, text]) => [path, sha256(text)])),
  };
  const files = Object.fromEntries(entries.map(([path, text]) => [`files/${path}`, text]));
  return { ...files, "site.json": JSON.stringify({ scripts: [entry] }) };
}

mainScenario("a visitor never gets the files of two publications", async (visit) => {
  const files = publication("old");
  const visitor = await visit({ files, caches: true });
  assert.equal(await visitor.run(), "old old old\n");
  Object.assign(files, publication("new"));
  assert.equal(await visitor.run(), "old old old\n", "an open page keeps to its own");
  await visitor.open();
  assert.equal(await visitor.run(), "new new new\n");

  Object.assign(files, publication("3rd"));
  const reader = "print(open('more.txt').read())";
  assert.match(await visitor.run(reader, "Failed"), /more.txt is not the one .*; reload it/);
  await visitor.reload();
  assert.equal(await visitor.run(), "3rd\n");
});

scenario("a file that has no hash is asked for at each run", async (visit) => {
  const files = smallSite();
  const visitor = await visit({ files, caches: true });
  await visitor.pick("Reader", "reader.py");
  assert.equal(await visitor.run(), "hello\n");
  files["own/a #1.txt"] = "again";
  assert.equal(await visitor.run(), "again\n");
  visitor.server.stop();
  assert.equal(await visitor.run(), "again\n");
});

scenario("a page that was cached runs with no other build's worker", async (visit) => {
  const files = smallSite();
  const visitor = await visit({ files, caches: true });
  assert.equal(await visitor.run(), "first\n");
  files["worker.js"] = `${built("worker.js")}\n// A later one.`;
  await visitor.open();
  await visitor.notices.getByText(/worker.js is not the one .*; reload it/).waitFor();
  for (const name of ["main.js", "style.css"]) {
    const address = `"${name}?v=${sha256(built(name)).slice(0, 16)}"`;
    assert.ok(String(built("index.html")).includes(address), "a reload gets the later build's");
  }
});

mainScenario("with no network, every Run works that needs nothing new", async (visit) => {
  const visitor = await visit({ files: publication("kept") });
  const vocabulary = readFileSync(join(WEB, "../tests/cases/packages/wordpiece.json"));
  await visitor.drop({ "wordpiece.json": vocabulary });
  const script = `import net, tokenizers, torch
tokenizers.Tokenizer.from_file("wordpiece.json")
print(net.MARK, open("data.txt").read(), torch.ones(3).sum().item())`;
  assert.equal(await visitor.run(script), "kept kept 3.0\n");
  visitor.server.stop();
  for (let run = 0; run < 3; run++) {
    assert.equal(await visitor.run(), "kept kept 3.0\n");
  }
  const absent = await visitor.run("open('more.txt').read()", "Failed");
  assert.match(absent, /OSError: .*the site could not be reached for more.txt/);
  await visitor.pick("Your own script", "script.py");
  await visitor.pick("main.py (edited)", "main.py");
  assert.equal(await visitor.run("print(1)"), "1\n");
});

scenario("after one Run, the editors and all of torch need no network", async (visit) => {
  const visitor = await visit();
  const fetched = ["assistance-", "code-", "stdlib.json", "torch.json"].map((name) =>
    visitor.page.waitForEvent("requestfinished", (request) => request.url().includes(name)),
  );
  await Promise.all([visitor.run(), ...fetched]);
  // Each of those imports more, and this waits for all of it.
  const chunks = visitor.requests.filter((name) => /^(assistance|code)-/.test(name));
  await visitor.page.evaluate((all) => Promise.all(all.map((name) => import(`./${name}`))), chunks);
  visitor.server.stop();
  await visitor.run("import json, torch.utils.data\nprint(torch.arange(2.0) * 2)");
  await (await visitor.show("Kernels")).getByText("__global__").waitFor();
});

/** A model whose one node is `y = Relu(x)`, for two floats. */
const RELU =
  "080a3a270a0c0a0178120179220452656c751201675a0f0a0178120a0a08080112040a02080262030a017942021015";

mainScenario("the ONNX reader is not in the module, and comes with its package", async (visit) => {
  const files = smallSite();
  const visitor = await visit({ files });
  const script = `import onnxruntime
session = onnxruntime.InferenceSession(bytes.fromhex("${RELU}"))
print(session.run(None, {"x": [-1, 2]})[0])`;
  assert.equal(await visitor.run(script), "[0. 2.]\n");
  const [module, bundle] = ["lockstep_bg.wasm", "python/onnxruntime.json"].map((name) =>
    readFileSync(join(WEB, "generated", name)),
  );
  const part = Buffer.from(JSON.parse(bundle)[".wasm"], "base64");
  assert.ok(part.includes("GroupQueryAttention") && !module.includes("GroupQueryAttention"));
});

scenario("a package is fetched when a script first imports it, and only then", async (visit) => {
  const visitor = await visit({ files: {} });
  const bundles = () => visitor.requests.filter((name) => name.startsWith("python/")).sort();
  await visitor.page.evaluate(() => Object.defineProperty(navigator, "onLine", { value: false }));
  await visitor.run();
  assert.deepEqual(bundles(), [], "the first load has all that the tour needs");

  const script = "import numpy\nprint(numpy.arange(3).sum())";
  assert.equal(await visitor.run(script), "3\n");
  assert.equal(await visitor.run(script), "3\n");
  assert.equal(bundles().filter((name) => name === "python/numpy.json").length, 1);
  assert.ok(!bundles().includes("python/matplotlib.json"));
  visitor.server.stop();
  assert.equal(await visitor.run(script), "3\n");
  const guarded = "try: import matplotlib\nexcept ImportError: pass";
  assert.match(
    await visitor.run(guarded, "Failed"),
    /OSError: cannot load matplotlib: the site could not be reached for python\/matplotlib.json/,
  );
});
