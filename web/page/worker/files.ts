/** Reads a stored file, and blocks until it has come. */
import { getBlocking } from "../blocking";
import { keptCopy, type Published, requireSuccess, verify } from "../published";
import { tell } from "./tell";

/** Only workers have it, and the page's types are the window's. */
declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

export function load(file: Blob | Published): Uint8Array<ArrayBuffer> {
  if (file instanceof Blob) {
    return new Uint8Array(new FileReaderSync().readAsArrayBuffer(file));
  }
  if (file.kept && file.sha256) {
    return load(file.kept);
  }
  let request: XMLHttpRequest;
  try {
    request = getBlocking(file.url);
  } catch {
    return load(keptCopy(file));
  }
  requireSuccess(file, request.status);
  const bytes = verify(file, request.response);
  file.kept = new Blob([bytes]);
  tell({ kind: "fetched", url: file.url, contents: file.kept });
  return bytes;
}
