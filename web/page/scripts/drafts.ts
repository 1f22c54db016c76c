/** Edited scripts, which the browser keeps. Each has a key of its own, so none displaces another. */
import { describe } from "../messages";
import { notify } from "../shell/notices";

export interface Draft {
  title: string;
  /** Its file's name. */
  path: string;
  /** What it was before any edit. */
  original: string;
  text: string;
}

/** Several sites can share one origin, as on GitHub Pages. */
const SITE = `lockstep ${new URL(".", location.href).pathname} `;
const DRAFT = `${SITE}draft `;
const CURRENT = `${SITE}current`;

/** By id. */
export function loadDrafts(): Map<string, Draft> {
  const drafts = new Map<string, Draft>();
  for (const key of quietly(() => Object.keys(localStorage).sort()) ?? []) {
    const draft = key.startsWith(DRAFT) && quietly(() => JSON.parse(localStorage[key]));
    if (isDraft(draft)) {
      drafts.set(key.slice(DRAFT.length), draft);
    }
  }
  return drafts;
}

/** Says whether it could. One that is as it began is not worth keeping. */
export function saveDraft(id: string, { title, path, original, text }: Draft): boolean {
  try {
    if (text === original) {
      localStorage.removeItem(DRAFT + id);
    } else {
      localStorage.setItem(DRAFT + id, JSON.stringify({ title, path, original, text }));
    }
    return true;
  } catch (error) {
    notify("storage", `Your edits will not survive a reload: ${describe(error)}`, "warning");
    return false;
  }
}

export function loadCurrent(): string | undefined {
  return quietly(() => localStorage.getItem(CURRENT)) ?? undefined;
}

export function saveCurrent(id: string): void {
  quietly(() => localStorage.setItem(CURRENT, id));
}

/** A browser may refuse all storage. The user hears of that when there is something to lose. */
function quietly<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

function isDraft(value: Partial<Draft> | null | undefined): value is Draft {
  const fields = [value?.title, value?.path, value?.original, value?.text];
  return fields.every((field) => typeof field === "string");
}
