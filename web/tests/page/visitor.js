// A visitor to the playground, who does what a person would.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { built, launch, launchFirefox, needsBrowser, needsFirefox, SITE, serve } from "../site.js";

const CHROMIUM = { launch, needs: needsBrowser };
const FIREFOX = { launch: launchFirefox, needs: needsFirefox };
after(() => Promise.all([CHROMIUM, FIREFOX].map(async (it) => (await it.running)?.close())));

/** The suite's quickest script, with its recording from CUDA. */
export function recorded() {
  return JSON.parse(built("site.json")).suite.find(({ title }) => title === "creation");
}

/** The built page, with scripts that are quick in place of the gallery. */
export function smallSite({ suite = [] } = {}) {
  const entry = (title, script, files) => ({
    title,
    folder: "own/",
    script,
    files,
    recording: null,
  });
  const scripts = [
    entry("First", "first.py", []),
    entry("Reader", "reader.py", [{ path: "a #1.txt", bytes: 5 }]),
    recorded(),
  ];
  return {
    "site.json": JSON.stringify({ scripts, suite }),
    "own/first.py": "print('first')\r\n",
    "own/reader.py": "print(open('a #1.txt').read())\n",
    "own/a #1.txt": "hello",
  };
}

/** A test that is given `visit`. It fails on any uncaught error or breach of the page's policy. */
export function scenario(name, body, options = {}) {
  register(CHROMIUM, name, body, options);
}

/** A scenario that is run in Firefox too. */
export function mainScenario(name, body) {
  register(CHROMIUM, name, body, {});
  register(FIREFOX, `${name}, in Firefox`, body, {});
}

function register(browser, name, body, options) {
  const skip = browser.needs.skip || options.skip;
  test(name, { ...browser.needs, ...options, skip }, async (t) => {
    const complaints = [];
    /** It picks `device` from the list, if there is one. */
    const visit = async (wishes = {}) => {
      const { files = smallSite(), address = (url) => url, caches, ...rest } = wishes;
      const { using, device, ...settings } = rest;
      browser.running ??= browser.launch();
      const server = await serve(SITE, files, { caches });
      const context = await (using ?? (await browser.running)).newContext(settings);
      t.after(() => context.close());
      context.setDefaultTimeout(60_000);
      context.on("page", (page) => watch(page, complaints));
      const visitor = new Visitor(await context.newPage(), server);
      await visitor.open(address(server.url));
      const adapter = async () => Boolean(await navigator.gpu?.requestAdapter());
      visitor.hasAdapter = browser === CHROMIUM || (await visitor.page.evaluate(adapter));
      if (device && visitor.hasAdapter) {
        await visitor.pickDevice(device);
      }
      return visitor;
    };
    await body(visit, t);
    assert.deepEqual(complaints, []);
  });
}

function watch(page, complaints) {
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("console", (message) => {
    // Chromium itself tries an inline style on text that is typed over a selection.
    if (/^(?!Applying inline style).*Content.Security.Policy/.test(message.text())) {
      complaints.push(message.text());
    }
  });
}

class Visitor {
  constructor(page, server) {
    Object.assign(this, { page, server, url: server.url, requests: server.requests });
    this.editor = page.getByRole("textbox", { name: "Script" });
    this.log = page.getByRole("log");
    this.status = page.getByRole("status");
    this.notices = page.getByRole("alert");
    this.device = page.locator("#device");
  }

  /** As a new visit, even if only the fragment differs. */
  async open(url = this.url) {
    await this.page.goto("about:blank");
    await this.page.goto(url);
    await this.page.locator("#run:enabled").waitFor();
  }

  async reload() {
    await this.page.reload();
    await this.page.locator("#run:enabled").waitFor();
  }

  /** The same person, in another tab. */
  async newTab() {
    const tab = new Visitor(await this.page.context().newPage(), this.server);
    await tab.open();
    return tab;
  }

