import { posix } from "node:path";
import { type FileSet, isSource } from "@/lib/config/load/file-kinds";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { transaction } from "@/lib/server/database/client";
import type { Run } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { insertRun, type NewRun, planOptionsSchema, refuseIfArchived, supersede } from "@/lib/server/runs/create";
import { requireBlobs, stageBlobs } from "@/lib/server/storage/staging";
import { keyFor, sealJson } from "@/lib/server/storage/vault";
import type { PlanFile } from "@/lib/server/uploads/multipart";
import { withLinksFollowed } from "@/lib/server/uploads/links";
import { stageFiles } from "@/lib/server/uploads/manifest";
import { withoutTopFolder } from "@/lib/server/uploads/roots";
import { bytesOf } from "@/lib/server/uploads/spool";
import { insertUpload } from "@/lib/server/uploads/uploads";
import { maskWithoutStalling } from "./masking-process";

const MAX_SOURCE_BYTES = 20 * 1024 * 1024;

type Wanted = Pick<NewRun, "message" | "commit" | "planOnly" | "root">;

/** Makes a run of an external plan. Its JSON goes no further than this: a worker reviews what is left once it is masked. */
export async function createExternalRun(
  grant: Grant<"workspace.plan">,
  plan: PlanFile,
  files: FileSet,
  { root, message, commit, planOnly = false }: Wanted,
): Promise<Run> {
  refuseIfArchived(grant.workspace);
  // Only source is kept, and a link may lead to it from any name, so each becomes a copy.
  const followed = withLinksFollowed(root === undefined ? withoutTopFolder(files) : files);
  const sent = [...followed].filter(([path]) => isSource(path));
  if (sent.reduce((sum, [, file]) => sum + bytesOf(file).length, 0) > MAX_SOURCE_BYTES)
    refuse("too-large", "The configuration that comes with a plan can be at most 20 MB. Import the plan without it.");
  const masked = await maskWithoutStalling({ plan, source: new Map(sent), key: keyFor("redaction") });
  const [workspaceId, { tool }] = [grant.workspace.id, masked];
  const entries = await stageFiles(workspaceId, masked.source);
  const [externalHash] = await stageBlobs([{ full: masked.plan, series: `${workspaceId} external plan` }]);

  return transaction(async (tx) => {
    const upload = await insertUpload(tx, grant, entries);
    await requireBlobs(tx, [externalHash]);
    const previous = await tx.run.findFirst({
      where: { workspaceId, kind: "externalPlan", planOnly: false },
      orderBy: { number: "desc" },
    });
    const run = await insertRun(tx, grant, upload, {
      kind: "externalPlan",
      externalTool: tool,
      externalHash,
      root: root === undefined ? masked.likeliestRoot : posix.join(root, "."),
      message,
      commit,
      planOnly,
      authorIds: upload.authorIds,
      basedOnId: previous?.id,
      options: planOptionsSchema.parse({}),
      varFiles: [],
      sensitiveNames: [],
      sealedVariables: sealJson([]),
    });
    if (previous && !planOnly) await supersede(tx, previous.id, `A newer plan was imported as run ${run.number}.`);
    await audit(tx, { ...grant, run }, "run.import", [`a plan by ${tool}`, message].filter(Boolean).join(": "));
    return run;
  });
}
