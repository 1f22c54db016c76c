// What the visitor's machine may be like.
import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { built, isHardware, launch, SITE } from "../site.js";
import { recorded, scenario, smallSite } from "./visitor.js";

const SUM = "import torch\nprint((torch.arange(3.0) * 2).sum().item())";

scenario("with no adapter the page says so, and uses the CPU", async (visit, t) => {
  const using = await launch({ webgpu: false });
  const visitor = await visit({ using }).finally(() => t.after(() => using.close()));
  assert.equal(await visitor.run(SUM), "6.0\n");
  assert.match(
    await visitor.notices.textContent(),
    /CPU interpreter.* since this browser .*WebGPU/,
  );
  await (await visitor.show("Kernels")).getByText("__global__").waitFor();

  assert.equal(await visitor.check(), "Nothing was compared");
  await visitor.pick("creation", recorded().script);
  assert.equal(await visitor.check(), "Agrees with CUDA");

  await visitor.pickDevice("WebGPU");
  assert.match(await visitor.run(SUM, "Failed"), /WebGPU/, "one that is picked never falls back");
});

scenario(
  "Auto takes no software adapter, and the visitor's own choice stays",
  async (visit) => {
    const visitor = await visit();
    assert.equal(await visitor.run(SUM), "6.0\n");
    assert.equal(await visitor.device.textContent(), "CPU interpreter");
    assert.match(await visitor.notices.textContent(), /adapter is a software one/);
    for (const [choice, device] of [
      ["WebGPU", /^WebGPU: .*software adapter$/],
      ["CPU", /^CPU interpreter$/],
    ]) {
      await visitor.pickDevice(choice);
      await visitor.device.getByText(device).waitFor();
      await visitor.reload();
      assert.equal(await visitor.run(), "6.0\n");
      assert.match(await visitor.device.textContent(), device);
      assert.equal(await visitor.notices.textContent(), "");
    }
  },
  { skip: isHardware && "the adapter is not a software one" },
);

/** Has each of the page's workers first run `patch`, from its next visit on. */
async function patchWorkers(visitor, patch) {
  await visitor.page.addInitScript((patch) => {
    const address = URL.createObjectURL;
    URL.createObjectURL = (code) => address(new Blob([`(${patch})();`, code], { type: code.type }));
  }, String(patch));
  await visitor.open();
}

scenario("Auto takes an adapter that is real hardware", async (visit) => {
  const visitor = await visit();
  await patchWorkers(visitor, () => {
    Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { value: false });
  });
  assert.equal(await visitor.run(SUM), "6.0\n");
  assert.match(await visitor.device.textContent(), /^WebGPU: /);
});

scenario("a browser is asked for no limit that it does not know", async (visit) => {
  const visitor = await visit({ device: "WebGPU" });
  // As Firefox 150 is.
  await patchWorkers(visitor, () => {
    const limits = GPUSupportedLimits.prototype;
    for (const name of Object.keys(limits).filter((name) => /In\w+Stage$/.test(name))) {
      delete limits[name];
    }
    const { requestDevice } = GPUAdapter.prototype;
    GPUAdapter.prototype.requestDevice = async function (wishes) {
      const names = Object.keys(wishes.requiredLimits);
      const unknown = names.find((name) => !(name in limits));
      if (unknown !== undefined || !names.includes("maxBufferSize")) {
        throw new Error(`Limit '${unknown}' not recognized.`);
      }
      return requestDevice.call(this, wishes);
    };
  });
  assert.equal(await visitor.run(SUM), "6.0\n");
});

scenario("over plain http the page says that WebGPU needs https", async (visit) => {
  const visitor = await visit({
    address: (url) => url.replace("127.0.0.1", "insecure.test"),
  });
  assert.equal(await visitor.run(SUM), "6.0\n");
  assert.match(await visitor.notices.textContent(), /needs a page from https or localhost/);
});

/** Has the waiting worker's device be lost when it is next given `method`. */
async function loseDeviceAt(visitor, method) {
  await visitor.page.getByText(/^WebGPU: /).waitFor();
  const patch = (method) => {
    const own = GPUDevice.prototype[method];
    GPUDevice.prototype[method] = function (...values) {
      GPUDevice.prototype[method] = own;
      this.destroy();
      return own.apply(this, values);
    };
  };
  await visitor.page.workers()[0].evaluate(patch, method);
}

scenario("after a lost device, Run works again", async (visit) => {
  const during = await visit({ device: "WebGPU" });
  await loseDeviceAt(during, "createShaderModule");
  assert.match(await during.run(SUM, "Failed"), /device was lost/);
  assert.equal(await during.run(), "6.0\n");

  const before = await visit({ device: "WebGPU" });
  await loseDeviceAt(before, "pushErrorScope");
  assert.equal(await before.run(SUM), "6.0\n");
});

