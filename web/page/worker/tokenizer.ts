/** A script's `tokenizers`, whose module is fetched when the script first loads one. */
import init, { Tokenizers } from "../../generated/tokenizer";
import { describe } from "../messages";

let loaded: Promise<Tokenizers> | undefined;

/** Does what `request` asks. It and the reply are JSON. */
export async function tokenize(request: string): Promise<string> {
  loaded ??= init({ module_or_path: new URL("tokenizer.wasm", import.meta.url) }).then(
    () => new Tokenizers(),
    (error) => {
      throw new Error(`the site's tokenizer.wasm could not be loaded: ${describe(error)}`);
    },
  );
  return (await loaded).answer(request);
}
