import { covers } from "@/lib/review/policies/exceptions";
import { type Grant, visibleTo } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import type { PolicyBreach } from "@/lib/server/database/generated/client";
import { type Page, PAGE_SIZE, pageQuery, splitPage } from "@/lib/server/paging";
import { type ExceptionView, viewException } from "./exceptions";

export type BreachListing = Omit<PolicyBreach, "workspaceId"> &
  Readonly<{ workspace: string; exception?: ExceptionView }>;

export type Breaches = Readonly<{
  rows: readonly BreachListing[];
  hasMore: boolean;
  /** How many break each rule, whatever the filter. */
  counts: readonly (readonly [rule: string, count: number])[];
  /** How many workspaces have rules, and how many are being checked now. */
  checked: number;
  pending: number;
  failures: readonly Readonly<{ workspace: string; reason: string }>[];
}>;

/** What is applied now and breaks a rule, in the workspaces that the actor may see. */
export async function listBreaches({ actor }: Grant<"server.read">, page: Page, rule?: string): Promise<Breaches> {
  const check = { workspace: { ...visibleTo(actor), archived: false } };
  const include = { workspace: { select: { name: true } } };
  const found = await db().policyBreach.findMany({
    where: { check, rule },
    include: { check: { include } },
    orderBy: [{ blocks: "desc" }, { check: { workspace: { name: "asc" } } }, { id: "asc" }],
    ...pageQuery(page),
  });
  const exceptions = await db().policyException.findMany({
    where: { workspaceId: { in: found.map(({ workspaceId }) => workspaceId) }, expiresAt: { gt: new Date() } },
  });
  const groups = await db().policyBreach.groupBy({
    by: "rule",
    where: { check },
    _count: true,
    orderBy: { rule: "asc" },
  });
  const failed = await db().policyCheck.findMany({
    where: { ...check, failure: { not: null } },
    include,
    take: PAGE_SIZE,
  });
  return {
    ...splitPage(
      found.map(({ check, workspaceId, ...breach }) => {
        const exception = exceptions.find((one) => one.workspaceId === workspaceId && covers(one, breach));
        return { ...breach, workspace: check.workspace.name, exception: exception && viewException(exception) };
      }),
    ),
    counts: groups.map((group) => [group.rule, group._count]),
    checked: await db().policyCheck.count({ where: { ...check, policyHash: { not: null } } }),
    pending: await db().policyCheck.count({ where: { ...check, job: { isNot: null } } }),
    failures: failed.map(({ workspace, failure }) => ({ workspace: workspace.name, reason: failure! })),
  };
}
