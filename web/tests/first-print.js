// A benchmark: the time from a click on Run to the first example's first and last output, and the
// gzipped size of all that the page has fetched to be ready.
//
//   LOCKSTEP_ADAPTER=hardware node tests/first-print.js [RUNS]
//
// The first run is in a new browser, whose caches are all empty. site.js lists the variables.
import { gzipped } from "./first-load.js";
import { launch, SITE, serve } from "./site.js";

/** How long the visitor reads before each Run. */
const PAUSE_MILLISECONDS = 1000;

/** In the page. A time is that of the frame that shows the output. */
function timeRun() {
  const [log, status] = ["log", "status"].map((id) => document.getElementById(id));
  const [start, times] = [performance.now(), []];
  const printed = new MutationObserver(() => {
    if (log.textContent !== "") {
      requestAnimationFrame(() => times.push(performance.now() - start));
    }
  });
  printed.observe(log, { childList: true, subtree: true, characterData: true });
  document.getElementById("run").click();
  return new Promise((ended) => {
    const end = () => ended({ first: times[0], last: times.at(-1), verdict: status.textContent });
    const finished = new MutationObserver(() => {
      if (status.className !== "busy") {
        printed.disconnect();
        finished.disconnect();
        requestAnimationFrame(end);
      }
    });
    finished.observe(status, { childList: true });
  });
}

const [{ url, requests }, browser] = await Promise.all([serve(SITE), launch()]);
const page = await browser.newPage();
await page.goto(url);
const device = page.locator("#device", { hasText: /WebGPU|CPU/ });
console.log(await device.textContent());
console.log(`ready ${await page.evaluate(() => performance.now().toFixed())} ms after navigation`);
const fetched = [...new Set(requests)];
for (let run = 1; run <= Number(process.argv[2] ?? 5); run++) {
  await page.waitForTimeout(PAUSE_MILLISECONDS);
  const { first, last, verdict } = await page.evaluate(timeRun);
  console.log(`run ${run}: first ${first?.toFixed()} ms, last ${last?.toFixed()} ms (${verdict})`);
}
await browser.close();

console.log(`first load: ${gzipped(fetched)} bytes in ${fetched.length} files`);
