/** The view of the files that a script can read, and of those that it wrote. */
import { describe, type Script } from "../messages";
import { button, element, html, oncePerFrame } from "../shell/dom";
import { formatBytes, plural } from "../shell/format";
import { notify } from "../shell/notices";
import { setBadge } from "../shell/tabs";
import { acceptDrops, type Dropped } from "./drop";
import { baseName, type ListedFile, type Workspace } from "./workspace";

const MAX_ROWS = 300;
const ORIGINS = { site: "This site", added: "You", written: "A script" };

export class FilesView {
  private readonly rows = element("file-rows", HTMLTableSectionElement);
  private readonly chooser = element("file-chooser", HTMLInputElement);
  private readonly adder = element("add-files", HTMLButtonElement);

  constructor(
    private readonly workspace: Workspace,
    private readonly onAdd: (paths: string[]) => void,
    private readonly onOpen: (script: Script) => void,
  ) {
    workspace.onChange = oncePerFrame(() => this.draw());
    acceptDrops((dropped) => dropped.then((files) => this.add(files), complain));
    this.adder.onclick = () => this.chooser.click();
    this.chooser.onchange = () => {
      this.add(Array.from(this.chooser.files ?? [], (file) => [file.name, file]));
      this.chooser.value = "";
    };
  }

  private add(files: Dropped): void {
    for (const [path, file] of files) {
      this.workspace.add(path, file);
    }
    this.onAdd(files.map(([path]) => path));
  }

  private draw(): void {
    const files = this.workspace.list();
    setBadge("files", files.length);
    this.rows.replaceChildren(...files.slice(0, MAX_ROWS).map((file) => this.row(file)));
    if (files.length > MAX_ROWS) {
      const rest = `and ${plural(files.length - MAX_ROWS, "more file")}`;
      this.rows.append(html("tr", {}, html("td", { colSpan: 4 }, rest)));
    }
  }

  private row(file: ListedFile): HTMLTableRowElement {
    const { path, contents } = file;
    const actions = [button("Download", () => download(file), `Download ${path}`)];
    if (contents instanceof Blob) {
      const open = () => contents.text().then((source) => this.onOpen({ path, source }), complain);
      const remove = (): void => {
        this.workspace.remove(path);
        this.adder.focus();
      };
      actions.unshift(...(path.endsWith(".py") ? [button("Open", open, `Open ${path}`)] : []));
      actions.push(button("Remove", remove, `Remove ${path}`));
    }
    return html(
      "tr",
      {},
      html("td", { className: "name" }, path),
      html("td", { className: "numeric" }, formatBytes(file.bytes)),
      html("td", { className: "optional" }, ORIGINS[file.origin]),
      html("td", { className: "actions" }, ...actions),
    );
  }
}

function download({ path, contents }: ListedFile): void {
  const href = contents instanceof Blob ? URL.createObjectURL(contents) : contents;
  html("a", { href, download: baseName(path) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function complain(error: unknown): void {
  notify("files", `A file could not be read: ${describe(error)}`, "bad");
}
