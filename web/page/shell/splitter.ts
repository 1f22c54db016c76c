/** The line between the script and the views, which is dragged or moved with the arrow keys. */
import { element } from "./dom";

const [LEAST, MOST] = [15, 85];
const KEY_STEPS: Record<string, number> = { ArrowLeft: -2, ArrowRight: 2 };

export class Splitter {
  private readonly handle = element("splitter", HTMLHRElement);
  /** The script's percentage of the width. Two kernels side by side need more of it. */
  private readonly shares = { usual: 56, narrow: 34 };
  private layout: keyof typeof this.shares = "usual";

  constructor() {
    const { handle } = this;
    handle.onpointerdown = (event) => {
      event.preventDefault();
      handle.setPointerCapture(event.pointerId);
    };
    handle.onpointermove = (event) => {
      if (handle.hasPointerCapture(event.pointerId)) {
        this.move((100 * event.clientX) / innerWidth);
      }
    };
    handle.onkeydown = ({ key }) => this.move(this.shares[this.layout] + (KEY_STEPS[key] ?? 0));
  }

  narrow(isNarrow: boolean): void {
    this.layout = isNarrow ? "narrow" : "usual";
    this.move(this.shares[this.layout]);
  }

  private move(wanted: number): void {
    const share = Math.max(LEAST, Math.min(wanted, MOST));
    this.shares[this.layout] = share;
    this.handle.ariaValueNow = share.toFixed();
    document.body.style.setProperty("--script-width", `${share}%`);
  }
}
