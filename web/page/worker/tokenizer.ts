/** A script's `tokenizers`, whose module is fetched when the script first loads one. */
import { initSync, Tokenizers } from "../../generated/tokenizer";
import type { Published } from "../published";
import { load } from "./files";

let tokenizers: Tokenizers | undefined;

/** Does what `request` asks. It and the reply are JSON. */
export function tokenize(module: Published, request: string): string {
  if (tokenizers === undefined) {
    initSync({ module: load(module) });
    tokenizers = new Tokenizers();
  }
  return tokenizers.answer(request);
}
