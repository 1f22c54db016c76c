/** The view of the pool's memory over the last run. */
import type { PoolHistory, Report } from "../messages";
import { element, html, oncePerFrame, svg } from "../shell/dom";
import { formatBytes, formatCount } from "../shell/format";

// In pixels.
const HEIGHT = 280;
const MARGIN = { left: 64, top: 12, right: 16, bottom: 44 };

export class MemoryView {
  private readonly panel = element("memory", HTMLElement);
  private readonly chart = element("memory-chart", HTMLDivElement);
  private readonly refresh = oncePerFrame(() => this.draw());
  private pool: PoolHistory | undefined;
  private counts: Report["counts"] | undefined;

  constructor() {
    new ResizeObserver(this.refresh).observe(this.chart);
  }

  show(pool: PoolHistory | undefined): void {
    [this.pool, this.counts] = [pool, undefined];
    this.refresh();
  }

  /** A run that is stopped gives none. */
  addCounts(counts: Report["counts"]): void {
    this.counts = counts;
    this.refresh();
  }

  private draw(): void {
    const { pool, counts } = this;
    const most = (series: "used" | "held"): number =>
      Math.max(0, ...(pool?.points ?? []).map((point) => point[series]));
    this.panel.classList.toggle("empty", most("held") === 0);
    if (pool === undefined || most("held") === 0) {
      return;
    }
    const figures = {
      "Most in use": formatBytes(most("used")),
      "Most held": formatBytes(most("held")),
      "Driver allocations": counts ? formatCount(counts.driver_allocations) : "–",
      "Buffers reused": counts ? formatCount(counts.pool_hits) : "–",
    };
    element("memory-figures", HTMLDListElement).replaceChildren(
      ...Object.entries(figures).map(([name, value]) =>
        html("div", {}, html("dt", {}, name), html("dd", {}, value)),
      ),
    );
    if (this.chart.clientWidth > 0) {
      this.chart.replaceChildren(drawChart(pool, most("held"), this.chart.clientWidth));
    }
  }
}

function drawChart({ runs, stride, points }: PoolHistory, most: number, width: number): SVGElement {
  const [left, right, bottom] = [MARGIN.left, width - MARGIN.right, HEIGHT - MARGIN.bottom];
  const step = tickStep(most, 4);
  const ceiling = Math.ceil(most / step) * step;
  const x = (run: number): number => left + ((right - left) * Math.min(run, runs)) / runs;
  const y = (bytes: number): number => bottom - ((bottom - MARGIN.top) * bytes) / ceiling;

  const series = (name: "used" | "held"): SVGElement => {
    const steps = points.map((point, at) => `V${y(point[name])}H${x((at + 1) * stride)}`).join("");
    return svg("g", { class: name }, [
      svg("path", { class: "area", d: `M${left} ${bottom}${steps}V${bottom}Z` }),
      svg("path", { class: "edge", d: `M${left} ${y(points[0]?.[name] ?? 0)}${steps}` }),
    ]);
  };
  const label = (text: string, x: number, y: number, anchor: string): SVGElement =>
    svg("text", { x, y, "text-anchor": anchor }, [text]);
  const attributes = { width, height: HEIGHT, role: "img", "aria-label": "The pool's memory" };
  return svg("svg", attributes, [
    ...ticks(ceiling, step).flatMap((bytes) => [
      svg("path", { class: "grid", d: `M${left} ${y(bytes)}H${right}` }),
      label(formatBytes(bytes), left - 8, y(bytes) + 4, "end"),
    ]),
    series("held"),
    series("used"),
    ...ticks(runs, tickStep(runs, width / 110)).map((run) =>
      label(formatCount(run), x(run), bottom + 18, "middle"),
    ),
    label("Submissions to the GPU", (left + right) / 2, HEIGHT - 4, "middle"),
  ]);
}

/** A whole number that starts with 1, 2 or 5, and parts `span` into at most `count`. */
function tickStep(span: number, count: number): number {
  const least = Math.max(1, span / count);
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
}

function ticks(end: number, step: number): number[] {
  return Array.from({ length: Math.floor(end / step) + 1 }, (_, position) => position * step);
}
