// Where a run stands with the rules, as they are now.
import { type Finding, POLICY, worstFirst } from "@/lib/review/findings/finding";
import { covers, isBlock, unexcepted } from "@/lib/review/policies/exceptions";
import { builtInRule } from "@/lib/review/policies/policy-set";
import type { Transaction } from "@/lib/server/database/client";
import type { PolicyException, Prisma, Run } from "@/lib/server/database/generated/client";
import { RecordReader } from "@/lib/server/projects/track-record";
import { runKinds } from "@/lib/server/runs/kinds";
import { codeChecks } from "./code-checks";
import { type InForce, readInForce } from "./in-force";
import type { Placed } from "./scopes";

export type Standing = Readonly<{
  /** The rules have changed, and no worker has asked them of this plan yet. */
  isOutdated: boolean;
  /** All of the run's findings, with those of the checks in code. */
  findings: readonly Finding[];
  /** Those in force that cover one of the findings. */
  exceptions: readonly PolicyException[];
  blocks: readonly Finding[];
}>;

type PlacedRun = Run & Readonly<{ workspace: Placed }>;

export const inForceNow = (): Prisma.PolicyExceptionWhereInput => ({
  OR: [{ expiresAt: { gt: new Date() } }, { run: { status: { in: ["planned", "applying"] } } }],
});

const isFor = (run: Run, { workspaceId, runId }: PolicyException): boolean =>
  workspaceId === run.workspaceId && (runId === null || runId === run.id);

export const readExceptions = async (tx: Transaction, run: Run): Promise<PolicyException[]> =>
  (await tx.policyException.findMany({ where: { workspaceId: run.workspaceId, ...inForceNow() } })).filter((one) =>
    isFor(run, one),
  );

/** A state edit changes no object, so no rule is about it. */
const isUnderRules = ({ status, kind }: Run): boolean =>
  (status === "planned" || status === "previewed") && !runKinds[kind].editsState;

async function askChecks(reader: RecordReader, run: Run, { checks, settings }: InForce): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [name, level] of checks) {
    const said = await codeChecks[name].ask(reader, run, settings);
    const severity = level === "block" ? "error" : "warning";
    if (said) findings.push({ ...said, code: POLICY, rule: builtInRule(name), severity, address: "" });
  }
  return findings;
}

/** A block with an exception comes after all that is still to be weighed, bar the warnings. */
function inReadingOrder(findings: readonly Finding[], blocks: readonly Finding[]): Finding[] {
  const standing = new Set(blocks);
  const rank = (finding: Finding): number =>
    finding.severity === "warning" ? 2 : isBlock(finding) && !standing.has(finding) ? 1 : 0;
  return findings.toSorted((one, other) => rank(one) - rank(other));
}

/** By each run's id. */
export async function readStandings(tx: Transaction, runs: readonly PlacedRun[]): Promise<Map<string, Standing>> {
  const standings = new Map<string, Standing>(
    runs.map(({ id, findings }) => [id, { isOutdated: false, findings, exceptions: [], blocks: [] }]),
  );
  const asked = runs.filter(isUnderRules);
  if (asked.length === 0) return standings;
  const workspaces = [...new Map(asked.map(({ workspace }) => [workspace.id, workspace])).values()];
  const rules = await readInForce(tx, workspaces);
  const workspaceId = { in: workspaces.map(({ id }) => id) };
  const granted = await tx.policyException.findMany({
    where: { workspaceId, ...inForceNow() },
    orderBy: { id: "asc" },
  });
  const reader = new RecordReader(tx);
  for (const run of asked) {
    const inForce = rules.get(run.workspaceId)!;
    const findings = worstFirst([...run.findings, ...(await askChecks(reader, run, inForce))]);
    const exceptions = granted.filter((one) => isFor(run, one) && findings.some((finding) => covers(one, finding)));
    const isOutdated = run.status === "planned" && run.policyHash !== (inForce.set?.hash ?? null);
    const blocks = unexcepted(findings, exceptions);
    standings.set(run.id, { isOutdated, findings: inReadingOrder(findings, blocks), exceptions, blocks });
  }
  return standings;
}

export const readStanding = async (tx: Transaction, run: Run, workspace: Placed): Promise<Standing> =>
  (await readStandings(tx, [{ ...run, workspace }])).get(run.id)!;

export const blockingRules = ({ blocks }: Standing): string[] => [...new Set(blocks.flatMap(({ rule }) => rule ?? []))];
