/** The Python that is not in the wasm module. xtask/src/sources.rs divides it into bundles. */

/** Sources by their modules' names. */
type Bundle = Record<string, string>;

const fetched = new Map<string, Bundle>();

/** The Python of `module`. `files` has each bundle's by its name, and one is `read` only once. */
export function sourceOf<File>(
  module: string,
  files: Record<string, File>,
  read: (file: File) => Uint8Array,
): string {
  const [top = ""] = module.split(".");
  const name = Object.hasOwn(files, top) ? top : "stdlib";
  const file = files[name];
  if (file !== undefined && !fetched.has(name)) {
    fetched.set(name, parse(name, read(file)));
  }
  const source = fetched.get(name)?.[module];
  if (source === undefined) {
    throw new Error(`python/${name}.json is from another build of Lockstep`);
  }
  return source;
}

function parse(name: string, bytes: Uint8Array): Bundle {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch (cause) {
    throw new Error(`python/${name}.json is cut off or damaged`, { cause });
  }
}
