/**
 * The visitor's scripts and edits, which the browser keeps and all of the site's tabs share. Each
 * has a key of its own, so none displaces another.
 *
 * What a release stored must open for ever: add only optional fields, and change no key.
 */
import { describe } from "../messages";
import { dismiss, notify } from "../shell/notices";
import { quietly, SITE } from "../shell/storage";

export interface Draft {
  readonly title: string;
  /** Its file's name. */
  readonly path: string;
  /** What it was before any edit. */
  readonly original: string;
  readonly text: string;
  /** The site's script whose files it gets, if that is not the one of the same name. */
  readonly basedOn?: string;
  /** Whether it is also a file in the folder, for other scripts to import. */
  readonly isFile?: boolean;
}

const PREFIX = `${SITE}draft `;

export class Drafts {
  /** Hears of one that another tab has changed or deleted. */
  onChange = (_id: string): void => {};
  /** By id. */
  private readonly drafts = new Map<string, Draft>();
  /** What the browser had for each when this tab last looked. */
  private readonly seen = new Map<string, string | null>();
  /** Those whose latest edits the browser would not store. */
  private readonly unstored = new Set<string>();

  constructor() {
    for (const key of quietly(() => Object.keys(localStorage).sort()) ?? []) {
      this.refresh(key);
    }
    addEventListener("storage", ({ key }) => this.refresh(key ?? ""));
    addEventListener("beforeunload", (event) => {
      if (this.unstored.size > 0) {
        event.preventDefault();
      }
    });
  }

  get(id: string): Draft | undefined {
    return this.drafts.get(id);
  }

  list(): [id: string, draft: Draft][] {
    return [...this.drafts];
  }

  /** Gives its id. Its title gets a number, if another has the same. */
  add(draft: Draft): string {
    const titles = new Set(this.list().map(([, { title }]) => title));
    let title = draft.title;
    for (let number = 2; titles.has(title); number++) {
      title = `${draft.title} ${number}`;
    }
    const id = `opened ${Date.now()} ${crypto.getRandomValues(new Uint32Array(1))}`;
    this.put(id, { ...draft, title });
    return id;
  }

  /** Sees that a text which is about to be replaced is kept, and gives the id that has it. */
  setAside(draft: Draft, label: string): string {
    const isCopy = ([id, { path, text, isFile }]: [string, Draft]): boolean =>
      id.startsWith("opened") && path === draft.path && text === draft.text && !isFile;
    const [found] = this.list().find((it) => it[1] !== draft && isCopy(it)) ?? [];
    return found ?? this.add(copyOf(draft, label));
  }

  /** Stores it, or with no `draft` deletes it. */
  put(id: string, draft: Draft | undefined): void {
    // A tab that was asleep may not have heard of another's edit.
    const stored = read(id);
    const theirs = stored === this.seen.get(id) ? undefined : parse(stored);
    this.note(id, draft, stored);
    if (theirs !== undefined) {
      this.setAside(theirs, "from another tab");
    }
    try {
      if (draft !== undefined) {
        localStorage.setItem(PREFIX + id, JSON.stringify(draft));
      } else if (stored !== null) {
        localStorage.removeItem(PREFIX + id);
      }
      this.seen.set(id, read(id));
      if (this.unstored.delete(id) && this.unstored.size === 0) {
        dismiss("storage");
      }
    } catch (error) {
      this.unstored.add(id);
      notify("storage", `Your edits will not survive a reload: ${describe(error)}`, "warning");
    }
  }

  private refresh(key: string): void {
    const id = key.slice(PREFIX.length);
    const stored = read(id);
    if (key.startsWith(PREFIX) && stored !== this.seen.get(id) && !this.unstored.has(id)) {
      this.note(id, parse(stored), stored);
      this.onChange(id);
    }
  }

  private note(id: string, draft: Draft | undefined, stored: string | null): void {
    this.seen.set(id, stored);
    if (draft === undefined) {
      this.drafts.delete(id);
    } else {
      this.drafts.set(id, draft);
    }
  }
}

/** One that is no file, and starts from the text as it is. */
export function copyOf(draft: Draft, label: string): Draft {
  return { ...draft, title: `${draft.path} (${label})`, original: draft.text, isFile: false };
}

export function isEdited({ text, original }: Draft): boolean {
  return text !== original;
}

/** As the editor gives a text back. */
export function withPlainLineEnds(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

function read(id: string): string | null {
  return quietly(() => localStorage.getItem(PREFIX + id)) ?? null;
}

function parse(stored: string | null): Draft | undefined {
  const value = quietly(() => JSON.parse(stored ?? ""));
  const fields = [value?.title, value?.path, value?.original, value?.text];
  return fields.every((field) => typeof field === "string") ? value : undefined;
}
