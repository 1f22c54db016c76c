/** The start of a file that is being downloaded. It is stored as it comes, for a later run to go on from. */

const CACHE = "lockstep-hub-drafts";
const PART_BYTES = 8 << 20;

export class Draft {
  size = 0;
  private parts: Blob[] = [];
  /** What follows the parts, and is not yet enough for another. */
  private rest: Uint8Array<ArrayBuffer>[] = [];
  private restBytes = 0;

  /** With no `etag`, nothing is stored, since nothing could tell what it is the start of. */
  private constructor(
    private readonly url: string,
    public etag: string,
  ) {}

  /** What earlier runs have left of the file at `url`. Without Cache Storage that is nothing. */
  static async recall(url: string): Promise<Draft> {
    const draft = new Draft(url, "");
    try {
      for (;;) {
        const part = await caches.match(draft.nextKey(), { cacheName: CACHE });
        const etag = part?.headers.get("etag");
        if (!part || !etag || (draft.size > 0 && etag !== draft.etag)) {
          break;
        }
        const contents = await part.blob();
        draft.parts.push(contents);
        [draft.size, draft.etag] = [draft.size + contents.size, etag];
      }
    } catch {}
    return draft;
  }

  async append(bytes: Uint8Array<ArrayBuffer>): Promise<void> {
    this.rest.push(bytes);
    this.size += bytes.length;
    this.restBytes += bytes.length;
    if (this.restBytes >= PART_BYTES) {
      const [key, part, headers] = [this.nextKey(), new Blob(this.rest), { etag: this.etag }];
      this.parts.push(part);
      [this.rest, this.restBytes] = [[], 0];
      if (this.etag) {
        await withCache((cache) => cache.put(key, new Response(part, { headers })));
      }
    }
  }

  contents(): Blob {
    return new Blob([...this.parts, ...this.rest]);
  }

  async startAgain(etag: string): Promise<void> {
    [this.parts, this.rest, this.size, this.restBytes, this.etag] = [[], [], 0, 0, etag];
    await discardDraft(this.url);
  }

  /** By its offset, so that parts of two tries can only ever follow each other rightly. */
  private nextKey(): string {
    return `${this.url}?from=${this.parts.reduce((sum, part) => sum + part.size, 0)}`;
  }
}

export function discardDraft(url: string): Promise<void> {
  return withCache((cache) => cache.delete(url, { ignoreSearch: true }));
}

/** A download goes on if the cache is absent or full. */
async function withCache(use: (cache: Cache) => Promise<unknown>): Promise<void> {
  try {
    await use(await caches.open(CACHE));
  } catch {}
}
