/** Draws the markers of a scatter plot or a line. */
import { html, svg } from "../shell/dom";
import { type Color, type Frame, type Pair, type Point, paint } from "./frame";

/** The colours and sizes repeat. */
export interface Markers {
  points: Point[];
  shape: string;
  colors: Color[];
  sizes: (number | null)[];
}

interface Mark {
  at: Pair;
  color: Color;
  radius: number;
}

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
const STROKED = ["x", "+"];
const STROKE_WIDTH = 1.2;
/** More elements than this would hold the page up, so they are drawn as one image. */
const MAX_ELEMENTS = 1000;
const PIXELS_PER_POINT = 2.5;

export function drawMarkers({ points, shape, colors, sizes }: Markers, frame: Frame): SVGElement {
  const marks = points.flatMap((point, position): Mark[] => {
    const at = frame.place(point);
    const [color, size] = [colors[position % colors.length], sizes[position % sizes.length]];
    return at && frame.contains(at) && color && size ? [{ at, color, radius: size / 2 }] : [];
  });
  if (marks.length > MAX_ELEMENTS) {
    return asImage(marks, shape, frame);
  }
  const draw = ({ at, color, radius }: Mark): SVGElement =>
    svg("path", {
      d: MARKERS[shape] ?? DISC,
      transform: `translate(${at}) scale(${radius})`,
      ...(STROKED.includes(shape)
        ? { stroke: paint(color), "stroke-width": STROKE_WIDTH / radius }
        : { fill: paint(color) }),
    });
  return svg("g", {}, marks.map(draw));
}

function asImage(marks: Mark[], shape: string, frame: Frame): SVGElement {
  const [x, y, right, bottom] = frame.box;
  const [width, height] = [right - x, bottom - y];
  const canvas = html("canvas", {
    width: width * PIXELS_PER_POINT,
    height: height * PIXELS_PER_POINT,
  });
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  if (pen === null) {
    throw new Error("the browser gave no canvas");
  }
  const outline = new Path2D(MARKERS[shape] ?? DISC);
  for (const { at, color, radius } of marks) {
    pen.setTransform(PIXELS_PER_POINT, 0, 0, PIXELS_PER_POINT, 0, 0);
    pen.transform(radius, 0, 0, radius, at[0] - x, at[1] - y);
    if (STROKED.includes(shape)) {
      [pen.strokeStyle, pen.lineWidth] = [paint(color), STROKE_WIDTH / radius];
      pen.stroke(outline);
    } else {
      pen.fillStyle = paint(color);
      pen.fill(outline);
    }
  }
  return svg("image", { href: canvas.toDataURL(), x, y, width, height });
}
