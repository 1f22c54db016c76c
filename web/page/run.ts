/** Runs a script in a worker of its own, so that it can be stopped and leaves nothing behind. */
import type { News, Order } from "./messages";

/** Starts the run, and returns a function that stops it. */
export function run(order: Order, listener: (news: News) => void): () => void {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  const stop = (): void => {
    worker.onmessage = null;
    worker.onerror = null;
    worker.terminate();
  };
  const hear = (news: News): void => {
    if (news.kind === "finished" || news.kind === "failed") {
      stop();
    }
    listener(news);
  };
  worker.onmessage = (event: MessageEvent<News>) => hear(event.data);
  worker.onerror = (event) => {
    hear({ kind: "failed", message: event.message ?? "the worker could not be loaded" });
  };
  worker.postMessage(order);
  return stop;
}
