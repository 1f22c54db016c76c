/** A browser's `File` is only a reference, which cannot be read once the file changes on disk. */
import { describe } from "../messages";
import { plural } from "../shell/format";
import { dismiss, notify } from "../shell/notices";
import type { Dropped } from "./drop";

/** So many are read at once. */
const READERS = 8;

/** Gives the files as they are now. */
export async function copyAll(files: Dropped): Promise<Map<string, Blob>> {
  const copies = new Map<string, Blob>(files);
  const failures: string[] = [];
  const waiting = files.values();
  const copySome = async (): Promise<void> => {
    for (const [path, file] of waiting) {
      try {
        copies.set(path, await new Response(file.stream()).blob());
      } catch (error) {
        failures.push(`${path}: ${describe(error)}`);
      }
    }
  };
  const slow = setTimeout(notify, 300, "files", `Adding ${plural(files.length, "file")}…`, "info");
  await Promise.all(Array.from({ length: READERS }, copySome));
  clearTimeout(slow);
  dismiss("files");
  if (failures.length > 0) {
    const count = plural(failures.length, "file");
    const text = `The browser could not copy ${count}, which must not change on disk (${failures[0]}).`;
    notify("files", text, "warning");
  }
  return copies;
}
