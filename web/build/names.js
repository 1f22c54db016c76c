// The names that the editor completes, from the list that is generated into docs/pytorch.md.
import { readFile } from "node:fs/promises";

/** By module or class. */
export async function supportedNames() {
  const manual = await readFile("../docs/pytorch.md", "utf8");
  const names = {};
  for (const [, owner, list] of manual.matchAll(/^### (torch\S*)\s+```text\s([^`]*)```/gm)) {
    // `exp[_]` stands for both `exp` and `exp_`.
    names[owner] = list.replace(/(\w+)\[_\]/g, "$1 $1_").match(/\w+/g);
  }
  if (!names.torch?.includes("randn")) {
    throw new Error("docs/pytorch.md no longer lists the supported names as it did");
  }
  return names;
}
