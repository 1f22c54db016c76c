/** A script's image codecs, whose module is fetched when it first opens or saves an image. */
import { answer, initSync } from "../../generated/picture";
import type { Published } from "../published";
import { load } from "./files";

let isLoaded = false;

/** Does what `request` asks. It and the reply are a line of JSON and then raw bytes. */
export function transcode(module: Published, request: Uint8Array): Uint8Array {
  if (!isLoaded) {
    initSync({ module: load(module) });
    isLoaded = true;
  }
  return answer(request);
}
