import { posix } from "node:path";
import type { FileSet } from "@/lib/config/load/file-kinds";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { maskPlan } from "@/lib/review/external-plans/mask";
import type { MaskedPlan } from "@/lib/review/external-plans/masked-plan";
import { toolOf } from "@/lib/review/external-plans/plan-json";
import type { DiagnosticView } from "@/lib/review/location";
import { scrubSource } from "@/lib/secrets/source/scrubbing";
import { refuse } from "@/lib/server/errors";
import type { PlanFile } from "@/lib/server/uploads/multipart";
import { readPlanJson } from "@/lib/server/uploads/plan-file";
import { rootFolders } from "@/lib/server/uploads/roots";

/** `key` only hashes secrets. */
export type Import = Readonly<{ plan: PlanFile; source: FileSet; key: Uint8Array }>;

/** `plan` is a MaskedPlan as JSON. */
export type MaskedImport = Readonly<{ plan: Buffer; source: FileSet; tool: string; likeliestRoot: string }>;

function readMasked({ name, content }: PlanFile, key: Uint8Array): ReturnType<typeof maskPlan> & { tool: string } {
  try {
    const json = readPlanJson(name, content);
    return { ...maskPlan(json, key), tool: toolOf(json) };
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

/** All that may be stored of an external plan and its source. */
export function maskImport({ plan, source, key }: Import): MaskedImport {
  const { masked, secrets, tool } = readMasked(plan, key);
  const { kept, malformed } = scrubSource(source, secrets);
  const stored: MaskedPlan = { ...masked, diagnostics: [...masked.diagnostics, ...malformed.map(notKept)] };
  return { plan: Buffer.from(JSON.stringify(stored)), source: kept, tool, likeliestRoot: likeliestRoot(kept, masked) };
}
