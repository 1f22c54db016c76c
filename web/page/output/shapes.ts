/** Draws the marks of a plot. Legends and colour bars are made of these too. */
import { html, svg } from "../shell/dom";
import { type Color, type Frame, type Pair, type Point, paint } from "./frame";
import { drawMarkers, type Markers } from "./markers";

export type Shape =
  | { kind: "line"; points: Point[]; color: Color; width: number; dashes: number[] }
  | ({ kind: "markers" } & Markers)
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

const LINE_SPACING = 1.2;
/** For each vertical anchor, how far below it the baseline is, in ems. */
const BASELINES = [0.8, 0.35, -0.2];
const TEXT_ANCHORS = ["start", "middle", "end"];

export function drawShape(shape: Shape, frame: Frame): SVGElement {
  switch (shape.kind) {
    case "line":
      return clipped(frame, line(shape, frame));
    case "area": {
      const corners = shape.points.map((point) => frame.place(point)).filter(Boolean);
      const area = svg("polygon", { points: corners.join(" "), fill: paint(shape.color) });
      return clipped(frame, area);
    }
    case "image":
      return clipped(frame, image(shape, frame));
    case "markers":
      return drawMarkers(shape, frame);
    case "text": {
      const { text, size, anchor, offset } = shape;
      const at = frame.place(shape.point);
      const words = at && lettering(text, [at[0] + offset[0], at[1] - offset[1]], size, anchor);
      return svg("g", { fill: paint(shape.color) }, words ? [words] : []);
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

/** An inner <svg> hides what is outside it. */
function clipped({ box: [x, y, right, bottom] }: Frame, content: SVGElement): SVGElement {
  const [width, height] = [Math.max(0, right - x), Math.max(0, bottom - y)];
  return svg("svg", { x, y, width, height, viewBox: `${x} ${y} ${width} ${height}` }, [content]);
}

function line({ points, color, width, dashes }: Of<"line">, frame: Frame): SVGElement {
  const places = points.map((point) => frame.place(point));
  const steps = places.map((at, position) =>
    at ? `${places[position - 1] ? "L" : "M"}${at}` : "",
  );
  return svg("path", {
    d: steps.join(""),
    fill: "none",
    stroke: paint(color),
    "stroke-width": width,
    "stroke-linejoin": "round",
    "stroke-dasharray": dashes.map((length) => length * width).join(" ") || "none",
  });
}

function image({ points, columns, rgba }: Of<"image">, frame: Frame): SVGElement {
  const [first, last] = points.map((point) => frame.place(point));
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