  pickDevice(label) {
    return this.page.getByLabel("Device").selectOption({ label });
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  async show(view) {
    await this.page.getByRole("tab", { name: view }).click();
    return this.page.getByRole("tabpanel", { name: view });
  }

  async pick(label, file) {
    await this.turnTo(file, () => this.page.getByLabel("Open a script").selectOption({ label }));
  }

  async openFile(file) {
    await this.show("Files");
    await this.turnTo(file, () => this.button(`Open ${file}`).click());
  }

  /** Presses a button that asks for a script's name. */
  async name(button, name) {
    await this.button(button).click();
    await this.page.getByRole("textbox", { name: "Name" }).fill(name);
    await this.turnTo(name, () => this.page.keyboard.press("Enter"));
  }

  /** Does what opens another script, and waits for that, even if it has the same name. */
  async turnTo(file, act) {
    await this.page.locator("#script-name").evaluate((heading) => heading.replaceChildren());
    await act();
    await this.page.locator("#script-name", { hasText: file }).waitFor();
  }

  /** The titles of the visitor's own scripts. */
  own() {
    return this.page.locator("optgroup[label=Yours] option").allTextContents();
  }

  /** The editor loads its keys and its completion when it is first used. */
  async focus() {
    await this.editor.focus();
    await this.editor.and(this.page.locator("[data-language=python]")).waitFor();
  }

  async write(text, editor = this.editor) {
    await this.focus();
    await editor.press("ControlOrMeta+a");
    // Firefox's driver cannot put text in the place of several lines.
    await this.page.keyboard.press("Backspace");
    await this.page.keyboard.insertText(text);
  }

  async read(editor = this.editor) {
    return (await editor.locator(".cm-line").allTextContents()).join("\n");
  }

  /** The text of the script's lines that have a kind of mark. */
  marked(kind) {
    return this.editor.locator(`.cm-line.${kind}`).allTextContents();
  }

  /** Waits for the job to end, and gives the status without its time. */
  async ended() {
    await this.status.filter({ hasText: " · " }).waitFor();
    await this.page.evaluate(() => new Promise(requestAnimationFrame));
    return (await this.status.textContent()).split(" · ")[0];
  }

  async start(script) {
    if (script !== undefined) {
      await this.write(script);
    }
    await this.button("Run").click();
  }

  /** Gives the output. */
  async run(script, status = "Finished") {
    await this.start(script);
    const [ended, output] = [await this.ended(), await this.page.locator("#log").textContent()];
    assert.equal(ended, status, output);
    return output;
  }

  async check() {
    await this.button("Check").click();
    return this.ended();
  }

  /** Drops files, by name, on the editor. */
  async drop(files) {
    const entries = Object.entries(files).map(([name, bytes]) => [name, [...Buffer.from(bytes)]]);
    await this.add(() =>
      this.editor.evaluate((editor, entries) => {
        const dataTransfer = new DataTransfer();
        for (const [name, bytes] of entries) {
          dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
        }
        const how = { dataTransfer, bubbles: true, cancelable: true, composed: true };
        editor.dispatchEvent(new DragEvent("drop", how));
      }, entries),
    );
  }

  /** Drops files and folders from the disk, in Chromium. */
  async dropFromDisk(...files) {
    const devtools = await this.page.context().newCDPSession(this.page);
    const drag = { x: 200, y: 300, data: { items: [], files, dragOperationsMask: 1 } };
    await this.add(async () => {
      for (const type of ["dragEnter", "dragOver", "drop"]) {
        await devtools.send("Input.dispatchDragEvent", { type, ...drag });
      }
    });
  }

  /** Does what adds files, and waits for the page to show them. */
  async add(act) {
    await this.show("Output");
    await act();
    await this.page.getByRole("tabpanel", { name: "Files" }).waitFor();
    await this.page.evaluate(() => new Promise(requestAnimationFrame));
  }

  async download(name) {
    await this.show("Files");
    const started = this.page.waitForEvent("download");
    await this.button(`Download ${name}`).click();
    return readFileSync(await (await started).path());
  }
}
