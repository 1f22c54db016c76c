// Visits the folder that `lockstep site` wrote, for tests/sites/published.rs: presses Run and then
// Check, and prints what the page shows as JSON.
import { launch, serve } from "./site.js";

const [{ url }, browser] = await Promise.all([serve(process.argv[2]), launch()]);
try {
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  await page.goto(url);
  const once = (selector, hasText) => page.locator(selector, { hasText }).textContent();

  await page.locator("#run:enabled").waitFor();
  await page.getByLabel("Device").selectOption("webgpu");
  await page.locator("#run").click();
  await once("#status", /^(Finished|Failed|Exited)/);
  const output = await page.locator("#log").textContent();
  await page.locator("#start-check").click();
  const verdict = await once("#verdict-title", /^(?!Checking)/);
  const remarks = await page.locator("#check-remarks").textContent();
  const device = await page.locator("#device").textContent();
  console.log(JSON.stringify({ device, output, verdict, remarks }));
} finally {
  await browser.close();
}
