/** A plot's place in its figure, and its colours. */

export type Pair = [number, number];
export type Box = [left: number, top: number, right: number, bottom: number];
export type Color = [red: number, green: number, blue: number, opacity: number];
/** In a plot's own coordinates. One that is not finite is null. */
export type Point = [number | null, number | null];

const DARK = matchMedia("(prefers-color-scheme: dark)");

export class Frame {
  /** `followsPage` has black and white stand for the page's ink and paper, be it light or dark. */
  constructor(
    readonly box: Box,
    private readonly limits: { x: Pair; y: Pair },
    private readonly followsPage: boolean,
  ) {}

  x(value: number): number {
    return scale(value, this.limits.x, [this.box[0], this.box[2]]);
  }

  y(value: number): number {
    return scale(value, this.limits.y, [this.box[3], this.box[1]]);
  }

  place([x, y]: Point): Pair | undefined {
    const at: Pair = [this.x(x ?? Number.NaN), this.y(y ?? Number.NaN)];
    return at.every(Number.isFinite) ? at : undefined;
  }

  contains([x, y]: Pair): boolean {
    const [left, top, right, bottom] = this.box;
    return x >= left - 0.01 && x <= right + 0.01 && y >= top - 0.01 && y <= bottom + 0.01;
  }

  paint(color: Color): string {
    if (!this.isThemed(color)) {
      return rgba(color);
    }
    const grey = `color-mix(in srgb, var(--pane) ${100 * color[0]}%, var(--ink))`;
    return `color-mix(in srgb, ${grey} ${100 * color[3]}%, transparent)`;
  }

  /** For a canvas, which knows nothing of the page's colours. */
  paintPixels(color: Color): string {
    const isInverted = this.isThemed(color) && DARK.matches;
    const grey = 1 - color[0];
    return rgba(isInverted ? [grey, grey, grey, color[3]] : color);
  }

  private isThemed([red, green, blue]: Color): boolean {
    return this.followsPage && red === green && green === blue;
  }
}

function scale(value: number, [start, end]: Pair, [from, to]: Pair): number {
  return Math.round(100 * (from + (to - from) * ((value - start) / (end - start)))) / 100;
}

function rgba([red, green, blue, opacity]: Color): string {
  return `rgba(${[red, green, blue].map((share) => Math.round(255 * share))},${opacity})`;
}
