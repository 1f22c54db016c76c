// The npm package's behaviour, as released, with no bundler. Each function runs in the page.
import assert from "node:assert/strict";
import { test } from "node:test";
import { isHardware, launch, needsBrowser, open, serve, WEB } from "./site.js";

const SCRIPT = `\
import numpy as np
import torch
from helper import check

log = []
table = torch.arange(6.0).view(3, 2)
model = torch.nn.Flatten(0)
print("loaded", __name__, open("data/note.txt").read())

def describe(*values):
    return [f"{x.dtype} {x.tolist()}" if torch.is_tensor(x) else repr(x) for x in values]

def results():
    made = {"t": table.T, "half": table[0].half() + 0.5, "mask": table[1] > 2, "at": table.argmax()}
    return made, np.arange(2.0), [None, True, 3, 2**60, float("nan"), "é"]

def rows(indices):
    return table[indices + torch.zeros(1, dtype=torch.int32)]

def note(x):
    log.append(check(x.sum().item()))
    return log

def forever():
    while True:
        pass

def unsendable():
    return {1, 2}

if __name__ == "__main__":
    raise SystemExit(1)
`;
const HELPER = "def check(x):\n    assert x >= 0, 'negative'\n    return x";

async function withPackage(options) {
  const page = await open("tests/package/blank.html", options);
  await page.evaluate(async () => {
    window.lockstep = await import("lockstep-tensor");
    window.failure = (promise) =>
      promise.then(
        () => "no failure",
        (error) => `${error.name} ${error.file}:${error.line} ${error.message.split("\n").at(-1)}`,
      );
  });
  return page;
}

