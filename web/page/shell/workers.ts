/** Keeps a worker ready, with the module compiled and a device open, so that Run starts at once. */
import {
  type Ending,
  isEnding,
  type News,
  type Opened,
  type Order,
  type Progress,
  type Setup,
} from "../messages";
import { Runner } from "../run";
import { unpack } from "../unpack";
import { showDevice, showFailure } from "./device";
import { get } from "./site";

export type Outcome = Ending | { kind: "stopped" };

export class Workers {
  /** What the latest worker runs on. */
  device: Opened | undefined;
  private setup: Promise<Setup> | undefined;
  private spare = this.start();

  /** Does one job. The next worker starts only after it, so as to take no time from it. */
  async run(order: Order, stop: AbortSignal, hear: (news: Progress) => void): Promise<Outcome> {
    if (stop.aborted) {
      return { kind: "stopped" };
    }
    const runner = this.spare.isOver ? this.start() : this.spare;
    const outcome = await new Promise<Outcome>((end) => {
      stop.onabort = () => {
        runner.stop();
        end({ kind: "stopped" });
      };
      runner.listener = (news) => (isEnding(news) ? end(news) : this.hear(news, hear));
      runner.give(order);
    });
    this.spare = this.start();
    return outcome;
  }

  private start(): Runner {
    this.setup ??= compile().catch((error) => {
      // The next worker tries again.
      this.setup = undefined;
      throw error;
    });
    return new Runner(this.setup, (news) => this.hear(news));
  }

  private hear(news: News, progress?: (news: Progress) => void): void {
    if (news.kind === "started" || news.kind === "started-on-cpu") {
      this.device = news;
      showDevice(news);
    } else if (news.kind === "failed") {
      showFailure(news.message);
    } else if (!isEnding(news)) {
      progress?.(news);
    }
  }
}

async function compile(): Promise<Setup> {
  const module = await unpack(await get("lockstep.wasm.xz"));
  return { kind: "setup", module, mayUseCpu: true };
}
