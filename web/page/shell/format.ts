/** Numbers as people read them. */

export function formatCount(count: number): string {
  return count.toLocaleString("en");
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatBytes(bytes: number): string {
  return scaled(bytes, ["B", "kB", "MB", "GB"]);
}

export function formatSeconds(seconds: number): string {
  return scaled(seconds * 1e6, ["µs", "ms", "s"]);
}

/** To three digits, in whichever of `units` fits. Each is a thousand of the one before. */
function scaled(amount: number, [unit, ...larger]: string[]): string {
  if (amount >= 999.5 && larger.length > 0) {
    return scaled(amount / 1000, larger);
  }
  return `${Number(amount.toPrecision(3))} ${unit}`;
}

/** Such as `3–5, 9`. */
export function formatLines(lines: Set<number>): string {
  const starts = [...lines].filter((line) => !lines.has(line - 1)).sort((a, b) => a - b);
  const run = (start: number): string => {
    let end = start;
    while (lines.has(end + 1)) {
      end += 1;
    }
    return end === start ? `${start}` : `${start}–${end}`;
  };
  return starts.map(run).join(", ");
}