test("the package", needsBrowser, async (t) => {
  const page = await withPackage();

  await t.test("loads a script with its files, and names its device", async () => {
    const loaded = await page.evaluate(
      async ([text, helper]) => {
        let printed = "";
        const note = new TextEncoder().encode("a note").subarray(2);
        const files = { "helper.py": new Blob([helper]), "data/note.txt": note };
        const print = (more) => (printed += more);
        window.script = await lockstep.load(text, { files, print, backend: "webgpu" });
        return [Object.keys(lockstep), Object.keys(script), printed, script.backend, script.device];
      },
      [SCRIPT, HELPER],
    );
    assert.match(loaded.pop(), isHardware ? /./ : /software adapter/);
    const members = ["backend", "device", "call", "dispose"];
    assert.deepEqual(loaded, [["ScriptError", "load"], members, "loaded script note\n", "webgpu"]);
  });

  await t.test("takes WebGPU by default only on real hardware", async () => {
    const [backend, device] = await page.evaluate(async () => {
      const { backend, device, dispose } = await lockstep.load("");
      dispose();
      return [backend, device];
    });
    assert.equal(backend, isHardware ? "webgpu" : "cpu");
    assert.match(device, isHardware ? /./ : /^the CPU interpreter, since .* is a software one/);
  });

  await t.test("gives Python each kind of argument", async () => {
    const seen = await page.evaluate(() => {
      const types = [Uint8Array, Uint8ClampedArray, Int8Array, Int16Array, Int32Array];
      const arrays = [...types, Float64Array].map((type) => type.of(9, 1).subarray(1));
      const matrix = { data: Float32Array.of(1, 2), shape: [2, 1] };
      const plain = [2, 2.5, 2n ** 60n, true, null, undefined, "é", { data: [1] }];
      return script.call("describe", ...arrays, BigInt64Array.of(-1n), matrix, plain);
    });
    assert.deepEqual(seen, [
      ...["uint8", "uint8", "int8", "int16", "int32"].map((type) => `torch.${type} [1]`),
      "torch.float64 [1.0]",
      "torch.int64 [-1]",
      "torch.float32 [[1.0], [2.0]]",
      "[2, 2.5, 1152921504606846976, True, None, None, 'é', {'data': [1]}]",
    ]);
  });

  await t.test("gives back each kind of result, and calls a model", async () => {
    const tensor = (data, ...shape) => ({ data, shape });
    assert.deepEqual(await page.evaluate(() => script.call("results")), [
      {
        t: tensor(Float32Array.of(0, 2, 4, 1, 3, 5), 2, 3),
        half: tensor(Float32Array.of(0.5, 1.5), 2),
        mask: tensor(Uint8Array.of(0, 1), 2),
        at: tensor(BigInt64Array.of(5n)),
      },
      tensor(Float64Array.of(0, 1), 2),
      [null, true, 3, 2n ** 60n, Number.NaN, "é"],
    ]);
    const flat = page.evaluate(() =>
      script.call("model", { data: Int8Array.of(7), shape: [1, 1] }),
    );
    assert.deepEqual(await flat, tensor(Int8Array.of(7), 1));
  });

  await t.test("queues calls, each with its arguments as they were", async () => {
    const answers = await page.evaluate(() => {
      const shared = new Float32Array(1);
      const calls = [1, -1, 3].map((value) => script.call("note", shared.fill(value)));
      return Promise.all([calls[0], failure(calls[1]), calls[2]]);
    });
    assert.deepEqual(answers, [[1], "ScriptError helper.py:2 AssertionError: negative", [1, 3]]);
  });

  await t.test("names the cause of each failure", async () => {
    const failures = await page.evaluate(() => {
      const [round, { load }] = [[], lockstep];
      round.push(round);
      const attempts = [
        script.call("rows", Int32Array.of(3)),
        script.call("absent"),
        script.call("unsendable"),
        script.call("rows", { data: new Int32Array(3), shape: [2, 2] }),
        script.call("rows", new Uint32Array(1)),
        script.call("rows", new Date()),
        script.call("rows", round),
        load("model.py"),
        load("", { backend: "cuda" }),
        load("", { files: { "a.pt": new URL("absent.pt", location) } }),
        load("x = 1\ny = (", { backend: "cpu" }),
      ];
      return Promise.all(attempts.map(failure));
    });
    const wanted = [
      /^ScriptError script.py:18 IndexError: .*3/,
      /^ScriptError .* NameError: the script does not define 'absent'/,
      /^ScriptError .* TypeError: .*set/,
      /^RangeError .* 3 elements do not make a tensor of shape \[2, 2\]/,
      /^TypeError .* not Uint32Array/,
      /^TypeError .* Date/,
      /^RangeError .* nested too deeply/,
      /^TypeError .* as a URL/,
      /^TypeError .* not cuda/,
      /^Error .* cannot fetch a.pt from .*absent.pt: .*404/,
      /^ScriptError script.py:2 SyntaxError/,
    ];
    for (const [index, pattern] of wanted.entries()) {
      assert.match(failures[index], pattern);
    }
  });

  await t.test("ends an endless call or load, and leaves no worker", async () => {
    const failures = await page.evaluate(async () => {
      const stop = new AbortController();
      const options = { backend: "cpu", signal: stop.signal, print: () => stop.abort() };
      const calls = [script.call("forever"), script.call("results")].map(failure);
      const aborted = await failure(lockstep.load("print()\nwhile True: pass", options));
      script.dispose();
      script.dispose();
      return Promise.all([aborted, ...calls, failure(script.call("results"))]);
    });
    assert.match(failures.shift(), /^AbortError/);
    assert.equal(failures.filter((failure) => failure.endsWith("disposed of")).length, 3);
    await Promise.all(page.workers().map((worker) => worker.waitForEvent("close")));
  });
});

test("without WebGPU the package uses the CPU, unless told not to", needsBrowser, async () => {
  const page = await withPackage({ webgpu: false });
  const [refusal, backend, device, result] = await page.evaluate(async () => {
    const script = await lockstep.load("def twice(x): return (2 * x).tolist()");
    const refusal = await failure(lockstep.load("", { backend: "webgpu" }));
    return [refusal, script.backend, script.device, await script.call("twice", Int8Array.of(4))];
  });
  assert.match(refusal, /^Error .*WebGPU/);
  assert.match(device, /^the CPU interpreter, since .*WebGPU/);
  assert.deepEqual([backend, result], ["cpu", [8]]);
});

test(
  "the package gets a file that has changed on a server that caches",
  needsBrowser,
  async (t) => {
    const files = {};
    const [{ url }, browser] = await Promise.all([serve(WEB, files, { caches: true }), launch()]);
    t.after(() => browser.close());
    const page = await browser.newPage();
    await page.goto(`${url}tests/package/blank.html`);
    const read = async (url) => {
      const { load } = await import("lockstep-tensor");
      const files = { "data.txt": new URL("data.txt", url) };
      return (await load("def read(): return open('data.txt').read()", { files })).call("read");
    };
    for (const text of ["old", "new"]) {
      files["data.txt"] = text;
      assert.equal(await page.evaluate(read, url), text);
    }
  },
);
