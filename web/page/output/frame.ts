/** A plot's place in its figure, and its colours. */

export type Pair = [number, number];
export type Box = [left: number, top: number, right: number, bottom: number];
export type Color = [red: number, green: number, blue: number, opacity: number];
/** In a plot's own coordinates. One that is not finite is null. */
export type Point = [number | null, number | null];

export class Frame {
  constructor(
    readonly box: Box,
    private readonly limits: { x: Pair; y: Pair },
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
}

function scale(value: number, [start, end]: Pair, [from, to]: Pair): number {
  return Math.round(100 * (from + (to - from) * ((value - start) / (end - start)))) / 100;
}

export function paint([red, green, blue, opacity]: Color): string {
  return `rgba(${[red, green, blue].map((share) => Math.round(255 * share))},${opacity})`;
}
