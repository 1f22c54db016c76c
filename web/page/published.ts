/**
 * Holds a site's files to what they were when the page was loaded. A site can be published again at
 * any time, and static hosts let browsers and proxies keep the files of the last one.
 */
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";

/** One of the site's files. */
export interface Published {
  /** For a person. */
  name: string;
  /** Absolute, and new with each change to the file. */
  url: string;
  /** `lockstep serve` gives none, since its files are edited while it runs. */
  sha256?: string;
  /** What it was when this tab last fetched it. */
  kept?: Blob;
}

/** The bytes of a reply for `file`, if they are the right ones. */
export function verify(file: Published, reply: ArrayBuffer): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(reply);
  if (file.sha256 !== undefined && bytesToHex(sha256(bytes)) !== file.sha256) {
    throw new Error(`the site's ${file.name} is not the one that this page expects; reload it`);
  }
  return bytes;
}

export function requireSuccess({ name }: Published, status: number): void {
  if (status !== 200) {
    throw new Error(`the site answered ${status} for ${name}`);
  }
}

/** What stands in for a file when the site cannot be reached. */
export function keptCopy(file: Published): Blob {
  if (file.kept === undefined) {
    throw new Error(`the site could not be reached for ${file.name}`);
  }
  return file.kept;
}
