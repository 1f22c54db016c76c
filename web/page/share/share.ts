/** The dialog that gives a link to the script. */
import { describe, type Script } from "../messages";
import { copy, element, html } from "../shell/dom";
import { formatCount } from "../shell/format";
import { encode } from "./link";

/** Chat and mail programs cut links at about this length. */
const LONG_LINK = 8000;

/** `missing` are the files that the script needs, and that someone else will not have. */
export async function share(script: Script, missing: string[]): Promise<void> {
  const field = element("share-link", HTMLInputElement);
  const copier = element("share-copy", HTMLButtonElement);
  const warnings = [];
  try {
    field.value = new URL(await encode(script), location.href).href;
  } catch (error) {
    field.value = "";
    warnings.push(describe(error));
  }
  if (missing.length > 0) {
    warnings.push(`The script reads files that the link lacks: ${missing.join(", ")}.`);
  }
  if (field.value.length > LONG_LINK) {
    const length = formatCount(field.value.length);
    warnings.push(`The link has ${length} characters, and some programs will cut it short.`);
  }
  element("share-warnings", HTMLDivElement).replaceChildren(
    ...warnings.map((text) => html("p", { className: "notice warning" }, text)),
  );
  copier.onclick = () => copy(field, copier);
  element("share-dialog", HTMLDialogElement).showModal();
}
