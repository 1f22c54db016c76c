/** The scripts to pick from: the site's, a blank one, and those opened from a link or a file. */
import { describe, type Script } from "../messages";
import { element, html } from "../shell/dom";
import { dismiss, notify } from "../shell/notices";
import { type Entry, fetchSource } from "../shell/site";
import { type Draft, loadCurrent, loadDrafts, saveCurrent, saveDraft } from "./drafts";
import type { Editor } from "./editor";

const BLANK_ID = "blank";
const BLANK_TEXT = "import torch\n\n";
const BLANK: Draft = {
  title: "Your own script",
  path: "script.py",
  original: BLANK_TEXT,
  text: BLANK_TEXT,
};

export class Library {
  private readonly picker = element("picker", HTMLSelectElement);
  private readonly revert = element("revert", HTMLButtonElement);
  private readonly entries: Map<string, Entry>;
  /** Those that are stored, and those that have been open in this tab. */
  private readonly drafts = new Map([[BLANK_ID, { ...BLANK }], ...loadDrafts()]);
  /** Those whose latest edits the browser would not store. */
  private readonly unstored = new Set<string>();
  private id = BLANK_ID;
  private draft = BLANK;
  /** The latest to be asked for, which may still be on its way. */
  private wanted = BLANK_ID;

  /** `leave` is awaited before another script is opened, and `onOpen` hears when it has been. */
  constructor(
    entries: Entry[],
    private readonly editor: Editor,
    private readonly leave: () => Promise<void>,
    private readonly onOpen: () => void,
  ) {
    this.entries = new Map(entries.map((entry) => [`site ${entry.folder}${entry.script}`, entry]));
    editor.onEdit = (text) => this.save(text);
    this.revert.onclick = () => editor.replace(this.draft.original);
    this.picker.onchange = () => {
      forgetLink();
      dismiss("script");
      this.pick(this.picker.value);
    };
  }

  get path(): string {
    return this.draft.path;
  }

  /** The site's entry whose files the script gets. A copy from a link has the same name. */
  get entry(): Entry | undefined {
    const namesake = [...this.entries.values()].find((entry) => entry.script === this.path);
    return this.entries.get(this.id) ?? (this.id === BLANK_ID ? undefined : namesake);
  }

  /** Opens the script that was open last time, or else the site's first. */
  async resume(): Promise<void> {
    const last = loadCurrent() ?? "";
    const [first = BLANK_ID] = this.entries.keys();
    if (!(await this.pick(this.entries.has(last) || this.drafts.has(last) ? last : first))) {
      await this.pick(BLANK_ID);
    }
  }

  /** Opens a script from outside as a new one, which is stored once it is edited. */
  async adopt({ path, source }: Script, origin: string): Promise<void> {
    const id = `opened ${Date.now()}`;
    const text = withPlainLineEnds(source);
    this.drafts.set(id, { title: `${path}, from ${origin}`, path, original: text, text });
    await this.pick(id);
  }

  private async pick(id: string): Promise<boolean> {
    this.wanted = id;
    try {
      const draft = await this.load(id);
      await this.leave();
      if (this.wanted === id) {
        [this.id, this.draft] = [id, draft];
        this.drafts.set(id, draft);
        this.editor.open(draft.text);
        this.remember();
        this.onOpen();
      }
      return true;
    } catch (error) {
      notify("script", `The script could not be opened: ${describe(error)}`, "bad");
      return false;
    } finally {
      this.draw();
    }
  }

  private async load(id: string): Promise<Draft> {
    // Another tab may have edited it since this one began.
    const stored = this.unstored.has(id) ? undefined : loadDrafts().get(id);
    const draft = stored ?? this.drafts.get(id);
    const entry = this.entries.get(id);
    if (entry === undefined) {
      return draft ?? { ...BLANK };
    }
    const original = await fetchSource(entry).then(withPlainLineEnds, (error) => {
      return draft?.original ?? Promise.reject(error);
    });
    const text = draft && isEdited(draft) ? draft.text : original;
    return { title: entry.title, path: entry.script, original, text };
  }

  private save(text: string): void {
    const wasEdited = isEdited(this.draft);
    this.draft.text = text;
    if (saveDraft(this.id, this.draft)) {
      this.unstored.delete(this.id);
    } else {
      this.unstored.add(this.id);
    }
    if (isEdited(this.draft) !== wasEdited) {
      forgetLink();
      this.remember();
      this.draw();
    }
  }

  /** A script that is not stored cannot be come back to. */
  private remember(): void {
    if (!this.id.startsWith("opened") || isEdited(this.draft)) {
      saveCurrent(this.id);
    }
  }

  private draw(): void {
    const option = ([id, { title }]: [string, { title: string }]): HTMLOptionElement => {
      const draft = this.drafts.get(id);
      return new Option(draft && isEdited(draft) ? `${title} (edited)` : title, id);
    };
    const own = [...this.drafts].filter(([id]) => !this.entries.has(id));
    this.picker.replaceChildren(
      html("optgroup", { label: "On this site" }, ...[...this.entries].map(option)),
      html("optgroup", { label: "Yours" }, ...own.map(option)),
    );
    this.picker.value = this.id;
    this.revert.hidden = !isEdited(this.draft);
    element("script-name", HTMLHeadingElement).textContent = this.path;
  }
}

function isEdited({ text, original }: Draft): boolean {
  return text !== original;
}

/** As the editor gives a text back. */
function withPlainLineEnds(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** Once the visitor has moved on from a link's script, a reload should not bring it back. */
export function forgetLink(): void {
  history.replaceState(null, "", location.pathname + location.search);
}
