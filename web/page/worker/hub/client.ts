/** The hub's side of a download. */
import { describe } from "../../messages";
import { tell } from "../tell";
import type { HubFile } from "./cache";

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

const REPORT_MILLISECONDS = 100;

/** For one file. A `commit` that is empty stands for whichever the revision is at. */
export class Client {
  /** The address of the repository's revision, which the file's name follows. */
  readonly revision: string;

  constructor(private readonly request: HubRequest) {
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

  async download(commit: string): Promise<HubFile> {
    const url = this.addressAt(commit);
    const response = await this.send("GET", url, null);
    // If the file comes compressed, this is less than it will be.
    const promised = length(response) || (await this.send("HEAD", url).then(length, () => 0));

    let [received, nextReport] = [0, 0];
    const report = (total: number): void => {
      tell({ kind: "download", name: this.request.title, received, total });
      nextReport = performance.now() + REPORT_MILLISECONDS;
    };
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(part, controller) {
        received += part.length;
        if (performance.now() >= nextReport) {
          report(received <= promised ? promised : 0);
        }
        controller.enqueue(part);
      },
    });
    report(promised);
    const contents = await new Response(response.body?.pipeThrough(counter)).blob().catch(() => {});
    if (contents === undefined || contents.size < promised) {
      throw new Error(`it ended after ${received} of its ${promised} bytes`);
    }
    report(received);
    return { contents, commit, etag: etagOf(response) };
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

  /** It throws a `Refusal` for any status but success. */
  private async send(
    method: string,
    url: string,
    signal: AbortSignal | null = AbortSignal.timeout(Math.ceil(1000 * this.request.etag_timeout)),
  ): Promise<Response> {
    const token = this.request.token?.text;
    // A browser drops the token when it follows a redirect to another origin.
    const headers: HeadersInit = token ? { authorization: `Bearer ${token}` } : {};
    const response = await fetch(url, { method, headers, signal, cache: "no-store" }).catch(
      (error) => Promise.reject(new Unreachable(describe(error))),
    );
    if (!response.ok) {
      throw new Refusal(response);
    }
    return response;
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
