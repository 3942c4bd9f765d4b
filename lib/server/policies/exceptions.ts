import { z } from "zod";
import { parseAddress } from "@/lib/config/addresses/address";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import { type Grant, visibleTo } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { PolicyException, Run } from "@/lib/server/database/generated/client";
import { Refusal, refuse } from "@/lib/server/errors";
import { wakeForgeOf } from "@/lib/server/forges/wake";
import { countChange } from "@/lib/server/health/change-count";
import { type Page, pageQuery, splitPage } from "@/lib/server/paging";
import { recordEvents, tellWaitingRuns } from "@/lib/server/runs/events";
import { inForceNow, readStanding, type Standing } from "./standing";

type Admin = Grant<"workspace.except">;

const DAY_MS = 24 * 3600_000;
const LONGEST_DAYS = 366;

const common = {
  rule: z.string().regex(/^\P{Cc}{1,200}$/u, "Name the rule."),
  reason: z.string().trim().min(1, "Say why the rule need not hold.").max(500),
};

const isAddress = (text: string): boolean =>
  !!unlessInvalid(() => parseAddress(text.replace(/ \(deposed object \w+\)$/, "")));

export const exceptionSchema = z.discriminatedUnion("covers", [
  z.object({ ...common, covers: z.literal("run"), runId: z.string() }),
  z.object({
    ...common,
    covers: z.literal("address"),
    address: z.string().trim().max(2000).refine(isAddress, "Give a resource's address, such as docker_container.web."),
    /** Its last day, in UTC. */
    until: z.iso.date("Choose the last day on which it holds."),
  }),
]);

export type ExceptionView = Pick<PolicyException, "id" | "rule" | "address" | "reason" | "grantedBy"> &
  Readonly<{ /** Its last day, unless it is for one run. */ until?: string }>;

export type ExceptionListing = ExceptionView & Readonly<{ workspace: string; run: Pick<Run, "id" | "number"> | null }>;

export const viewException = ({ id, rule, address, reason, grantedBy, expiresAt }: PolicyException): ExceptionView => ({
  ...{ id, rule, address, reason, grantedBy },
  until: expiresAt ? new Date(expiresAt.getTime() - 1).toISOString().slice(0, 10) : undefined,
});

function exceptionText(exception: PolicyException): string {
  const { rule, address, until } = viewException(exception);
  return `${rule} for ${address ? `${address} through ${until}` : "one run"}`;
}

function endOf(day: string): Date {
  const left = Date.parse(day) + DAY_MS - Date.now();
  if (left <= 0) throw new Refusal("invalid", "That day is over.", "until");
  if (left > (LONGEST_DAYS + 1) * DAY_MS) throw new Refusal("invalid", "An exception lasts a year at most.", "until");
  return new Date(Date.parse(day) + DAY_MS);
}

/** Logs it on the runs that it bears on, so that their pages and their pull requests follow. */
async function announce(tx: Transaction, grant: Admin, { runId }: PolicyException, note: string): Promise<void> {
  const workspaceId = grant.workspace.id;
  await (runId
    ? recordEvents(tx, runId, [{ kind: "note", by: grant.actor.email, note }])
    : tellWaitingRuns(tx, grant, note));
  await countChange(tx, { id: workspaceId });
  const preview = await tx.run.findFirst({ where: { workspaceId, status: "previewed" }, orderBy: { number: "desc" } });
  if (preview) await wakeForgeOf(tx, preview.id);
}

async function checkRun(tx: Transaction, { workspace }: Admin, id: string, rule: string): Promise<void> {
  const run =
    (await tx.run.findFirst({ where: { id, workspaceId: workspace.id } })) ??
    refuse("not-found", "There is no such run.");
  if (run.status !== "planned") refuse("conflict", "Only a run that waits can have an exception.");
  if (!(await readStanding(tx, run, workspace)).findings.some((finding) => finding.rule === rule))
    refuse("conflict", `The rule ${rule} has nothing against this run. Reload to see what stands.`);
}

export function grantException(grant: Admin, wanted: z.output<typeof exceptionSchema>): Promise<void> {
  return transaction(async (tx) => {
    const { rule, reason } = wanted;
    if (wanted.covers === "run") await checkRun(tx, grant, wanted.runId, rule);
    const subject = wanted.covers === "run" ? { runId: wanted.runId } : { address: wanted.address };
    const same = { ...subject, rule, workspaceId: grant.workspace.id };
    const expiresAt = wanted.covers === "address" ? endOf(wanted.until) : null;
    await tx.policyException.deleteMany({
      where: { OR: [same, { workspaceId: same.workspaceId, expiresAt: { lte: new Date() } }] },
    });
    const made = await tx.policyException.create({
      data: { ...same, expiresAt, reason, grantedBy: grant.actor.email },
    });
    const text = `${exceptionText(made)}: ${reason}`;
    await announce(tx, grant, made, `Granted an exception from ${text}`);
    await audit(tx, { ...grant, run: made.runId ? { id: made.runId } : undefined }, "policy.except", text);
  });
}

export function revokeException(grant: Admin, id: number): Promise<void> {
  return transaction(async (tx) => {
    const exception =
      (await tx.policyException.findFirst({ where: { id, workspaceId: grant.workspace.id, ...inForceNow() } })) ??
      refuse("outdated", "That exception has ended already.");
    await tx.policyException.delete({ where: { id } });
    const [text, run] = [exceptionText(exception), exception.runId ? { id: exception.runId } : undefined];
    await announce(tx, grant, exception, `Revoked the exception from ${text}.`);
    await audit(tx, { ...grant, run }, "policy.revoke", text);
  });
}

/** An exception ends, but the run's log goes on saying what let it through. */
export async function logExceptions(tx: Transaction, runId: string, { exceptions }: Standing): Promise<void> {
  const notes = exceptions.map((one) => ({
    kind: "note" as const,
    by: one.grantedBy,
    note: `This run goes on under an exception from ${exceptionText(one)}: ${one.reason}`,
  }));
  if (notes.length > 0) await recordEvents(tx, runId, notes);
}

/** Those in force, in the workspaces that the actor may see. */
export async function listExceptions(
  { actor }: Grant<"server.read">,
  page: Page,
): Promise<{ rows: ExceptionListing[]; hasMore: boolean }> {
  const found = await db().policyException.findMany({
    where: { workspace: visibleTo(actor), ...inForceNow() },
    include: { workspace: { select: { name: true } }, run: { select: { id: true, number: true } } },
    orderBy: { id: "desc" },
    ...pageQuery(page),
  });
  return splitPage(found.map((one) => ({ ...viewException(one), workspace: one.workspace.name, run: one.run })));
}
