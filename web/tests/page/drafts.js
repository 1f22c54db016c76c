// No work is lost.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { mainScenario, scenario } from "./visitor.js";

mainScenario("a draft survives a reload, another example and Revert", async (visit) => {
  const visitor = await visit();
  assert.ok(await visitor.button("Revert").isHidden(), "its line endings are no edit");
  await visitor.write("mine = 1");
  await visitor.pick("Your own script", "script.py");
  await visitor.write("blank = 2");
  assert.ok(await visitor.button("Revert").isHidden(), "it has nothing to go back to");
  await visitor.open();
  assert.equal(await visitor.read(), "blank = 2");

  await visitor.pick("Reader", "reader.py");
  await visitor.pick("First (edited)", "first.py");
  assert.equal(await visitor.read(), "mine = 1");
  const revert = async () => {
    await visitor.button("Revert").click();
    await visitor.editor.getByText("'first'").waitFor();
  };
  await revert();
  await visitor.page.keyboard.press("ControlOrMeta+z");
  assert.equal(await visitor.read(), "mine = 1");
  await revert();
  await visitor.reload();
  const copy = "first.py (before Revert)";
  assert.deepEqual(await visitor.own(), ["Your own script", copy]);
  await visitor.pick(copy, "first.py");
  assert.equal(await visitor.read(), "mine = 1");
});

mainScenario("two tabs that edit one script each keep their own", async (visit) => {
  const one = await visit();
  const two = await one.newTab();
  await one.page.bringToFront();
  await one.write("one = 1");
  await two.page.bringToFront();
  await two.editor.getByText("one = 1").waitFor();
  await two.write("two = 2");
  await one.notices.getByText("Another tab has changed this script").waitFor();
  await Promise.all([one.reload(), two.reload()]);
  assert.deepEqual([await one.read(), await two.read()], ["one = 1", "two = 2"]);
  assert.deepEqual(await two.own(), ["Your own script", "first.py (from another tab)"]);
});

scenario("a tab that has not heard of another's edit does not overwrite it", async (visit) => {
  const asleep = await visit();
  await asleep.page.addInitScript(() => {
    addEventListener("storage", (event) => event.stopImmediatePropagation());
  });
  await asleep.reload();
  const other = await asleep.newTab();
  await other.write("other = 1");
  await other.page.close();
  await asleep.write("asleep = 2");
  await asleep.reload();
  assert.equal(await asleep.read(), "asleep = 2");
  await asleep.pick("first.py (from another tab)", "first.py");
  assert.equal(await asleep.read(), "other = 1");
});

mainScenario("scripts can be made, named, imported and deleted", async (visit) => {
  const visitor = await visit();
  await visitor.name("New script", "sizes");
  await visitor.write("N = 3");
  await visitor.name("Rename", "config.py");
  await visitor.pick("Reader", "reader.py");
  await visitor.write("import config\nprint(config.N, open('a #1.txt').read())");
  await visitor.name("Rename", "<b>mine.py");
  await visitor.reload();
  assert.deepEqual(await visitor.own(), ["Your own script", "config.py", "<b>mine.py (edited)"]);
  assert.equal(await visitor.run(), "3 hello\n", "it keeps the example's files");

  await visitor.button("Rename").click();
  const field = visitor.page.getByRole("textbox", { name: "Name" });
  for (const name of ["config", "", "a #1.txt/x.py"]) {
    await field.fill(name);
    await field.press("Enter");
    assert.match(await field.evaluate((it) => it.validationMessage), /is taken|Give a file's name/);
  }
  await visitor.button("Cancel").click();

  await visitor.pick("config.py", "config.py");
  const answer = async (name) => {
    await visitor.button("Delete").click();
    await visitor.page.getByRole("dialog").getByRole("button", { name }).click();
  };
  await answer("Cancel");
  assert.equal(await visitor.read(), "N = 3");
  await visitor.turnTo("first.py", () => answer("Delete"));
  await visitor.pick("<b>mine.py (edited)", "<b>mine.py");
  assert.match(await visitor.run(undefined, "Failed"), /No module named 'config'/);
  await visitor.reload();
  assert.deepEqual(await visitor.own(), ["Your own script", "<b>mine.py (edited)"]);
});

scenario("the drafts that a release stored open whole", async (visit) => {
  const stored = readFileSync(new URL("../released/cae26e8/storage.json", import.meta.url), "utf8");
  const visitor = await visit();
  await visitor.page.evaluate((items) => {
    sessionStorage.clear();
    Object.assign(localStorage, items);
  }, JSON.parse(stored));
  await visitor.open();
  assert.equal(await visitor.read(), "from_file = 4", "that was the open one");
  for (const [title, file, text] of [
    ["First (edited)", "first.py", "example = 'é🙂'\n\tx = 1"],
    ["Your own script", "script.py", "blank = 2"],
    ["kept.py, from a link (edited)", "kept.py", "from_link = 3"],
    ["helper.py, from a file (edited)", "helper.py", "from_file = 4"],
    ["Gone (edited)", "gone.py", "no_longer_on_the_site = 5"],
  ]) {
    await visitor.pick(title, file);
    assert.equal(await visitor.read(), text);
  }
});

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

  const asked = visitor.page.waitForEvent("dialog");
  await visitor.page.close({ runBeforeUnload: true });
  assert.equal((await asked).type(), "beforeunload");
  await (await asked).accept();
});
