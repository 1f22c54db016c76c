// huggingface_hub and tokenizers in the playground, against a hub of the test's own.
import assert from "node:assert/strict";
import { createReadStream, existsSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { homedir } from "node:os";
import { join } from "node:path";
import { built, unlessThorough, WEB } from "../site.js";
import { scenario } from "./visitor.js";

const project = (path) => readFileSync(join(WEB, "..", path));

/** One tensor, which counts from zero, and is longer than the parts that a file is read in. */
function weights(count = 1_500_000) {
  const w = { dtype: "F32", shape: [count], data_offsets: [0, 4 * count] };
  const header = Buffer.from(JSON.stringify({ w }));
  const length = BigUint64Array.of(BigInt(header.length));
  const elements = Float32Array.from({ length: count }, (_, index) => index);
  return Buffer.concat([Buffer.from(length.buffer), header, Buffer.from(elements.buffer)]);
}

async function listen(t, answer) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.setHeader("access-control-allow-origin", "*");
    answer(request.url, response);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  t.after(() => server.close().closeAllConnections());
  return { endpoint: `http://127.0.0.1:${server.address().port}`, requests };
}

/** While `hold` is set, half of the weights come and the rest never do. */
async function startHub(t) {
  const body = weights();
  const hub = await listen(t, (url, response) => {
    const name = url.replace("/owner/model/resolve/main/", "");
    if (name === "model.safetensors") {
      response.writeHead(302, { location: "/store/weights" }).end();
    } else if (name === "/store/weights") {
      response.writeHead(200, { "content-length": body.length });
      hub.hold ? response.write(body.subarray(0, body.length / 2)) : response.end(body);
    } else if (name === "cut") {
      response.writeHead(200, { "content-length": 1000 });
      response.write(Buffer.alloc(400), () => response.destroy());
    } else {
      response.writeHead(404).end();
    }
  });
  hub.opening = `import os
os.environ["HF_ENDPOINT"] = "${hub.endpoint}"
from huggingface_hub import hf_hub_download as get
`;
  hub.loader = `${hub.opening}from safetensors.torch import load_file
print(load_file(get("owner/model", "model.safetensors"))["w"][[1, 1100000, -1]].long().tolist())`;
  return hub;
}

const LOADED = /\[1, 1100000, 1499999\]\n$/;

scenario("a download shows its size and a bar, and is cached only when whole", async (visit, t) => {
  const [visitor, hub] = await Promise.all([visit(), startHub(t)]);
  const bar = visitor.log.getByRole("progressbar", { name: "owner/model/model.safetensors" });
  hub.hold = true;
  await visitor.start(hub.loader);
  await visitor.log.getByText(/ of 6(\.0+)? MB$/).waitFor();
  assert.ok(await bar.evaluate(({ position }) => position >= 0 && position <= 0.5));
  await visitor.button("Stop").click();
  await visitor.ended();

  hub.hold = false;
  assert.match(await visitor.run(), LOADED);
  assert.equal(await bar.evaluate(({ position }) => position), 1);
  assert.equal(hub.requests.splice(0).length, 4);

  await visitor.open();
  assert.match(await visitor.run(hub.loader), LOADED);
  assert.equal(await bar.count(), 0);
  assert.equal(await visitor.check(), "Agrees with the CPU interpreter");
  assert.deepEqual(hub.requests, []);

  const output = await visitor.run(`${hub.opening}
for name, offline in [("cut", False), ("cut", True), ("absent", False), ("../x", False)]:
    try:
        get("owner/model", name, local_files_only=offline)
    except Exception as error:
        print(type(error).__name__, str(error).rpartition(": ")[2])`);
  assert.match(
    output,
    /OSError .+\nLocalEntryNotFoundError .+\nRemoteEntryNotFoundError .+404.\nHFValidationError /,
  );
  assert.equal(hub.requests.length, 2);
  assert.ok(!visitor.requests.includes("tokenizer.wasm"));
});

scenario("a script goes on if the cache is full or absent", async (visit, t) => {
  const [visitor, hub] = await Promise.all([visit(), startHub(t)]);
  const devtools = await visitor.page.context().newCDPSession(visitor.page);
  const { origin } = new URL(visitor.url);
  await devtools.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 1000 });
  const whenFull = await visitor.run(hub.loader);
  assert.match(whenFull, /could not be cached.*quota/i);
  assert.match(whenFull, LOADED);

  await visitor.open(visitor.url.replace("127.0.0.1", "insecure.test"));
  const whenAbsent = await visitor.run(hub.loader);
  assert.match(whenAbsent, /could not be cached.*not under https/);
  assert.match(whenAbsent, LOADED);
});

scenario("the tokenizers' own module gives what the real library does", async (visit) => {
  const visitor = await visit();
  const read = (name) => project(`tests/cases/packages/${name}`);
  await visitor.drop({ "wordpiece.json": read("wordpiece.json"), "bpe.json": read("bpe.json") });
  assert.equal(await visitor.run(String(read("text.py"))), String(read("text.out")));
  assert.equal(visitor.requests.filter((name) => name === "tokenizer.wasm").length, 1);
});

/** Where the command line would have put the file of a hub's address. */
function cached(address) {
  const { HF_HOME = join(homedir(), ".cache/huggingface"), HF_HUB_CACHE } = process.env;
  const [, owner, model, name] = address.match(/([^/]+)\/([^/]+)\/resolve\/main\/(.+)/);
  const folder = join(HF_HUB_CACHE ?? join(HF_HOME, "hub"), `models--${owner}--${model}`);
  const reference = join(folder, "refs/main");
  const commit = existsSync(reference) ? readFileSync(reference, "utf8") : "main";
  return join(folder, "snapshots", commit, name);
}

for (const script of ["minilm.py", "distilgpt2.py"]) {
  const [, model] = String(project(`examples/${script}`)).match(/^MODEL = "(.+)"/m);
  const skip =
    unlessThorough ||
    (!existsSync(cached(`${model}/resolve/main/model.safetensors`)) && `${model} is not cached`);
  const body = async (visit, t) => {
    const { endpoint } = await listen(t, (url, response) => {
      response.writeHead(200, { "content-length": statSync(cached(url)).size });
      createReadStream(cached(url)).pipe(response);
    });
    const visitor = await visit({ files: {} });
    visitor.page.setDefaultTimeout(0);
    // The browser can reach no other machine, so the command line's cache stands in for the hub.
    await visitor.page.context().route("https://huggingface.co/**", (route) => {
      const location = endpoint + new URL(route.request().url()).pathname;
      route.fulfill({ status: 302, headers: { location, "access-control-allow-origin": "*" } });
    });
    const entry = JSON.parse(built("site.json")).scripts.find((it) => it.script === script);
    await visitor.pick(entry.title, script);

    const wanted = String(project(`examples/${script.replace(".py", ".out")}`));
    const output = await visitor.run();
    const printed = output.slice(output.indexOf(wanted.slice(0, 20)));
    const number = /-?\d\.\d+/g;
    assert.equal(printed.replace(number, "#"), wanted.replace(number, "#"));
    for (const [position, want] of (wanted.match(number) ?? []).entries()) {
      assert.ok(Math.abs(printed.match(number)[position] - want) <= 2e-5, printed);
    }
    if (entry.recording) {
      assert.equal(await visitor.check(), "Agrees with CUDA");
    }
  };
  scenario(`${script} prints what PyTorch did`, body, { skip, timeout: 900_000 });
}
