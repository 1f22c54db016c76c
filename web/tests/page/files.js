import assert from "node:assert/strict";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { mainScenario, scenario, smallSite } from "./visitor.js";

/** A new folder on the disk, with these files. */
async function onDisk(t, files) {
  const root = await mkdtemp(join(tmpdir(), "lockstep-page-"));
  t.after(() => rm(root, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(root, name)), { recursive: true });
    await writeFile(join(root, name), text);
  }
  return root;
}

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

  await visitor.openFile("other.py");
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
  await visitor.page.locator("#file-chooser").setInputFiles(chosen);
  assert.equal(await visitor.run(), "mine\n");
  await visitor.show("Files");
  await visitor.button("Remove a #1.txt").click();
  delete files["own/a #1.txt"];
  assert.match(await visitor.run(undefined, "Failed"), /OSError: .*answered 404 for a #1\.txt/);
});

mainScenario("edits to a module reach import and Download", async (visit) => {
  const visitor = await visit();
  await visitor.drop({ "main.py": "import helper\nprint(helper.N)", "helper.py": "N = 1\r\n" });
  await visitor.openFile("helper.py");
  await visitor.write("N = 2");
  await visitor.openFile("main.py");
  assert.equal(await visitor.run(), "2\n");
  await visitor.openFile("helper.py");
  assert.equal(await visitor.read(), "N = 2");
  await visitor.pick("main.py", "main.py");
  await visitor.reload();
  assert.equal(await visitor.run(), "2\n");

  // A newer file takes its place in the folder and in the editor, and the edits are not lost.
  await visitor.openFile("helper.py");
  await visitor.drop({ "helper.py": "N = 3" });
  await visitor.editor.getByText("N = 3").waitFor();
  await visitor.pick("helper.py (replaced)", "helper.py");
  assert.equal(await visitor.read(), "N = 2");
  await visitor.write("N = 4");
  await visitor.pick("main.py", "main.py");
  assert.equal(await visitor.run(), "3\n");
});

scenario("Download gives a script as it was edited", async (visit) => {
  const visitor = await visit();
  await visitor.drop({ "helper.py": "N = 1" });
  await visitor.openFile("helper.py");
  await visitor.write("N = 2");
  assert.equal(String(await visitor.download("helper.py")), "N = 2");
});

mainScenario("a file stays as it was added, whatever becomes of it on disk", async (visit, t) => {
  const [visitor, root] = [await visit(), await onDisk(t, { "a.txt": "one", "b.txt": "two" })];
  const [a, b] = [join(root, "a.txt"), join(root, "b.txt")];
  await visitor.add(() => visitor.page.locator("#file-chooser").setInputFiles([a, b]));
  await Promise.all([writeFile(a, "changed"), rm(b)]);
  assert.equal(await visitor.run("print(open('a.txt').read(), open('b.txt').read())"), "one two\n");
});

scenario("a dropped project runs from its own directory", async (visit, t) => {
  const visitor = await visit();
  const root = await onDisk(t, {
    "app/train.py": `import os, net.sizes
print(os.getcwd(), net.sizes.N, open("data/x.txt").read(), sorted(os.listdir()))
open("draft.txt", "w").write("written")
os.rename("draft.txt", "log.txt")
assert os.stat("log.txt").st_size == 7 and not os.path.exists("")
print(open("more/z.txt").read())`,
    "app/net/sizes.py": "N = 3",
    "app/data/x.txt": "x",
    "app/tools/from_top.py": "print(open('data/x.txt').read())",
    "app/tools/from_here.py": "print(open('../data/x.txt').read())",
    "more/z.txt": "z",
  });
  await visitor.dropFromDisk(join(root, "app"));
  await visitor.openFile("app/train.py");
  const output = await visitor.run(undefined, "Failed");
  assert.match(output, /^\/app 3 x \['data', 'net', 'tools', 'train.py'\]\n/);
  assert.deepEqual(await visitor.marked("problem"), ['print(open("more/z.txt").read())']);
  assert.equal(String(await visitor.download("app/log.txt")), "written");

  const chooser = visitor.page.locator("#folder-chooser");
  await visitor.add(() => chooser.setInputFiles(join(root, "more")));
  assert.match(await visitor.run(), /\nz\n$/, "data goes where the open script looks for it");
  for (const script of ["from_top.py", "from_here.py"]) {
    await visitor.openFile(`app/tools/${script}`);
    assert.equal(await visitor.run(), "x\n");
  }
});

scenario("every file of a great many can be reached", async (visit) => {
  const visitor = await visit();
  await visitor.run("for i in range(700):\n    open(f'{i}.txt', 'w').write(str(i))");
  const view = await visitor.show("Files");
  await visitor.button("Next files").click();
  assert.equal(String(await visitor.download("300.txt")), "300");
  await visitor.button("Next files").click();
  await view.getByText("601–700 of 700 files").waitFor();
  await view.getByLabel("Find a file").fill("456.");
  assert.deepEqual(await view.locator("td.name").allTextContents(), ["456.txt"]);
});
