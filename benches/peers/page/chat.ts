/** Times the chat library that the address names, as in `#wllama`, for chat.py. */
import { AutoModelForCausalLM, AutoTokenizer, env, type Tensor } from "@huggingface/transformers";
import { Wllama } from "@wllama/wllama";
import { fail, start, tell } from "./news";
import { entry } from "./peer";

/** Continues `prompt` greedily by so many tokens, with nothing kept from an earlier call. */
type Generate = (prompt: string, tokens: number) => Promise<string>;

/** The calls that chat.py asks for, each of which is made so many times. */
type Plan = { calls: [prompt: string, tokens: number][]; repeats: number };

function beside(name: string): string {
  return new URL(name, location.href).href;
}

async function wllama(): Promise<Generate> {
  const config = { suppressNativeLog: true, skipVersionCheck: true };
  const engine = new Wllama({ default: beside("wllama.wasm") }, config);
  engine.setCompat(null);
  const file = await (await fetch("model.gguf")).blob();
  await engine.loadModel([file], { n_ctx: 1024, n_gpu_layers: 999 });
  return async (prompt, tokens) => {
    const options = { max_tokens: tokens, temperature: 0, ignore_eos: true, cache_prompt: false };
    const { choices, usage } = await engine.createCompletion({ prompt, ...options });
    if (usage.completion_tokens !== tokens) {
      throw new Error(`it made ${usage.completion_tokens} tokens, and not ${tokens}`);
    }
    return choices[0]?.text ?? "";
  };
}

async function transformersJs(dtype: "q4" | "q4f16"): Promise<Generate> {
  Object.assign(env, { allowRemoteModels: false, allowLocalModels: true, useBrowserCache: false });
  Object.assign(env, { localModelPath: new URL(".", location.href).pathname, useWasmCache: false });
  const runtime = beside("ort-wasm-simd-threaded.asyncify");
  const wasmPaths = { mjs: `${runtime}.mjs`, wasm: `${runtime}.wasm` };
  Object.assign(env.backends.onnx.wasm ?? {}, { wasmPaths });
  const tokenizer = await AutoTokenizer.from_pretrained("model");
  const model = await AutoModelForCausalLM.from_pretrained("model", { device: "webgpu", dtype });
  return async (prompt, tokens) => {
    const inputs = tokenizer(prompt);
    const options = { max_new_tokens: tokens, do_sample: false };
    const [ids = []] = ((await model.generate({ ...inputs, ...options })) as Tensor).tolist();
    if (ids.length !== inputs.input_ids.size + tokens) {
      throw new Error(`it stopped before ${tokens} tokens`);
    }
    return tokenizer.decode(ids.slice(-tokens));
  };
}

const LIBRARIES: Record<string, () => Promise<Generate>> = {
  wllama,
  "transformers.js-q4": () => transformersJs("q4"),
  "transformers.js-q4f16": () => transformersJs("q4f16"),
};

async function main(): Promise<void> {
  await start("");
  const { calls, repeats }: Plan = await (await fetch("plan.json")).json();
  const generate = await entry(LIBRARIES, location.hash.slice(1))();
  const seconds: number[][] = [];
  let text = "";
  for (const [prompt, tokens] of calls) {
    const times: number[] = [];
    for (let turn = 0; turn < repeats; turn++) {
      const begun = performance.now();
      text = await generate(prompt, tokens);
      times.push((performance.now() - begun) / 1000);
    }
    seconds.push(times);
  }
  await tell({ kind: "finished", timing: { seconds, text } });
}

await main().catch(fail);
