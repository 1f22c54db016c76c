/** The page that `lockstep run --backend browser` opens: it does the command line's job. */
import { BUNDLES } from "../generated/bundles";
import { Runner } from "./run";
import { unpack } from "./unpack";

async function post(path: string, body = ""): Promise<string> {
  const response = await fetch(path, { method: "POST", body });
  if (!response.ok) {
    throw new Error(`the command line answered ${response.status}`);
  }
  return response.text();
}

const session = `/session/${await post(`/claim/${location.hash.slice(1)}`)}`;

// This request is never answered, so each side learns at once if the other dies.
post(`${session}/lifeline`).catch(() => close());

/** One at a time, so that the command line hears things in order. */
let sent: Promise<unknown> = Promise.resolve();
function forward(route: string, body: string): void {
  sent = sent.then(() => post(`${session}/${route}`, body)).catch(() => close());
}

const job = await post(`${session}/job`);
const program = fetch("lockstep.wasm.xz")
  .then(unpack)
  .then((module) => ({ code: "worker.js", module }));
const runner = new Runner(program, "webgpu", (news) => {
  if (news.kind === "started") {
    forward("started", news.adapter);
  } else if (news.kind === "finished") {
    forward("finished", news.report);
  } else if (news.kind === "failed") {
    forward("failed", news.message);
  }
});
const python = Object.entries(BUNDLES).map(([name, url]) => [name, { name, url }]);
runner.give({ kind: "execute", job, host: `${session}/host`, python: Object.fromEntries(python) });
