/** The folder that scripts run in: the site's files for this script, and the visitor's over them. */
import type { StoredFile } from "../messages";
import { type Entry, filesOf, recordingsOf } from "../shell/site";

export interface ListedFile extends StoredFile {
  origin: "site" | "added" | "written";
}

interface OwnFile {
  origin: "added" | "written";
  /** Joined only when they are needed, since a log is appended to line by line. */
  parts: BlobPart[];
}

export class Workspace {
  onChange = (): void => {};
  private entry: Entry | undefined;
  /** Oldest first. */
  private readonly own = new Map<string, OwnFile>();
  /** The files that the script has been seen to read. */
  private readonly read = new Set<string>();

  open(entry: Entry | undefined): void {
    this.entry = entry;
    this.read.clear();
    this.onChange();
  }

  list(): ListedFile[] {
    const sites = (this.entry ? filesOf(this.entry) : []).filter(({ path }) => !this.own.has(path));
    const own = Array.from(this.own, ([path, file]) => {
      const contents = joined(file);
      return { path, bytes: contents.size, contents, origin: file.origin };
    });
    return [...sites.map((file): ListedFile => ({ ...file, origin: "site" })), ...own];
  }

  contents(path: string): Blob | undefined {
    const file = this.own.get(path);
    return file && joined(file);
  }

  /** The visitor's, newest first, and then the site's. */
  recordings(): StoredFile[] {
    const own = this.list().filter((file) => file.origin !== "site" && isRecording(file.path));
    return [...own.reverse(), ...(this.entry ? recordingsOf(this.entry) : [])];
  }

  add(path: string, contents: Blob): void {
    this.own.delete(path);
    this.own.set(path, { origin: "added", parts: [contents] });
    this.onChange();
  }

  write(path: string, contents: BlobPart, isAppended: boolean): void {
    const parts = (isAppended && this.own.get(path)?.parts) || [];
    parts.push(contents);
    this.own.set(path, { origin: "written", parts });
    this.onChange();
  }

  remove(path: string): void {
    this.own.delete(path);
    this.onChange();
  }

  forgetReads(): void {
    this.read.clear();
  }

  noteRead(path: string): void {
    this.read.add(path);
  }

  /** The visitor's files that the last run read, or that were added and `source` names. */
  neededBy(source: string): string[] {
    const words = new Set(source.match(/\w+/g));
    const isNamed = (path: string): boolean => {
      const name = baseName(path);
      return name.endsWith(".py") ? words.has(name.slice(0, -3)) : source.includes(name);
    };
    const needed = [...this.own].filter(
      ([path, { origin }]) => this.read.has(path) || (origin === "added" && isNamed(path)),
    );
    return needed.map(([path]) => path);
  }
}

function joined(file: OwnFile): Blob {
  const [first] = file.parts;
  const whole = file.parts.length === 1 && first instanceof Blob ? first : new Blob(file.parts);
  file.parts = [whole];
  return whole;
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function isRecording(path: string): boolean {
  return path.endsWith(".lockstep");
}
