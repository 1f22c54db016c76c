/** What a page and its worker say to each other. */

/** The one message that a worker is sent. */
export interface Order {
  /** A `Job`, as JSON. */
  job: string;
  /**
   * The command line's address for files and output. With it, a missing adapter is an error.
   * Without it, files are in memory and the CPU interpreter stands in.
   */
  host?: string;
}

/** What a worker sends back. It ends with `finished` or `failed`. */
export type News =
  | { kind: "started"; adapter: string }
  | { kind: "started-on-cpu"; reason: string }
  | { kind: "output"; text: string; isError: boolean }
  | { kind: "finished"; report: string }
  | { kind: "failed"; message: string };

/** The part of a `Report` that a page shows. */
export interface Report {
  status: number;
  error: string | null;
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
