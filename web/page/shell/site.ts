/** What the site offers, as its site.json lists it. */
import type { StoredFile } from "../messages";

export interface Site {
  scripts: Entry[];
  /** The recorded operator suite. */
  suite: Entry[];
  /** Whether the npm package's demo is in demo/. */
  hasDemo?: boolean;
}

/** A script, with names that are relative to `folder`. */
export interface Entry {
  title: string;
  folder: string;
  script: string;
  files: { path: string; bytes: number }[];
  recording: string | null;
}

export async function get(address: string): Promise<Response> {
  // A site that is published again must not mix with what the browser kept of the last one.
  const response = await fetch(address, { cache: "no-cache" });
  if (!response.ok) {
    throw new Error(`the site answered ${response.status} for ${address}`);
  }
  return response;
}

export async function fetchSource(entry: Entry): Promise<string> {
  return (await get(addressOf(entry, entry.script))).text();
}

export function filesOf(entry: Entry): StoredFile[] {
  return entry.files.map((file) => ({ ...file, contents: addressOf(entry, file.path) }));
}

/** None or one. */
export function recordingsOf(entry: Entry): StoredFile[] {
  const path = entry.recording;
  return path === null ? [] : [{ path, bytes: 0, contents: addressOf(entry, path) }];
}

function addressOf({ folder }: Entry, path: string): string {
  return folder + path.split("/").map(encodeURIComponent).join("/");
}
