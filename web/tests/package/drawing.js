// Draws on the demo's canvas with the mouse.

/** For each digit, some ways to draw it, as SVG paths on a canvas 100 wide. */
export const DIGITS = [
  ["M50 12 C15 15 15 88 50 88 C85 88 85 12 48 14", "M30 8 C8 10 8 50 26 50 C46 50 46 8 28 9"],
  ["M50 10 L50 90", "M72 20 L52 80"],
  ["M28 30 C35 5 80 10 68 40 C60 58 40 70 25 86 L80 85"],
  ["M28 20 C70 0 85 40 45 48 C95 50 75 105 26 82"],
  ["M35 12 L24 56 L80 55 M66 14 L64 90", "M62 90 L62 10 L20 62 L82 62"],
  ["M36 14 L31 48 C85 30 88 105 26 82 M36 14 L76 13"],
  ["M66 12 C25 25 15 90 52 88 C85 85 78 40 30 60"],
  ["M24 16 L76 15 L42 90", "M24 16 L76 15 L46 90 M38 52 L80 51"],
  ["M68 22 C55 0 10 20 48 48 C95 80 45 100 30 80 C18 60 70 45 68 22"],
  [
    "M70 22 C50 0 12 30 36 48 C50 55 68 42 70 22 L64 90",
    "M70 24 C50 0 12 30 36 48 C50 55 68 42 70 24 C78 70 66 95 32 84",
  ],
];

/** The points of each stroke of a path. */
function trace(path) {
  return path.match(/M[^M]+/g).map((stroke) => {
    const line = document.createElementNS("http://www.w3.org/2000/svg", "path");
    line.setAttribute("d", stroke);
    const step = line.getTotalLength() / 12;
    const points = Array.from({ length: 13 }, (_, index) => line.getPointAtLength(index * step));
    return points.map(({ x, y }) => [x / 100, y / 100]);
  });
}

/** Clears the canvas, draws a path, and gives the digit that the page sees in the whole of it. */
export async function read(page, path) {
  const output = page.getByRole("status");
  await output.filter({ hasNotText: "Loading" }).waitFor();
  await page.getByRole("button", { name: "Clear" }).click();
  const box = await page.locator("canvas").boundingBox();
  for (const stroke of await page.evaluate(trace, path)) {
    await output.evaluate((element) => element.replaceChildren());
    for (const [index, [x, y]] of stroke.entries()) {
      await page.mouse.move(box.x + x * box.width, box.y + y * box.height);
      if (index === 0) {
        await page.mouse.down();
      }
    }
    await page.mouse.up();
    await output.filter({ hasText: /./ }).waitFor({ state: "attached" });
  }
  return Number.parseInt(await output.textContent(), 10);
}
