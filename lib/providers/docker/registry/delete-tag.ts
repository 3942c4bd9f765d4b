import pLimit from "p-limit";
import { ProviderError } from "@/lib/engine/provider";
import { digestOf, type Repository } from "./client";
import type { Answer } from "./exchange";

const concurrentReads = 8;

const isDone = ({ status }: Answer): boolean => status < 300 || status === 404;

/** Whether another tag has this manifest, itself or in a list of platforms. A registry that will not say counts as yes. */
async function isShared(repository: Repository, digest: string): Promise<boolean> {
  let isFound = false;
  async function look(tag: string): Promise<void> {
    const other = isFound ? undefined : await repository.manifest(tag);
    const parts = (other?.json.manifests ?? []) as readonly Readonly<{ digest: string }>[];
    if (other?.digest === digest || parts.some((part) => part.digest === digest)) isFound = true;
  }
  try {
    const tags = await repository.tags();
    const inTurn = pLimit(concurrentReads);
    await Promise.all((tags ?? []).filter((tag) => tag !== repository.reference.tag).map((tag) => inTurn(look, tag)));
    return isFound || !tags;
  } catch (cause) {
    if (!(cause instanceof ProviderError)) throw cause;
    return (isFound = true);
  }
}

function failDelete(repository: Repository, answer: Answer): never {
  if (answer.status === 405) repository.fail("does not allow deletes. Set keep_remotely = true.");
  repository.failWith(answer);
}

/** Where only digests can be deleted, the tag first gets one of its own: the same image, with a note in its manifest. */
async function deleteThroughCopy(repository: Repository, tag: string): Promise<boolean> {
  const manifest = await repository.manifest();
  if (!manifest) return true;
  const annotations = { ...(manifest.json.annotations as object), "plandock.deleted-tag": tag };
  const copy = JSON.stringify({ ...manifest.json, annotations });
  // Asked before there is such a manifest, so that a registry which deletes nothing keeps the tag as it was.
  const trial = await repository.delete(digestOf(copy));
  if (!isDone(trial)) failDelete(repository, trial);
  if ((await repository.put(tag, manifest.mediaType, copy)).status >= 300) return false;
  const answer = await repository.delete(digestOf(copy));
  return isDone(answer) || failDelete(repository, answer);
}

/**
 * Deletes a repository's tag, and no other: deleting a digest takes every tag that has it. The manifest goes with its
 * last tag. False if the registry has no way to delete this tag alone.
 */
export async function deleteTag(repository: Repository, digest: string): Promise<boolean> {
  const tag = repository.reference.tag!;
  // A tag that has moved on is no longer the one that was pushed.
  if ((await repository.digest()) !== digest) return true;
  const deleteByTag = async (): Promise<boolean> => (await repository.delete(tag)).status < 300;
  if (await isShared(repository, digest)) return (await deleteByTag()) || deleteThroughCopy(repository, tag);

  const answer = await repository.delete(digest);
  if (isDone(answer)) return true;
  if (!(await deleteByTag())) failDelete(repository, answer);
  // Google's registries delete a manifest only once it has no tag.
  await repository.delete(digest);
  return true;
}
