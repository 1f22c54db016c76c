/** Makes the files that `savefig` asks for. */
import type { Workspace } from "../files/workspace";
import { describe } from "../messages";
import { html } from "../shell/dom";
import { notify } from "../shell/notices";

export class FigureSaver {
  /** The latest for each path, since a script can save faster than the page can draw. */
  private readonly waiting = new Map<string, string>();
  /** Resolves when all that have been asked for are in the workspace. */
  saved = Promise.resolve();

  constructor(private readonly workspace: Workspace) {}

  save(path: string, svg: string): void {
    if (!this.waiting.has(path)) {
      this.saved = this.saved
        .then(() => this.write(path))
        .catch((error) => notify("files", `${path} could not be saved: ${describe(error)}`, "bad"));
    }
    this.waiting.set(path, svg);
  }

  private async write(path: string): Promise<void> {
    const svg = this.waiting.get(path) ?? "";
    this.waiting.delete(path);
    const file = new Blob([svg], { type: "image/svg+xml" });
    this.workspace.write(path, /\.svg$/i.test(path) ? file : await toPng(file), false);
  }
}

async function toPng(drawing: Blob): Promise<Blob> {
  const image = html("img", { src: URL.createObjectURL(drawing) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight);
  canvas.getContext("2d", { willReadFrequently: true })?.drawImage(image, 0, 0);
  return canvas.convertToBlob();
}
