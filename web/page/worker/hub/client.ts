/** The hub's side of a download. */
import { describe } from "../../messages";
import { tell } from "../tell";
import type { HubFile } from "./cache";
import { Draft } from "./draft";
import { Retries } from "./retry";

/** The part of what `huggingface_hub` asks that has a meaning here. It has checked the names. */
export interface HubRequest {
  url: string;
  title: string;
  /** Such as `models--owner--name`. */
  folder: string;
  revision: string;
  name: string;
  source: "cache" | "hub" | "either";
  token: { text?: string } | null;
  /** The seconds that the hub may take to describe a file. */
  etag_timeout: number;
}

/** The hub has answered, and said no. */
export class Refusal {
  readonly status: number;
  readonly code: string | null;

  constructor({ status, headers }: Response) {
    [this.status, this.code] = [status, headers.get("x-error-code")];
  }
}

/** The hub has not answered. */
export class Unreachable extends Error {}

/** Why a try brought too little, and whether another could go on from there. */
interface Trouble {
  why: string;
  mayResume: boolean;
}

const REPORT_MILLISECONDS = 100;

/** For one file. A `commit` that is empty stands for whichever the revision is at. */
export class Client {
  /** The address of the repository's revision, which the file's name follows. */
  readonly revision: string;

  constructor(
    private readonly request: HubRequest,
    private readonly isCached: boolean,
  ) {
    this.revision = request.url.split("/").slice(0, -request.name.split("/").length).join("/");
  }

  /** The commit that the revision is at now. */
  async findCommit(): Promise<string> {
    const { headers } = await this.send("HEAD", this.request.url);
    // A page cannot see the headers of a redirect, and for a large file only that has the commit.
    const commit = headers.get("x-repo-commit") ?? (await this.askApi().catch(() => ""));
    return isCommit(commit) ? commit : "";
  }

  async findEtag(commit: string): Promise<string> {
    return etagOf(await this.send("HEAD", this.addressAt(commit)));
  }

  /** Goes on from what an earlier try or run has left, for as long as tries bring more. */
  async download(commit: string): Promise<HubFile> {
    const { title } = this.request;
    const [url, draft] = [this.addressAt(commit), await Draft.recall(this.request.url)];
    if (draft.size > 0) {
      const head = await this.send("HEAD", url);
      if (etagOf(head) !== draft.etag || draft.size >= length(head)) {
        await draft.startAgain("");
      }
    }
    for (let retries = new Retries(title); ; ) {
      const before = draft.size;
      const trouble = await this.fetchRest(url, draft);
      if (trouble === undefined) {
        return { contents: draft.contents(), commit, etag: draft.etag };
      }
      if (draft.size > before) {
        retries = new Retries(title);
      } else if (!trouble.mayResume || !(await retries.wait(trouble.why))) {
        throw new Error(trouble.why);
      }
    }
  }

  /** Nothing if the draft is then whole. */
  private async fetchRest(url: string, draft: Draft): Promise<Trouble | undefined> {
    const start = draft.size;
    let response: Response;
    try {
      response = await this.send("GET", url, { from: start });
    } catch (error) {
      if (error instanceof Unreachable && start > 0) {
        return { why: error.message, mayResume: true };
      }
      throw error;
    }
    const isPart = response.status === 206;
    const range = response.headers.get("content-range") ?? `bytes ${start}-`;
    if (isPart && !(range.startsWith(`bytes ${start}-`) && etagOf(response) === draft.etag)) {
      await draft.startAgain("");
      throw new Error("the server sent another part than was asked for: try again");
    }
    if (!isPart) {
      await draft.startAgain(etagOf(response));
    }
    // If the file comes compressed, this is less than it will be.
    const promised = length(response)
      ? draft.size + length(response)
      : await this.send("HEAD", url).then(length, () => 0);
    const hasEnded = await this.receive(response, draft, promised);
    const why = `it ended after ${draft.size} of its ${promised} bytes`;
    return hasEnded && draft.size >= promised ? undefined : { why, mayResume: isPart || !start };
  }

  /** Whether the body ended, and did not break off. */
  private async receive({ body }: Response, draft: Draft, promised: number): Promise<boolean> {
    const report = (total = draft.size <= promised ? promised : 0): void =>
      tell({ kind: "download", name: this.request.title, received: draft.size, total });
    const [reader, timer] = [body?.getReader(), setInterval(() => report(), REPORT_MILLISECONDS)];
    report();
    try {
      for (let part = await reader?.read(); part?.value; part = await reader?.read()) {
        await draft.append(part.value);
      }
      report(Math.max(draft.size, promised));
      return true;
    } catch {
      return false;
    } finally {
      clearInterval(timer);
    }
  }

  private addressAt(commit: string): string {
    const { url } = this.request;
    const name = url.slice(this.revision.length);
    return commit ? this.revision.replace(/[^/]+$/, commit) + name : url;
  }

  private async askApi(): Promise<string> {
    const { folder, revision } = this.request;
    const [kind, ...names] = folder.split("--");
    const depth = (kind === "models" ? 0 : 1) + names.length + 2;
    const endpoint = this.revision.split("/").slice(0, -depth).join("/");
    const path = `api/${kind}/${names.join("/")}/revision/${encodeURIComponent(revision)}`;
    return (await (await this.send("GET", `${endpoint}/${path}?expand=sha`)).json()).sha;
  }

  /** It throws a `Refusal` for any status but success. Only a `download` may take long. */
  private async send(method: string, url: string, download?: { from: number }): Promise<Response> {
    const { title, token, etag_timeout } = this.request;
    const headers = {
      // A browser drops the token when it follows a redirect to another origin.
      ...(token?.text && { authorization: `Bearer ${token.text}` }),
      ...(download?.from && { range: `bytes=${download.from}-` }),
    };
    for (const retries = new Retries(title); ; ) {
      const signal = download ? null : AbortSignal.timeout(Math.ceil(1000 * etag_timeout));
      const response = await fetch(url, { method, headers, signal, cache: "no-store" }).catch(
        (error) => Promise.reject(new Unreachable(describe(error))),
      );
      if (response.ok) {
        return response;
      }
      // Nobody should wait for a busy hub to confirm what is cached.
      if ((this.isCached && !download) || !(await retries.afterAnswer(response))) {
        throw new Refusal(response);
      }
    }
  }
}

export function isCommit(revision: string): boolean {
  return /^[0-9a-f]{40}$/.test(revision);
}

function etagOf({ headers }: Response): string {
  return headers.get("etag")?.replace(/^W\//, "") ?? "";
}

function length({ headers }: Response): number {
  return Number(headers.get("content-length"));
}
