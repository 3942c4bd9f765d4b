import { uploadExampleAction } from "@/app/actions/drafts";
import { dataOf, fetchJson, postForm, RequestFailure } from "@/components/hooks/requests";
import { isSource } from "@/lib/config/load/file-kinds";
import {
  isArchive,
  isClutter,
  isPlanJson,
  MAX_PLAN_BYTES,
  PLAN_START_BYTES,
  PLAN_TOO_LARGE,
  startsLikePlan,
  type UploadLimits,
  whyTooLarge,
} from "@/lib/server/uploads/rules";
import type { UploadView } from "@/lib/server/uploads/uploads";

export type LocalFile = Readonly<{ path: string; content: Blob }>;

/** Where a new run's files come from. */
export type Choice = Readonly<{ files: readonly LocalFile[] } | { example: string }>;

/** A browser shows no reply that comes while it is still sending, so this asks first. */
export async function checkUploadSize(files: number, bytes: number): Promise<void> {
  const reason = whyTooLarge(await fetchJson<UploadLimits>("/api/v1/limits"), { files, bytes });
  if (reason) throw new RequestFailure("too-large", reason);
}

/** With `base`, the files and `removed` are changes to that upload. */
export async function sendFiles(
  workspace: string,
  chosen: readonly LocalFile[],
  { base, removed = [] }: Readonly<{ base?: string; removed?: readonly string[] }> = {},
): Promise<UploadView> {
  const files = chosen.filter(({ path }) => !isClutter(path));
  // Only the server can tell how much of an archive counts.
  const isOneArchive = files.length === 1 && isArchive(files[0].path);
  const bytes = isOneArchive ? 0 : files.reduce((sum, { content }) => sum + content.size, 0);
  await checkUploadSize(files.length, bytes);

  const body = new FormData();
  for (const { path, content } of files) body.append("files", content, path);
  for (const path of removed) body.append("removed", path);
  return postForm(`/api/uploads?${new URLSearchParams({ workspace, base: base ?? "" })}`, body);
}

const bytesOf = async (blob: Blob): Promise<Uint8Array> => new Uint8Array(await blob.arrayBuffer());

/** The output of `terraform show -json PLAN`, if it is among these files. */
export async function findPlan(files: readonly LocalFile[]): Promise<LocalFile | undefined> {
  for (const file of files.filter(({ path }) => !isClutter(path) && !path.includes(".terraform/"))) {
    if (!startsLikePlan(await bytesOf(file.content.slice(0, PLAN_START_BYTES)))) continue;
    if (file.content.size > MAX_PLAN_BYTES || isPlanJson(await bytesOf(file.content))) return file;
  }
}

export type ExternalPlan = Readonly<{ plan: LocalFile; files: readonly LocalFile[]; message: string }>;

/** What is sent of the configuration that comes with a plan. */
export const sourceOf = (files: readonly LocalFile[]): LocalFile[] =>
  files.filter(({ path }) => !isClutter(path) && (isSource(path) || (files.length === 1 && isArchive(path))));

/** Returns the new run's id. */
export async function sendPlan(workspace: string, { plan, files, message }: ExternalPlan): Promise<string> {
  if (plan.content.size > MAX_PLAN_BYTES) throw new Error(PLAN_TOO_LARGE);
  const body = new FormData();
  body.append("plan", plan.content, plan.path);
  body.append("message", message);
  for (const { path, content } of files) body.append("files", content, path);
  return (await postForm<{ id: string }>(`/api/v1/workspaces/${workspace}/runs`, body)).id;
}

export const uploadChoice = (workspace: string, choice: Choice): Promise<UploadView> =>
  "example" in choice
    ? dataOf(uploadExampleAction({ workspace, example: choice.example }))
    : sendFiles(workspace, choice.files);
