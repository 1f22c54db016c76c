import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { mainScenario, scenario } from "./visitor.js";

/** Links are out there, so this must open for ever. Never change it. */
const VERSION_1 =
  "#script=1.eJyrVipILMlQslJQyk4tKNErqFTSUVAqzi8tSk4FCRYUZeaVaMQonW9QeNTZoWCsZ2iiYJNkF6OkGZOnVAsAZXoTmg";

async function share(visitor) {
  await visitor.button("Share").click();
  const dialog = visitor.page.getByRole("dialog");
  const shared = {
    link: await dialog.getByLabel("Link").inputValue(),
    text: await dialog.innerText(),
  };
  await visitor.page.keyboard.press("Escape");
  return shared;
}

scenario("a link of version 1 opens without running, and spares the draft", async (visit) => {
  const visitor = await visit({ device: "WebGPU" });
  await visitor.write("mine = 1");
  await visitor.open(visitor.url + VERSION_1);
  assert.equal(await visitor.read(), 'print("π ≈ 3.14 <b>")\n');
  assert.match(await visitor.notices.textContent(), /came from a link/);
  await visitor.page.getByText(/^WebGPU: /).waitFor();
  assert.deepEqual(
    [await visitor.status.textContent(), await visitor.log.textContent()],
    ["Ready", ""],
  );
  assert.equal(await visitor.run(), "π ≈ 3.14 <b>\n");

  await visitor.write("theirs = 2");
  await visitor.page.waitForURL(visitor.url);
  await visitor.page.reload();
  await visitor.editor.getByText("theirs").waitFor();
  // The same link again, and into an open tab, displaces neither draft.
  await visitor.page.goto(visitor.url + VERSION_1);
  await visitor.editor.getByText("3.14").waitFor();
  await visitor.pick("First (edited)", "first.py");
  assert.equal(await visitor.read(), "mine = 1");
  await visitor.pick("kept.py, from a link (edited)", "kept.py");
  assert.equal(await visitor.read(), "theirs = 2");
});

mainScenario("a released link opens, and its script stays", async (visit) => {
  const read = (name) =>
    readFileSync(new URL(`../released/cae26e8/${name}`, import.meta.url), "utf8");
  const link = read("link.txt").trim();
  const visitor = await visit({
    address: (url) => url + link,
    device: "WebGPU",
    viewport: { width: 1280, height: 900 },
  });
  assert.equal(await visitor.read(), read("link.py"));
  assert.match(await visitor.run(), /^(epoch \d loss \d\.\d{4}\n){6}$/);

  await visitor.reload();
  await visitor.pick("First", "first.py");
  await visitor.reload();
  assert.deepEqual(await visitor.own(), ["Your own script", "script.py, from a link"]);
  await visitor.pick("script.py, from a link", "script.py");
  await visitor.open();
  assert.equal(await visitor.read(), read("link.py"));
});

mainScenario("Share carries the script, and warns of the files that it lacks", async (visit) => {
  const visitor = await visit();
  await visitor.pick("Reader", "reader.py");
  await visitor.drop({ "helper.py": "", "part1.csv": "", "unused.txt": "" });
  await visitor.write("print(open('a #1.txt').read(), '😀')");
  const { link, text } = await share(visitor);
  assert.doesNotMatch(text, /lacks/, "the site has that file");

  await visitor.write("import helper\nopen(f'part{1}.csv').read()");
  assert.match((await share(visitor)).text, /lacks: helper.py\./);
  await visitor.run();
  assert.match((await share(visitor)).text, /lacks: helper.py, part1.csv\./);

  const friend = await visit({ address: (url) => url + new URL(link).hash });
  assert.equal(await friend.run(), "hello 😀\n");
});

scenario("a link that cannot be read says so, and the draft stays", async (visit) => {
  const visitor = await visit();
  await visitor.write("mine = 1");
  const packed = (value) => `#script=1.${deflateSync(JSON.stringify(value)).toString("base64url")}`;
  for (const [fragment, message] of [
    [VERSION_1.slice(0, -3), /damaged/],
    [`${VERSION_1.slice(0, 40)}B${VERSION_1.slice(41)}`, /damaged/],
    ["#script=", /damaged/],
    [packed({ path: "a.py" }), /damaged/],
    [packed({ path: "a.py", source: " ".repeat(5_000_000) }), /damaged/],
    [VERSION_1.replace("=1.", "=2."), /newer version/],
  ]) {
    await visitor.open(visitor.url + fragment);
    assert.match(await visitor.notices.textContent(), message);
    assert.equal(await visitor.read(), "mine = 1");
  }
});
