// Gives each file an address that changes with it, so that no cache can mix two builds.
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";

/** The SHA-256 of each of a folder's files, by name. */
export async function hashes(folder, names) {
  const hash = async (name) => {
    const bytes = await readFile(join(folder, name));
    return [name, createHash("sha256").update(bytes).digest("hex")];
  };
  return Object.fromEntries(await Promise.all(names.map(hash)));
}

/** A page, with the hash of each of its scripts and style sheets in that one's address. */
export async function withVersions(html, folder) {
  const names = /(?<=(?:src|href)=")\w+\.(?:js|css)(?=")/g;
  const found = await hashes(folder, html.match(names));
  return html.replace(names, (name) => `${name}?v=${found[name].slice(0, 16)}`);
}
