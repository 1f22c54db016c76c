/** The page: a script, Run, Stop and the output. */
import { describe, type News, type Report } from "./messages";
import { run } from "./run";

function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) {
    throw new Error(`the page has no #${id}`);
  }
  return found;
}

const script = element("script", HTMLTextAreaElement);
const output = element("output", HTMLPreElement);
const device = element("device", HTMLParagraphElement);
const status = element("status", HTMLSpanElement);
const runButton = element("run", HTMLButtonElement);
const stopButton = element("stop", HTMLButtonElement);

let stop: (() => void) | undefined;
let startTime = 0;
let isScrollDue = false;

function show(text: string, isError: boolean): void {
  const span = document.createElement("span");
  span.textContent = text;
  span.classList.toggle("error", isError);
  output.append(span);
  // Scrolling lays the text out, which is too slow to do for each line.
  if (!isScrollDue) {
    isScrollDue = true;
    requestAnimationFrame(() => {
      isScrollDue = false;
      output.scrollTop = output.scrollHeight;
    });
  }
}

function end(verdict: string): void {
  stop?.();
  stop = undefined;
  status.textContent = `${verdict} after ${((performance.now() - startTime) / 1000).toFixed(2)} s`;
  runButton.disabled = false;
  stopButton.disabled = true;
}

function hear(news: News): void {
  switch (news.kind) {
    case "started":
      device.textContent = `WebGPU: ${news.adapter}`;
      break;
    case "started-on-cpu":
      device.textContent = `Using the CPU interpreter, since ${news.reason}.`;
      break;
    case "output":
      show(news.text, news.isError);
      break;
    case "finished": {
      const report: Report = JSON.parse(news.report);
      if (report.error !== null) {
        show(`${report.error}\n`, true);
      }
      end(report.status === 0 ? "Finished" : "Failed");
      break;
    }
    case "failed":
      show(`${news.message}\n`, true);
      end("Failed");
      break;
  }
}

function start(): void {
  stop?.();
  output.replaceChildren();
  status.textContent = "Running…";
  runButton.disabled = true;
  stopButton.disabled = false;
  startTime = performance.now();
  try {
    stop = run({ job: JSON.stringify({ path: "script.py", source: script.value }) }, hear);
  } catch (error) {
    hear({ kind: "failed", message: describe(error) });
  }
}

runButton.addEventListener("click", start);
stopButton.addEventListener("click", () => end("Stopped"));
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    start();
  }
});
