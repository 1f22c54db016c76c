import assert from "node:assert/strict";
import { mainScenario, scenario } from "./visitor.js";

const EVERY_MARK = `import matplotlib.pyplot as plt
figure, (left, right) = plt.subplots(1, 2, figsize=(6, 3))
left.plot([0, 1, 2, 3, 4], [0, 1, float("nan"), 1, 0], "--", color="#ff0000", label="<b>loss</b>")
left.scatter([1, 2, 3], [0.2, 0.4, 0.6], color="#00ff00")
left.bar([2], [0.1], color="#0000ff")
left.legend()
right.imshow([[[1.0, 0.0, 1.0], [0.0, 1.0, 1.0]], [[1.0, 1.0, 0.0], [0.0, 0.0, 0.0]]])
right.set_title("pixels")
plt.savefig("a.png", dpi=50)
plt.savefig("a.svg")
plt.show()`;

/** The colours of a PNG file at some points, each given as shares of its width and height. */
function sample(page, file, points) {
  const read = async ([bytes, points]) => {
    const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
    const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
    pen.drawImage(image, 0, 0);
    const at = ([x, y]) => pen.getImageData(x * image.width, y * image.height, 1, 1).data.join();
    return { size: [image.width, image.height], colours: points.map(at) };
  };
  return page.evaluate(read, [[...file], points]);
}

scenario("a figure has every kind of mark, and is saved as PNG and SVG", async (visit) => {
  const visitor = await visit();
  await visitor.run(EVERY_MARK);
  const figure = visitor.log.getByRole("img", { name: "Figure: pixels" });
  await figure.getByText("<b>loss</b>").waitFor();
  assert.equal(await figure.count(), 1);
  const line = figure.locator("path[stroke='rgba(255,0,0,1)']").first();
  assert.match(await line.getAttribute("d"), /^(M[\d.,]+L[\d.,]+){2}$/, "NaN breaks the line");
  assert.notEqual(await line.getAttribute("stroke-dasharray"), "none");
  assert.equal(await figure.locator("path[fill='rgba(0,255,0,1)']").count(), 3);
  assert.equal(await figure.locator("polygon[fill='rgba(0,0,255,1)']").count(), 1);

  assert.match(String(await visitor.download("a.svg")), /^<svg xmlns.*&lt;b&gt;loss/);
  const places = [
    [0.68, 0.3],
    [0.88, 0.3],
    [0.68, 0.7],
    [0.005, 0.005],
  ];
  assert.deepEqual(await sample(visitor.page, await visitor.download("a.png"), places), {
    size: [300, 150],
    colours: ["255,0,255,255", "0,255,255,255", "255,255,0,255", "255,255,255,255"],
  });
});

scenario("a great many markers are one image", async (visit) => {
  const visitor = await visit();
  await visitor.run(`import matplotlib.pyplot as plt
plt.scatter([0.2] * 2000, [0.8] * 2000, s=4000, color="#00ff00")
plt.xlim(0, 1), plt.ylim(0, 1)
plt.savefig("a.png")`);
  await visitor.log.locator("image").waitFor();
  assert.ok((await visitor.log.locator("path").count()) < 100);
  const { colours } = await sample(visitor.page, await visitor.download("a.png"), [
    [0.25, 0.22],
    [0.25, 0.7],
  ]);
  assert.deepEqual(colours, ["0,255,0,255", "255,255,255,255"]);
});

scenario("a figure and an image update in place while the script runs", async (visit) => {
  const visitor = await visit();
  await visitor.start(`import itertools, torch, torchvision
import matplotlib.pyplot as plt
plt.plot([0, 1])
plt.show()
print("between")
for step in itertools.count():
    plt.clf()
    plt.plot([0, step])
    plt.title(f"step {step}")
    plt.pause(0.01)
    torchvision.utils.save_image(torch.ones(3, 2, 2 + min(step, 3)), "grid.png")`);
  const live = visitor.log.getByRole("img", { name: /step/ });
  const earlier = await live.getAttribute("aria-label");
  await live.and(visitor.page.locator(`:not([aria-label="${earlier}"])`)).waitFor();
  await visitor.page.waitForFunction(() => document.querySelector("#log img")?.naturalWidth === 5);
  await visitor.button("Stop").click();
  const order = await visitor.log
    .locator("> *")
    .evaluateAll((blocks) => blocks.map((block) => block.firstChild.nodeName));
  assert.deepEqual(order, ["svg", "#text", "svg", "FIGURE"]);

  await visitor.run(`import matplotlib.pyplot as plt
for step in range(3):
    plt.plot([0, step])
    plt.pause(0.01)
    print("text\\n" * 100)`);
  const figure = await visitor.log.getByRole("img", { name: "Figure" }).boundingBox();
  assert.ok(figure.y >= (await visitor.log.boundingBox()).y - 1, "text does not push it away");
  assert.ok((await visitor.log.evaluate((log) => log.scrollTop)) > 1000);
});

scenario("in a dark page a figure has the colours that it is saved with", async (visit) => {
  const visitor = await visit({ colorScheme: "dark" });
  // So many markers are drawn another way.
  for (const copies of [1, 600]) {
    await visitor.run(`import matplotlib.pyplot as plt
plt.scatter([1, 3] * ${copies}, [1, 1] * ${copies}, c=[0.2, 0.8] * ${copies}, s=4000, cmap="gray", vmin=0, vmax=1)
plt.xlim(0, 4), plt.colorbar(), plt.show()`);
    const picture = await visitor.log.getByRole("img", { name: "Figure" }).screenshot();
    const { colours } = await sample(visitor.page, picture, [
      [0.28, 0.5],
      [0.67, 0.5],
      [0.47, 0.2],
    ]);
    assert.deepEqual(colours, ["51,51,51,255", "204,204,204,255", "255,255,255,255"]);
  }
});

mainScenario("each file that savefig writes is shown, once", async (visit) => {
  const visitor = await visit();
  await visitor.run(`import matplotlib.pyplot as plt
for step in range(3):
    plt.plot([0, step]), plt.title(f"cleared {step}")
    plt.savefig(f"{step}.png"), plt.savefig(f"{step}.svg")
    plt.clf()
for step in range(2):
    plt.plot([0, step]), plt.title(f"added {step}")
    plt.savefig(f"added{step}.png")
plt.show()
for step in range(3):
    plt.figure(), plt.plot([0, step]), plt.title(f"replaced {step}")
    plt.savefig("latest.png"), plt.close()`);
  await visitor.log.getByText("replaced 2").waitFor();
  const titles = await visitor.log
    .locator("[role=img]")
    .evaluateAll((figures) =>
      figures.map((it) => it.getAttribute("aria-label").replace("Figure: ", "")),
    );
  const wanted = ["cleared 0", "cleared 1", "cleared 2", "added 0", "added 1", "replaced 2"];
  assert.deepEqual(titles, wanted);
});
