/** Questions in a dialog. A browser's own are refused in a frame, and cannot check an answer. */
import { element } from "./dom";

interface Question {
  title: string;
  detail: string;
  /** What the button that agrees says. */
  action: string;
}

const dialog = element("ask-dialog", HTMLDialogElement);
const field = element("ask-field", HTMLInputElement);
element("ask-cancel", HTMLButtonElement).onclick = () => dialog.close();

export function confirm(question: Question): Promise<boolean> {
  field.hidden = field.disabled = true;
  return show(question);
}

/** Nothing if the visitor gives up. `object` says what is wrong with a name, if anything. */
export async function askName(
  question: Question,
  suggestion: string,
  object: (name: string) => string,
): Promise<string | undefined> {
  field.hidden = field.disabled = false;
  field.value = suggestion;
  const check = (): void => field.setCustomValidity(object(field.value));
  field.oninput = check;
  check();
  const agreed = show(question);
  field.setSelectionRange(suggestion.lastIndexOf("/") + 1, suggestion.lastIndexOf("."));
  return (await agreed) ? field.value : undefined;
}

function show({ title, detail, action }: Question): Promise<boolean> {
  element("ask-title", HTMLHeadingElement).textContent = title;
  element("ask-detail", HTMLParagraphElement).textContent = detail;
  element("ask-agree", HTMLButtonElement).textContent = action;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((answer) => {
    dialog.onclose = () => answer(dialog.returnValue === "agreed");
  });
}
