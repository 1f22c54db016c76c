/** Draws the marks of a plot. Legends and colour bars are made of these too. */
import { html, svg } from "../shell/dom";

export type Pair = [number, number];
export type Color = [number, number, number, number];
/** A coordinate that is not finite is null. */
type Point = [number | null, number | null];

export type Shape =
  | { kind: "line"; points: Point[]; color: Color; width: number; dashes: number[] }
  | { kind: "markers"; points: Point[]; shape: string; colors: Color[]; sizes: (number | null)[] }
  | { kind: "area"; points: Point[]; color: Color }
  | { kind: "image"; points: [Point, Point]; columns: number; rgba: string }
  | {
      kind: "text";
      point: Point;
      text: string;
      size: number;
      color: Color;
      anchor: Pair;
      offset: Pair;
    };

type Of<Kind> = Extract<Shape, { kind: Kind }>;

/** A plot's place in its figure, and its colours. */
export interface Frame {
  box: [left: number, top: number, right: number, bottom: number];
  x(value: number): number;
  y(value: number): number;
  paint(color: Color): string;
}

const LINE_SPACING = 1.2;
/** For each vertical anchor, how far below it the baseline is, in ems. */
const BASELINES = [0.8, 0.35, -0.2];
const TEXT_ANCHORS = ["start", "middle", "end"];
/** Each about the origin, with a radius of 1. Any other is a disc. */
const MARKERS: Record<string, string> = {
  s: "M-1-1H1V1H-1Z",
  D: "M0-1L1 0L0 1L-1 0Z",
  "^": "M0-1L1 1H-1Z",
  v: "M0 1L1-1H-1Z",
  x: "M-1-1L1 1M1-1L-1 1",
  "+": "M0-1V1M-1 0H1",
};
const DISC = "M-1 0A1 1 0 0 0 1 0A1 1 0 0 0-1 0";

export function drawShape(shape: Shape, frame: Frame): SVGElement {
  switch (shape.kind) {
    case "line":
      return clipped(frame, line(shape, frame));
    case "area": {
      const corners = shape.points.map((point) => place(point, frame)).filter(Boolean);
      const area = svg("polygon", { points: corners.join(" "), fill: frame.paint(shape.color) });
      return clipped(frame, area);
    }
    case "image":
      return clipped(frame, image(shape, frame));
    case "markers":
      return markers(shape, frame);
    case "text": {
      const { text, size, anchor, offset } = shape;
      const at = place(shape.point, frame);
      const words = at && lettering(text, [at[0] + offset[0], at[1] - offset[1]], size, anchor);
      return svg("g", { fill: frame.paint(shape.color) }, words ? [words] : []);
    }
  }
}

export function lettering(text: string, [x, y]: Pair, size: number, anchor: Pair): SVGElement {
  const lines = text.split("\n");
  const first = (BASELINES[anchor[1]] ?? 0) - (LINE_SPACING * (lines.length - 1) * anchor[1]) / 2;
  const spans = lines.map((words, position) =>
    svg("tspan", { x, y: y + size * (first + LINE_SPACING * position) }, [words]),
  );
  return svg("text", { "font-size": size, "text-anchor": TEXT_ANCHORS[anchor[0]] ?? "" }, spans);
}

function place([x, y]: Point, frame: Frame): Pair | undefined {
  const round = (length: number): number => Math.round(length * 100) / 100;
  const at: Pair = [round(frame.x(x ?? Number.NaN)), round(frame.y(y ?? Number.NaN))];
  return at.every(Number.isFinite) ? at : undefined;
}

/** An inner <svg> hides what is outside it. */
function clipped({ box: [x, y, right, bottom] }: Frame, content: SVGElement): SVGElement {
  const [width, height] = [Math.max(0, right - x), Math.max(0, bottom - y)];
  return svg("svg", { x, y, width, height, viewBox: `${x} ${y} ${width} ${height}` }, [content]);
}

function line({ points, color, width, dashes }: Of<"line">, frame: Frame): SVGElement {
  const places = points.map((point) => place(point, frame));
  const steps = places.map((at, position) =>
    at ? `${places[position - 1] ? "L" : "M"}${at}` : "",
  );
  return svg("path", {
    d: steps.join(""),
    fill: "none",
    stroke: frame.paint(color),
    "stroke-width": width,
    "stroke-linejoin": "round",
    "stroke-dasharray": dashes.map((length) => length * width).join(" ") || "none",
  });
}

function markers({ points, shape, colors, sizes }: Of<"markers">, frame: Frame): SVGElement {
  const [left, top, right, bottom] = frame.box;
  const isInside = ([x, y]: Pair): boolean =>
    x >= left - 0.01 && x <= right + 0.01 && y >= top - 0.01 && y <= bottom + 0.01;
  const marks = points.flatMap((point, position) => {
    const at = place(point, frame);
    const [color, size] = [colors[position % colors.length], sizes[position % sizes.length]];
    if (!at || !isInside(at) || !color || !size) {
      return [];
    }
    const paint = frame.paint(color);
    return svg("path", {
      d: MARKERS[shape] ?? DISC,
      transform: `translate(${at}) scale(${size / 2})`,
      ...("x+".includes(shape) ? { stroke: paint, "stroke-width": 2.4 / size } : { fill: paint }),
    });
  });
  return svg("g", {}, marks);
}

function image({ points, columns, rgba }: Of<"image">, frame: Frame): SVGElement {
  const [first, last] = points.map((point) => place(point, frame));
  if (!first || !last || rgba === "") {
    return svg("g");
  }
  const pixels = new ImageData(columns, rgba.length / 8 / columns);
  const words = new DataView(pixels.data.buffer);
  for (let at = 0; at < rgba.length; at += 8) {
    words.setUint32(at / 2, Number.parseInt(rgba.slice(at, at + 8), 16));
  }
  const canvas = html("canvas", { width: pixels.width, height: pixels.height });
  canvas.getContext("2d", { willReadFrequently: true })?.putImageData(pixels, 0, 0);
  const [across, down] = [last[0] - first[0], last[1] - first[1]];
  return svg("image", {
    href: canvas.toDataURL(),
    width: pixels.width,
    height: pixels.height,
    transform: `translate(${first}) scale(${across / pixels.width} ${down / pixels.height})`,
    "image-rendering": Math.abs(across) > columns ? "pixelated" : "auto",
  });
}
