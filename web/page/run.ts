/** A worker does one job, so that it can be stopped at any moment and leaves nothing behind. */
import { describe, isEnding, type News, type Order, type Setup } from "./messages";

export class Runner {
  /** Whether it has ended, or been stopped. It then says no more. */
  isOver = false;
  private readonly worker = new Worker("worker.js", { type: "module" });
  private readonly setUp: Promise<void>;

  /** Starts the worker, which opens its device and waits. */
  constructor(
    setup: Promise<Setup>,
    public listener: (news: News) => void,
  ) {
    const fail = (message: string): void => this.hear({ kind: "failed", message });
    this.worker.onmessage = (event: MessageEvent<News>) => this.hear(event.data);
    this.worker.onerror = (event) => fail(event.message ?? "the worker could not be loaded");
    this.setUp = setup
      .then((ready) => this.worker.postMessage(ready))
      .catch((error) => fail(describe(error)));
  }

  give(order: Order): void {
    this.setUp.then(() => this.worker.postMessage(order));
  }

  stop(): void {
    this.isOver = true;
    this.worker.terminate();
  }

  private hear(news: News): void {
    if (this.isOver) {
      return;
    }
    if (isEnding(news)) {
      this.stop();
    }
    this.listener(news);
  }
}
