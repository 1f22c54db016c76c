// A visitor to the playground, who does what a person would.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { built, launch, needsBrowser, SITE, serve } from "../site.js";

let browser;
after(async () => (await browser)?.close());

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
  const skip = needsBrowser.skip || options.skip;
  test(name, { ...needsBrowser, ...options, skip }, async (t) => {
    const complaints = [];
    await body(async ({ files = smallSite(), address = (url) => url, using, ...settings } = {}) => {
      browser ??= launch();
      const { url, requests } = await serve(SITE, files);
      const context = await (using ?? (await browser)).newContext(settings);
      t.after(() => context.close());
      context.setDefaultTimeout(60_000);
      const page = await context.newPage();
      page.on("pageerror", (error) => complaints.push(error.stack));
      page.on("console", (message) => {
        // Chromium itself tries an inline style on text that is typed over a selection.
        if (/^(?!Applying inline style).*Content Security Policy/.test(message.text())) {
          complaints.push(message.text());
        }
      });
      const visitor = new Visitor(page, url, requests);
      await visitor.open(address(url));
      return visitor;
    }, t);
    assert.deepEqual(complaints, []);
  });
}

class Visitor {
  constructor(page, url, requests) {
    Object.assign(this, { page, url, requests });
    this.editor = page.getByRole("textbox", { name: "Script" });
    this.log = page.getByRole("log");
    this.status = page.getByRole("status");
    this.notices = page.getByRole("alert");
  }

  /** As a new visit, even if only the fragment differs. */
  async open(url = this.url) {
    await this.page.goto("about:blank");
    await this.page.goto(url);
    await this.page.locator("#run:enabled").waitFor();
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  async show(view) {
    await this.page.getByRole("tab", { name: view }).click();
    return this.page.getByRole("tabpanel", { name: view });
  }

  async pick(label, file) {
    await this.page.getByLabel("Open a script").selectOption({ label });
    await this.page.getByRole("heading", { name: file }).waitFor();
  }

  /** The editor loads its keys and its completion when it is first used. */
  async focus() {
    await this.editor.focus();
    await this.editor.and(this.page.locator("[data-language=python]")).waitFor();
  }

  async write(text, editor = this.editor) {
    await this.focus();
    await editor.press("ControlOrMeta+a");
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
    const dataTransfer = await this.page.evaluateHandle((entries) => {
      const transfer = new DataTransfer();
      for (const [name, bytes] of entries) {
        transfer.items.add(new File([new Uint8Array(bytes)], name));
      }
      return transfer;
    }, entries);
    await this.editor.dispatchEvent("drop", { dataTransfer });
    await this.page.getByRole("cell", { name: entries.at(-1)[0], exact: true }).waitFor();
  }

  async download(name) {
    await this.show("Files");
    const started = this.page.waitForEvent("download");
    await this.button(`Download ${name}`).click();
    return readFileSync(await (await started).path());
  }
}
