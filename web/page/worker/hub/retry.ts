/** When to ask the hub again, after it was busy or a download broke off. */
import { tell } from "../tell";

/** The seconds before each further try, where the server names none. */
const WAITS = [1, 2, 4, 8, 8];
/** The hub counts requests over five minutes. A server that wants more has refused. */
const LONGEST_WAIT = 300;

/** The tries that are left for one request. */
export class Retries {
  private readonly waits = [...WAITS];

  constructor(private readonly title: string) {}

  /** Waits and says so, if the answer is one that may change and a try is left. */
  async afterAnswer({ status, headers }: Response): Promise<boolean> {
    const mayChange = status === 429 || status >= 500;
    return mayChange && this.wait(`the server answered ${status}`, asked(headers));
  }

  /** Likewise after any `trouble`, for as long as the server has `asked` if it has. */
  async wait(trouble: string, asked?: number): Promise<boolean> {
    const usual = this.waits.shift();
    const seconds = usual && (asked ?? usual);
    if (seconds === undefined || seconds > LONGEST_WAIT) {
      return false;
    }
    const text = `${this.title}: ${trouble}; trying again in ${Math.round(seconds)} s\n`;
    tell({ kind: "output", text, isError: true });
    await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
    return true;
  }
}

/** The seconds of `Retry-After`, or those until the hub's own `RateLimit` starts afresh. */
function asked(headers: Headers): number | undefined {
  const after = headers.get("retry-after") ?? headers.get("ratelimit")?.match(/r=0; *t=(\d+)/)?.[1];
  const text = after?.trim() ?? "";
  const seconds = /^\d+$/.test(text) ? Number(text) : (Date.parse(text) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(seconds, 0);
}
