/** Builds and finds elements. A string is always text, and never markup. */

type Child = Node | string;

export function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) {
    throw new Error(`the page has no #${id}`);
  }
  return found;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string | number> = {},
  children: Child[] = [],
): SVGElementTagNameMap[Tag] {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, String(value));
  }
  for (const child of children) {
    made.append(child);
  }
  return made;
}

/** `label` is its whole name, where `text` says too little by itself. */
export function button(text: string, onclick: () => void, label?: string): HTMLButtonElement {
  return html("button", { type: "button", onclick, ariaLabel: label ?? null }, text);
}

/** A function that has `draw` called before the next frame, however often it is called itself. */
export function oncePerFrame(draw: () => void): () => void {
  let isDue = false;
  return () => {
    if (!isDue) {
      isDue = true;
      requestAnimationFrame(() => {
        isDue = false;
        draw();
      });
    }
  };
}

/** Copies a field's text, and has the button say how that went. */
export async function copy(
  field: HTMLInputElement | HTMLTextAreaElement,
  pressed: HTMLButtonElement,
): Promise<void> {
  pressed.dataset.label ??= pressed.textContent;
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    pressed.textContent = "Copied";
  } catch {
    pressed.textContent = "Press Ctrl+C";
    field.focus();
  }
  setTimeout(() => pressed.replaceChildren(pressed.dataset.label ?? ""), 2000);
}
