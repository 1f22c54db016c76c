/** The worker: loads the module, opens a device and does one job. */
import init, { Engine, type Surroundings } from "../generated/lockstep";
import { nameAdapter } from "./adapter";
import { describe, type News, type Order } from "./messages";

/** Past either, output is dropped: an endless `print` would leave the page no time for Stop. */
const MAX_PRINTS = 20_000;
const MAX_CHARACTERS = 1_000_000;

function tell(news: News): void {
  postMessage(news);
}

function fail(error: unknown): void {
  tell({ kind: "failed", message: describe(error) });
}

function cappedPrinter(): Surroundings["print"] {
  let prints = 0;
  let room = MAX_CHARACTERS;
  return (text, isError) => {
    if (room < 0) {
      return;
    }
    tell({ kind: "output", text: text.slice(0, room), isError });
    prints += 1;
    room = prints < MAX_PRINTS ? room - text.length : -1;
    if (room < 0) {
      tell({ kind: "output", text: "\n[The rest of the output is not shown.]\n", isError: true });
    }
  };
}

/** A script waits for a file where it stands, so this blocks, as only a worker may. */
function send(host: string | undefined, body: Uint8Array<ArrayBuffer>): Uint8Array {
  if (host === undefined) {
    throw new Error("there is no command line to ask");
  }
  const request = new XMLHttpRequest();
  request.open("POST", host, false);
  request.responseType = "arraybuffer";
  request.send(body);
  if (request.status !== 200) {
    throw new Error(`the command line answered ${request.status}`);
  }
  return new Uint8Array(request.response);
}

async function open({ host }: Order): Promise<Engine> {
  const outside: Surroundings = {
    now: () => (performance.timeOrigin + performance.now()) / 1000,
    crash: (message) => fail(`Lockstep crashed: ${message}`),
    print: cappedPrinter(),
    send: (request) => send(host, request),
  };
  try {
    const adapter = await nameAdapter();
    const engine = await Engine.webgpu(outside);
    tell({ kind: "started", adapter });
    return engine;
  } catch (error) {
    if (host !== undefined) {
      throw error;
    }
    tell({ kind: "started-on-cpu", reason: describe(error) });
    return Engine.cpu(outside);
  }
}

// Whatever is thrown, here or in a task of the module's, ends up in one of these two.
addEventListener("unhandledrejection", (event) => fail(event.reason));
addEventListener("error", (event) => fail(event.error ?? event.message));

addEventListener("message", async ({ data: order }: MessageEvent<Order>) => {
  await init({ module_or_path: new URL("lockstep.wasm", import.meta.url) });
  const engine = await open(order);
  tell({ kind: "finished", report: await engine.execute(order.job, order.host !== undefined) });
});
