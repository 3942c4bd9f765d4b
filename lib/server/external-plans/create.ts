import { posix } from "node:path";
import { type FileSet, isSource } from "@/lib/config/load/file-kinds";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { maskPlan } from "@/lib/review/external-plans/mask";
import type { MaskedPlan } from "@/lib/review/external-plans/masked-plan";
import { toolOf } from "@/lib/review/external-plans/plan-json";
import type { DiagnosticView } from "@/lib/review/location";
import { scrubSource } from "@/lib/secrets/source/scrubbing";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { transaction } from "@/lib/server/database/client";
import type { Run } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { insertRun, type NewRun, planOptionsSchema, refuseIfArchived, supersede } from "@/lib/server/runs/create";
import { storeBlobs } from "@/lib/server/storage/blobs";
import { keyFor, sealJson } from "@/lib/server/storage/vault";
import type { PlanFile } from "@/lib/server/uploads/multipart";
import { readPlanJson } from "@/lib/server/uploads/plan-file";
import { withLinksFollowed } from "@/lib/server/uploads/links";
import { rootFolders, withoutTopFolder } from "@/lib/server/uploads/roots";
import { insertUpload } from "@/lib/server/uploads/uploads";

const MAX_SOURCE_BYTES = 20 * 1024 * 1024;

type Wanted = Pick<NewRun, "message" | "commit" | "planOnly" | "root">;

function readMasked({ name, content }: PlanFile): ReturnType<typeof maskPlan> & { tool: string } {
  try {
    const json = readPlanJson(name, content);
    return { ...maskPlan(json, keyFor("redaction")), tool: toolOf(json) };
  } catch (error) {
    if (error instanceof RangeError)
      refuse("invalid", `${name} has a value that is nested too deeply, or too large, to read.`);
    if (error instanceof DiagnosticError)
      refuse("invalid", `${name} cannot be reviewed. ${error.diagnostics[0].detail}`);
    throw error;
  }
}

/** Of several configurations, the one that declares most of what the plan's root module does. */
function likeliestRoot(files: FileSet, { declarations }: MaskedPlan): string {
  const declared = new Set(declarations.map(({ id }) => id));
  const score = (folder: string): number =>
    [...files]
      .filter(([path]) => posix.dirname(path) === folder)
      .flatMap(([, { content }]) => [...String(content).matchAll(/^(?:resource\s+"(.+?)"|module)\s+"(.+?)"/gm)])
      .reduce((sum, [, type = "module", name]) => sum + (declared.has(`${type}.${name}`) ? 1 : -1), 0);
  const scored = rootFolders(files).map((folder) => ({ folder, score: score(folder) }));
  return scored.sort((one, other) => other.score - one.score)[0]?.folder ?? ".";
}

const notKept = (path: string): DiagnosticView => ({
  severity: "warning",
  summary: `${path} was not kept`,
  detail: "It is not valid HCL, so its secrets could not be found and taken out.",
});

/** Makes a run of an external plan. Its JSON goes no further than this: a worker reviews what is left once it is masked. */
export async function createExternalRun(
  grant: Grant<"workspace.plan">,
  plan: PlanFile,
  files: FileSet,
  { root, message, commit, planOnly = false }: Wanted,
): Promise<Run> {
  refuseIfArchived(grant.workspace);
  const { masked, secrets, tool } = readMasked(plan);
  // Only source is kept, and a link may lead to it from any name, so each becomes a copy.
  const followed = withLinksFollowed(root === undefined ? withoutTopFolder(files) : files);
  const sourceBytes = [...followed].reduce(
    (sum, [path, { content }]) => sum + (isSource(path) ? content.length : 0),
    0,
  );
  if (sourceBytes > MAX_SOURCE_BYTES)
    refuse("too-large", "The configuration that comes with a plan can be at most 20 MB. Import the plan without it.");
  const { kept, malformed } = scrubSource(followed, secrets);
  const full = JSON.stringify({
    ...masked,
    diagnostics: [...masked.diagnostics, ...malformed.map(notKept)],
  } satisfies MaskedPlan);
  const workspaceId = grant.workspace.id;

  return transaction(async (tx) => {
    const upload = await insertUpload(tx, grant, kept);
    const [externalHash] = await storeBlobs(tx, [{ full, series: `${workspaceId} external plan` }]);
    const previous = await tx.run.findFirst({
      where: { workspaceId, kind: "externalPlan", planOnly: false },
      orderBy: { number: "desc" },
    });
    const run = await insertRun(tx, grant, upload, {
      kind: "externalPlan",
      externalTool: tool,
      externalHash,
      root: root === undefined ? likeliestRoot(kept, masked) : posix.join(root, "."),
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
