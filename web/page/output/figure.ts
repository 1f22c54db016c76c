/** Draws one of pyplot's figures as SVG. script/src/matplotlib/render/figure.rs describes each field. */
import { svg } from "../shell/dom";
import { type Box, Frame, type Pair } from "./frame";
import { drawShape, lettering, type Shape } from "./shapes";

export interface Figure {
  number: number;
  size: Pair;
  dpi: number;
  title: string;
  plots: Plot[];
}

interface Plot {
  box: Box;
  title: string;
  framed: boolean;
  x: Axis;
  y: Axis;
  shapes: Shape[];
}

interface Axis {
  limits: Pair;
  ticks: [number, string][];
  label: string;
  opposite: boolean;
  grid: boolean;
}

// In points.
const RULE = 0.8;
const TICK = 3.5;
const GAP = 3;
const LABEL = 10;
const TITLE = 12;
const DIGIT_WIDTH = 6.4;
const POINTS_PER_INCH = 72;

/** It is on white in a dark page too: any of its colours may stand for a number, even black. */
export function drawFigure(figure: Figure, dpi: number): SVGSVGElement {
  const [width, height] = figure.size;
  const scale = dpi / POINTS_PER_INCH;
  const titles = [figure.title, ...figure.plots.map((plot) => plot.title)].filter(Boolean);
  const attributes = {
    viewBox: `0 0 ${width} ${height}`,
    width: Math.round(width * scale),
    height: Math.round(height * scale),
    role: "img",
    "aria-label": ["Figure", ...titles].join(": "),
    "font-family": "system-ui, sans-serif",
  };
  return svg("svg", attributes, [
    svg("rect", { width, height, fill: "white" }),
    lettering(figure.title, [width / 2, 2 * GAP], TITLE, [1, 0]),
    ...figure.plots.map(drawPlot),
  ]);
}

function drawPlot(plot: Plot): SVGElement {
  const [left, top, right, bottom] = plot.box;
  const frame = new Frame(plot.box, { x: plot.x.limits, y: plot.y.limits });
  const grid = [
    ...(plot.x.grid ? plot.x.ticks : []).map(([value]) => `M${frame.x(value)} ${top}V${bottom}`),
    ...(plot.y.grid ? plot.y.ticks : []).map(([value]) => `M${left} ${frame.y(value)}H${right}`),
  ];
  const x = drawAxis(plot.x, true, frame);
  return svg("g", {}, [
    rule(grid.join(""), 0.15),
    ...plot.shapes.map((shape) => drawShape(shape, frame)),
    rule(plot.framed ? `M${left} ${top}H${right}V${bottom}H${left}Z` : "", 0.7),
    x.drawing,
    drawAxis(plot.y, false, frame).drawing,
    lettering(plot.title, [(left + right) / 2, Math.min(x.reach, top) - GAP], TITLE, [1, 2]),
  ]);
}

/** Its ticks and labels, and how far out they reach. */
function drawAxis(axis: Axis, isX: boolean, frame: Frame): { drawing: SVGElement; reach: number } {
  const [left, top, right, bottom] = frame.box;
  const isAfter = isX !== axis.opposite;
  const [before, after] = isX ? [top, bottom] : [left, right];
  const out = (distance: number): number => (isAfter ? after + distance : before - distance);
  const pair = (along: number, across: number): Pair => (isX ? [along, across] : [across, along]);
  const anchor = isAfter ? 0 : 2;

  const parts: SVGElement[] = [];
  let depth = 0;
  for (const [value, label] of axis.ticks) {
    const along = isX ? frame.x(value) : frame.y(value);
    parts.push(rule(`M${pair(along, out(0))}L${pair(along, out(TICK))}`, 0.7));
    parts.push(lettering(label, pair(along, out(TICK + GAP)), LABEL, pair(1, anchor)));
    depth = Math.max(depth, TICK + GAP + (isX ? LABEL : DIGIT_WIDTH * label.length));
  }
  const place = pair(isX ? (left + right) / 2 : (top + bottom) / 2, out(depth + GAP));
  const label = lettering(axis.label, place, LABEL, [1, anchor]);
  parts.push(isX ? label : svg("g", { transform: `rotate(-90 ${place})` }, [label]));
  depth += axis.label ? (GAP + LABEL) * axis.label.split("\n").length : 0;
  return { drawing: svg("g", {}, parts), reach: out(depth) };
}

function rule(d: string, opacity: number): SVGElement {
  return svg("path", { d, opacity, fill: "none", stroke: "black", "stroke-width": RULE });
}
