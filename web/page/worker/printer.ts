/** Sends output to the page, up to a cap: an endless `print` would leave it no time for Stop. */
import { tell } from "./tell";

const MAX_PRINTS = 20_000;
const MAX_CHARACTERS = 1_000_000;
/** This much of what comes after the cap is kept, since a script's last words matter most. */
const TAIL_CHARACTERS = 4_000;

export class Printer {
  private prints = 0;
  private room = MAX_CHARACTERS;
  /** Present once the cap is reached. */
  private tail: string | undefined;

  print(text: string, isError: boolean): void {
    if (this.tail !== undefined) {
      this.tail += text;
      if (this.tail.length > 2 * TAIL_CHARACTERS) {
        this.tail = this.tail.slice(-TAIL_CHARACTERS);
      }
      return;
    }
    tell({ kind: "output", text: text.slice(0, this.room), isError });
    this.prints += 1;
    if (this.prints === MAX_PRINTS || text.length > this.room) {
      this.tail = text.slice(this.room).slice(-TAIL_CHARACTERS);
      const note = "\n[Too much output: of the rest, only the end will be shown.]\n";
      tell({ kind: "output", text: note, isError: true });
    }
    this.room -= text.length;
  }

  finish(): void {
    if (this.tail) {
      tell({ kind: "output", text: this.tail, isError: false });
    }
  }
}
