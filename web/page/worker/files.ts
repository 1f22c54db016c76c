/** Reads a stored file. A script waits for one where it stands, so this blocks, as only a worker may. */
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
  const request = new XMLHttpRequest();
  request.open("GET", file.url, false);
  request.responseType = "arraybuffer";
  // Has the browser ask the site whether the copy that it has will do.
  request.setRequestHeader("cache-control", "max-age=0");
  try {
    request.send();
  } catch {
    return load(keptCopy(file));
  }
  requireSuccess(file, request.status);
  const bytes = verify(file, request.response);
  file.kept = new Blob([bytes]);
  tell({ kind: "fetched", url: file.url, contents: file.kept });
  return bytes;
}
