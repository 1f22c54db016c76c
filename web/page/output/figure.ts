/** Makes an element of a figure's SVG, which script/src/matplotlib/render/svg.rs writes. */
import { flatten } from "./markers";

const PIXELS_PER_POINT = 96 / 72;

/** At the screen's size, whatever the figure's dpi. */
export function drawFigure(markup: string): SVGSVGElement {
  const drawing = new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
  if (!(drawing instanceof SVGSVGElement)) {
    throw new Error("it is not SVG");
  }
  const { width, height } = drawing.viewBox.baseVal;
  drawing.setAttribute("width", String(Math.round(width * PIXELS_PER_POINT)));
  drawing.setAttribute("height", String(Math.round(height * PIXELS_PER_POINT)));
  for (const markers of drawing.querySelectorAll(".markers")) {
    flatten(markers, width, height);
  }
  return document.adoptNode(drawing);
}

/** All that does not depend on its dpi. */
export function lookOf(markup: string): string {
  return markup.slice(markup.indexOf("viewBox"));
}
