import { DateTime, IANAZone } from "luxon";
import { z } from "zod";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Freeze } from "@/lib/server/database/generated/client";
import { Refusal, refuse } from "@/lib/server/errors";
import { countChange } from "@/lib/server/health/change-count";
import { findScopeName, scopeName, scopeSchema, workspacesIn } from "@/lib/server/policies/scopes";
import { noteOnWaitingRuns } from "@/lib/server/runs/events";
import { type Frozen, readFrozen } from "./in-force";
import { comingPeriod, type FreezeWindow, momentText, scheduleText } from "./windows";

type Admin = Grant<"server.policies">;

const MOST_FREEZES = 200;

const day = z.coerce.number().int().min(1).max(7);
const time = z.string().regex(/^([01]\d|2[0-3]):[0-5]\d$/, "Give a time of day, such as 18:00.");
const dateTime = z
  .string()
  .refine(
    (text) => /^\d{4}-\d\d-\d\dT\d\d:\d\d$/.test(text) && DateTime.fromISO(text, { zone: "utc" }).isValid,
    "Give a date and a time.",
  );

const common = {
  reason: z.string().trim().min(1, "Say what the freeze is for.").max(200),
  scope: scopeSchema,
  timeZone: z
    .string()
    .trim()
    .max(100)
    // An offset such as +01:00 would not follow daylight saving.
    .refine((name) => /^[a-z]/i.test(name) && IANAZone.isValidZone(name), "Name a time zone, such as Europe/Berlin."),
};

export const freezeSchema = z.discriminatedUnion("kind", [
  z.object({
    ...common,
    kind: z.literal("weekly"),
    days: z.array(day).min(1, "Choose the days on which it begins.").max(7),
    from: time,
    untilDay: z.preprocess((given) => given || null, day.nullable()),
    until: time,
  }),
  z.object({ ...common, kind: z.literal("dates"), from: dateTime, until: dateTime }),
]);

export type FreezeListing = Pick<Freeze, "id" | "reason" | "scope"> &
  Readonly<{ schedule: string; status: "now" | "coming" | "over"; /** When that status ends. */ until?: string }>;

export async function listFreezes(_grant: Admin): Promise<FreezeListing[]> {
  const now = Date.now();
  return (await db().freeze.findMany())
    .map((freeze) => ({ ...freeze, period: comingPeriod(freeze, now) }))
    .sort((one, other) => (one.period?.start ?? Number.MAX_VALUE) - (other.period?.start ?? Number.MAX_VALUE))
    .map(({ id, reason, scope, period, ...schedule }) => ({
      ...{ id, reason, scope },
      schedule: scheduleText(schedule),
      status: !period ? "over" : period.start <= now ? "now" : "coming",
      until: period && momentText(period.start <= now ? period.end : period.start, schedule.timeZone),
    }));
}

export const describeFrozen = ({ workspace }: Grant<"workspace.read">): Promise<Frozen | undefined> =>
  readFrozen(db(), workspace);

/** So that the open pages of its workspaces and their waiting runs follow. */
async function announce(tx: Transaction, { actor }: Admin, { scope }: Freeze, note: string): Promise<void> {
  const workspace = workspacesIn(scope);
  await noteOnWaitingRuns(tx, workspace, actor.email, note);
  await countChange(tx, workspace);
}

export async function addFreeze(
  grant: Admin,
  { reason, scope, timeZone, ...given }: z.output<typeof freezeSchema>,
): Promise<void> {
  const window: FreezeWindow = given.kind === "weekly" ? { ...given, days: [...new Set(given.days)].sort() } : given;
  if (window.kind === "dates" && window.until <= window.from)
    throw new Refusal("invalid", "It must end after it begins.", "until");
  if (!comingPeriod({ timeZone, window }, Date.now())) throw new Refusal("invalid", "That time is over.", "until");
  await transaction(async (tx) => {
    if ((await tx.freeze.count()) >= MOST_FREEZES)
      refuse("too-large", `There can be at most ${MOST_FREEZES} freezes. Remove those that are over.`);
    const freeze = await tx.freeze.create({ data: { reason, scope, timeZone, window } });
    await audit(tx, grant, "freeze.add", `${await scopeName(tx, scope)}: ${reason}. ${scheduleText(freeze)}`);
    await announce(tx, grant, freeze, `Added a freeze: ${reason}. ${scheduleText(freeze)}.`);
  });
}

export function removeFreeze(grant: Admin, id: string): Promise<void> {
  return transaction(async (tx) => {
    const freeze =
      (await tx.freeze.findUnique({ where: { id } })) ?? refuse("outdated", "That freeze has been removed.");
    await tx.freeze.delete({ where: { id } });
    const place = (await findScopeName(tx, freeze.scope)) ?? "a removed project";
    await audit(tx, grant, "freeze.remove", `${place}: ${freeze.reason}. ${scheduleText(freeze)}`);
    await announce(tx, grant, freeze, `Removed a freeze: ${freeze.reason}.`);
  });
}
