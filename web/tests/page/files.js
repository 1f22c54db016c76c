import assert from "node:assert/strict";
import { scenario, smallSite } from "./visitor.js";

scenario("a script reads dropped files, and what it writes can be downloaded", async (visit) => {
  const visitor = await visit();
  const name = "<img src=x>é.txt";
  await visitor.drop({ [name]: "dropped", "gone.txt": "x", "other.py": "print('other')" });
  assert.equal(await visitor.read(), "print('first')\n", "the editor took none of them");
  assert.equal(await visitor.page.locator("main img").count(), 0);

  await visitor.start(`import os
open("${name}", "a").write("!")
os.makedirs("out/deep")
open("out/deep/../copy.txt", "w").write(open("./${name}").read())
os.remove("gone.txt")
print(os.listdir("."), os.path.getsize("out/copy.txt"))
while True: pass`);
  await visitor.log.getByText(`['${name}', 'first.py', 'other.py', 'out'] 8`).waitFor();
  await visitor.button("Stop").click();
  assert.equal(String(await visitor.download("out/copy.txt")), "dropped!");
  const listed = await visitor.page.locator("#files td.name").allTextContents();
  assert.deepEqual(listed, [name, "other.py", "out/copy.txt"]);

  const reader = "print(open('out/copy.txt').read())";
  assert.equal(await visitor.run(reader), "dropped!\n", "the next run has it");
  await visitor.show("Files");
  await visitor.button("Remove out/copy.txt").click();
  assert.match(await visitor.run(undefined, "Failed"), /FileNotFoundError/);

  await visitor.show("Files");
  await visitor.button("Open other.py").click();
  await visitor.page.getByRole("heading", { name: "other.py" }).waitFor();
  assert.equal(await visitor.run(), "other\n");
});

scenario("a site's file is fetched only when it is read", async (visit) => {
  const files = smallSite();
  const visitor = await visit({ files });
  const fetches = () => visitor.requests.filter((name) => name.endsWith(".txt")).length;
  await visitor.pick("Reader", "reader.py");
  assert.equal(await visitor.run("import os\nprint(os.path.getsize('a #1.txt'))"), "5\n");
  assert.equal(fetches(), 0);
  const reader = "print(open('a #1.txt').read())";
  assert.equal(await visitor.run(reader), "hello\n");
  assert.equal(fetches(), 1);

  const chosen = { name: "a #1.txt", mimeType: "text/plain", buffer: Buffer.from("mine") };
  await visitor.page.locator("input[type=file]").setInputFiles(chosen);
  assert.equal(await visitor.run(), "mine\n");
  await visitor.show("Files");
  await visitor.button("Remove a #1.txt").click();
  delete files["own/a #1.txt"];
  assert.match(await visitor.run(undefined, "Failed"), /OSError: .*answered 404 for a #1\.txt/);
});
