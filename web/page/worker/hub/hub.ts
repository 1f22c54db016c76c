/**
 * Downloads for a script's `hf_hub_download`. A file stays a Blob, outside the module's memory.
 *
 * A run's first file from a revision settles which commit that is, and all the rest come from it.
 * The hub says which, or else the cache, if the hub cannot be asked.
 */
import { describe } from "../../messages";
import { tell } from "../tell";
import { type HubFile, recall, remember } from "./cache";
import { Client, type HubRequest, isCommit, Refusal, Unreachable } from "./client";
import { discardDraft } from "./draft";

/** Why there is no file, as `huggingface_hub` reads it. */
type Excuse = "absent" | { refused: Refusal } | { unreachable: string };

/** By the address of each revision. A worker does one run. */
const commits = new Map<string, string>();

export async function obtain(request: HubRequest): Promise<Blob | Excuse> {
  const cached = request.source === "hub" ? undefined : await recall(request.url);
  const client = new Client(request, cached !== undefined);
  if (cached !== undefined && isCommit(request.revision)) {
    return cached.contents;
  }
  const useCache = (): Blob | undefined => {
    if (cached === undefined || (commits.get(client.revision) ?? cached.commit) !== cached.commit) {
      return undefined;
    }
    commits.set(client.revision, cached.commit);
    return cached.contents;
  };
  const fallBack = (why: string): Blob | undefined => {
    const contents = useCache();
    if (contents !== undefined) {
      tell({ kind: "output", text: `Using the cached ${request.title}: ${why}\n`, isError: true });
    }
    return contents;
  };
  if (request.source === "cache") {
    return useCache() ?? "absent";
  }
  try {
    const settled = commits.has(client.revision) ? useCache() : undefined;
    return settled ?? (await refresh(request, client, cached));
  } catch (error) {
    if (error instanceof Refusal) {
      // The hub knows best that a file is gone. For any other trouble of its own, the cache will do.
      const why = `the hub answered ${error.status}`;
      return (error.status === 404 ? undefined : fallBack(why)) ?? { refused: error };
    }
    if (error instanceof Unreachable) {
      return fallBack("the hub cannot be reached") ?? { unreachable: error.message };
    }
    throw new Error(`cannot download ${request.url}: ${describe(error)}`);
  }
}

/** The file as the run's commit has it. It is downloaded only if that is not what is cached. */
async function refresh(request: HubRequest, client: Client, cached?: HubFile): Promise<Blob> {
  const commit = commits.get(client.revision) || (await client.findCommit());
  if (commit !== "") {
    commits.set(client.revision, commit);
    if (cached?.commit === commit) {
      return cached.contents;
    }
  }
  const isSame = cached?.etag && cached.etag === (await client.findEtag(commit));
  const file = isSame ? { ...cached, commit } : await client.download(commit);
  if (isSame && commit === cached.commit) {
    return file.contents;
  }
  // The contents may lie in the draft's parts, so those go only once there is another copy.
  const kept = (await remember(request.url, request.title, file)) && (await recall(request.url));
  if (!kept || kept.etag !== file.etag || kept.commit !== commit) {
    return file.contents;
  }
  await discardDraft(request.url);
  return kept.contents;
}
