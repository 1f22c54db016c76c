/** The packages that are not in the wasm module. xtask/src/sources.rs divides them into bundles. */

/** Sources by their modules' names, and under `RUST` the package's part of the module, in base64. */
type Bundle = Record<string, string>;

const RUST = ".wasm";

const fetched = new Map<string, Bundle>();

/**
 * The Python of `module`. `files` has each bundle's by its name, and one is `read` only once. Its Rust
 * is then linked to the instance whose exports are `main`.
 */
export function sourceOf<File>(
  module: string,
  files: Record<string, File>,
  read: (file: File) => Uint8Array,
  main: object,
): string {
  const [top = ""] = module.split(".");
  const name = Object.hasOwn(files, top) ? top : "stdlib";
  const file = files[name];
  if (file !== undefined && !fetched.has(name)) {
    const { [RUST]: rust, ...sources } = parse(name, read(file));
    if (rust !== undefined) {
      link(name, rust, main);
    }
    fetched.set(name, sources);
  }
  const source = fetched.get(name)?.[module];
  if (source === undefined) {
    throw new Error(`python/${name}.json is from another build of Lockstep`);
  }
  return source;
}

/** Instantiating a part is all that it takes: see xtask/src/split. */
function link(name: string, part: string, main: object): void {
  try {
    const bytes = Uint8Array.from(atob(part), (byte) => byte.charCodeAt(0));
    new WebAssembly.Instance(new WebAssembly.Module(bytes), { main: { ...main } });
  } catch (cause) {
    throw new Error(`python/${name}.json is damaged, or from another build of Lockstep`, { cause });
  }
}

function parse(name: string, bytes: Uint8Array): Bundle {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch (cause) {
    throw new Error(`python/${name}.json is cut off or damaged`, { cause });
  }
}