scenario("after a failed download of the module, Run works again", async (visit) => {
  const files = { ...smallSite(), "lockstep.wasm.xz": "" };
  const visitor = await visit({ files, device: "WebGPU" });
  await visitor.notices.getByText("could not start: the site answered 404").waitFor();
  files["lockstep.wasm.xz"] = built("lockstep.wasm.xz").subarray(0, 99_999);
  assert.match(await visitor.run(undefined, "Failed"), /lockstep.wasm.xz is cut off or damaged/);
  delete files["lockstep.wasm.xz"];
  assert.equal(await visitor.run(), "first\n");
  assert.equal(await visitor.notices.textContent(), "");
});

scenario("opened as a file, the page says that it needs a server", async (visit) => {
  const { page } = await visit({ device: "WebGPU" });
  const notice = page.getByText("a browser does not run it from a file");
  assert.equal(await notice.count(), 0);
  await page.goto(pathToFileURL(join(SITE, "index.html")).href);
  await notice.waitFor();
});

scenario("every view fits a phone, in light and in dark", async (visit) => {
  const visitor = await visit({
    viewport: { width: 360, height: 640 },
    hasTouch: true,
    device: "WebGPU",
  });
  const { page } = visitor;
  await visitor.run(SUM);
  await visitor.check();
  for (const view of ["Output", "Kernels", "Memory", "Check", "Files"]) {
    const panel = await visitor.show(view);
    assert.ok((await panel.boundingBox()).height > 200, view);
    const edges = await page
      .locator("button:visible, select, .pane:visible, #memory-chart svg:visible")
      .evaluateAll((parts) => parts.map((part) => part.getBoundingClientRect().right));
    assert.ok(Math.max(...edges) <= 360, `${view} reaches ${Math.max(...edges)}`);
  }
  const brightness = async (colorScheme, property) => {
    await page.emulateMedia({ colorScheme });
    const color = await page.evaluate((it) => getComputedStyle(document.body)[it], property);
    return Number(color.match(/\d+/)[0]);
  };
  assert.ok(
    (await brightness("light", "backgroundColor")) - (await brightness("light", "color")) > 150,
  );
  assert.ok(
    (await brightness("dark", "color")) - (await brightness("dark", "backgroundColor")) > 150,
  );
});

scenario("the keyboard alone reaches everything", async (visit) => {
  const visitor = await visit({ device: "WebGPU" });
  await visitor.open();
  const { keyboard } = visitor.page;
  const focused = () => visitor.page.evaluate(() => document.activeElement.id);
  const press = async (...keys) => {
    const visited = [];
    for (const key of keys) {
      await keyboard.press(key);
      visited.push(await focused());
    }
    return visited;
  };
  const tabs = (count) => Array(count).fill("Tab");
  assert.deepEqual(await press(...tabs(8)), [
    "picker",
    "run",
    "stop",
    "start-check",
    "share",
    "rename",
    "new",
    "editor",
  ]);
  await visitor.write(`${SUM}\nwhile True:\n`);
  await press("Tab");
  await keyboard.insertText("pass");
  assert.match(await visitor.read(), /True:\n {4}pass$/);

  await press("Control+Enter");
  await visitor.log.getByText("6.0").waitFor();
  await press("Control+.");
  assert.equal(await visitor.ended(), "Stopped");
  const toKernels = await press("Escape", ...tabs(2), "ArrowRight");
  assert.deepEqual(toKernels, ["editor", "splitter", "output-tab", "kernels-tab"]);
  // The kernels' editors are fetched when they are first shown.
  await visitor.page.locator("#cuda .cm-content").waitFor();
  const withinKernels = await press(...tabs(3), "Escape", "Tab");
  assert.deepEqual(withinKernels, ["kernel-table", "", "wgsl", "wgsl", "cuda"]);
});

scenario("the page's policy allows no inline script and no plain http elsewhere", async (visit) => {
  const { page } = await visit({ device: "WebGPU" });
  page.removeAllListeners("console");
  const breaches = await page.evaluate(async () => {
    const breach = () => new Promise((heard) => addEventListener("securitypolicyviolation", heard));
    const inline = breach();
    document.head.append(Object.assign(document.createElement("script"), { text: "ran = true" }));
    const first = await inline;
    const fetched = breach();
    fetch(`http://insecure.test:${location.port}/`).catch(() => {});
    return [first.effectiveDirective, (await fetched).effectiveDirective, "ran" in window];
  });
  assert.deepEqual(breaches, ["script-src-elem", "connect-src", false]);
});
