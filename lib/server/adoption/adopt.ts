import { posix } from "node:path";
import type { FromHost } from "@/lib/jobs/hosts";
import type { DockerObject } from "@/lib/providers/docker/inventory";
import { authorize, type Grant } from "@/lib/server/access/authorize";
import type { Run } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { declaredGraph } from "@/lib/server/history/contents";
import { findLastApplied, findVersion } from "@/lib/server/history/versions";
import { ask } from "@/lib/server/queue/questions";
import { inputsOf } from "@/lib/server/runs/inputs";
import { refusePlaceholder } from "@/lib/server/state-edits/placeholder";
import { readFiles } from "@/lib/server/uploads/manifest";
import { createUpload, editUpload } from "@/lib/server/uploads/uploads";
import { withoutImportsTo } from "./old-imports";

type Adopter = Grant<"workspace.adopt">;

const REQUIREMENTS = `terraform {
  required_providers {
    docker = {
      source = "kreuzwerker/docker"
    }
  }
}

`;

export type UnmanagedObject = DockerObject & Readonly<{ objectId: string }>;

const hostOf = ({ workspace }: Adopter): string =>
  workspace.hostId ?? refuse("conflict", "This workspace has no Docker host. An admin can choose one in its settings.");

const foundOn = <Found>(answer: FromHost<Found>): Found =>
  "found" in answer ? answer.found : refuse("unavailable", answer.failure);

/** What is on the workspace's host, and is no workspace's. */
export async function listUnmanaged(grant: Adopter): Promise<UnmanagedObject[]> {
  const objects = foundOn(await ask("objects", hostOf(grant), hostOf(grant)));
  return objects.map((object) => ({ ...object, objectId: `${object.type} ${object.id}` }));
}

async function freePath({ uploadId, root }: Run): Promise<string> {
  const files = await readFiles(uploadId, (path) => path.includes("adopted"));
  let path = posix.join(root, "adopted.tf");
  for (let count = 2; files.has(path); count++) path = posix.join(root, `adopted_${count}.tf`);
  return path;
}

/** An upload of the last applied files and one more, at `path`, which imports these objects. */
export async function adoptUnmanaged(
  grant: Adopter,
  objectIds: readonly string[],
): Promise<{ uploadId: string; path: string }> {
  const objects = (await listUnmanaged(grant)).filter(({ objectId }) => objectIds.includes(objectId));
  if (objects.length < new Set(objectIds).size)
    refuse("conflict", "One of these is gone, or a workspace has taken it. Reload to see what is left.");

  const { id: workspaceId, serial } = grant.workspace;
  // After a destroy, the last applied files would make everything again.
  const base = (await findVersion(workspaceId, serial))?.resourceCount
    ? await findLastApplied(grant.workspace)
    : undefined;
  if (base) await refusePlaceholder(base);
  const declared = base ? (await declaredGraph(workspaceId, serial)).map(({ id }) => id) : [];
  const asked = { hostId: hostOf(grant), objects, declared, inputs: base && inputsOf(base) };
  const { text, filled } = foundOn(await ask("adoption", asked, asked.hostId));

  const planner = await authorize(grant.actor, "workspace.plan", { workspace: grant.workspace.name });
  const path = base ? await freePath(base) : "main.tf";
  const added = new Map([[path, { content: Buffer.from(base ? text : REQUIREMENTS + text), mode: 0o644 }]]);
  const source = "generated";
  const upload = await (base
    ? editUpload(planner, base.uploadId, new Map([...(await withoutImportsTo(base, filled)), ...added]), [], source)
    : createUpload(planner, added, { source }));
  return { uploadId: upload.id, path };
}
