// The switches of the built-in rules.
import { z } from "zod";
import { type BuiltInName, builtIns, builtInSource } from "@/lib/review/policies/built-in";
import { registryEntry } from "@/lib/review/policies/registries";
import type { Level } from "@/lib/review/policies/rules";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, type Transaction } from "@/lib/server/database/client";
import type { BuiltInLevels } from "@/lib/server/database/generated/client";
import { editSetting, type Saved, versionOf } from "@/lib/server/editing";
import { Refusal } from "@/lib/server/errors";
import { restartPolicyChecks } from "./checks";
import { codeChecks } from "./code-checks";
import { healthyMinutesIn, levelIn, registriesIn } from "./in-force";
import { EVERYWHERE, scopeName, scopeSchema, scopesOf, workspacesIn } from "./scopes";

const MOST_REGISTRIES = 100;

const ALL_RULES = { ...builtIns, ...codeChecks };

const registriesSchema = z
  .string()
  .max(10_000)
  .transform((text, context) => {
    const entries = (text.match(/[^\s,]+/g) ?? []).map((typed) => {
      const entry = registryEntry(typed);
      if (!entry) context.addIssue(`"${typed}" is no registry. Write one such as docker.io/library or ghcr.io/acme.`);
      return entry ?? "";
    });
    if (entries.length > MOST_REGISTRIES) context.addIssue(`List at most ${MOST_REGISTRIES} registries.`);
    return [...new Set(entries)];
  });

const minutesError = { error: "Give a whole number of minutes, up to 43200, which is 30 days." };
const minutesSchema = z.coerce.number(minutesError).int(minutesError).min(0, minutesError).max(43_200, minutesError);

/** A rule that `levels` leaves out goes by the wider scope. */
export const levelsSchema = z.object({
  scope: scopeSchema,
  levels: z.partialRecord(z.enum(Object.keys(ALL_RULES)), z.enum(["off", "warn", "block"])),
  registries: registriesSchema.default([]),
  // An empty field goes by the wider scope.
  healthyMinutes: z.preprocess((minutes) => (minutes === "" ? null : minutes), minutesSchema.nullable()).default(null),
});

export type LevelsView = Readonly<{
  version: string;
  rules: readonly Readonly<{
    name: string;
    title: string;
    description: string;
    /** A check in code has none. */
    source?: string;
    level?: Level | "off";
    inherited: Level | "off";
  }>[];
  registries: readonly string[];
  inheritedRegistries: readonly string[];
  healthyMinutes: number | null;
  inheritedHealthyMinutes: number;
  /** The narrower scopes that have levels of their own. */
  scopesInUse: readonly string[];
}>;

async function widerRows(tx: Transaction, scope: string): Promise<BuiltInLevels[]> {
  const workspace = scope.startsWith("workspace:") && (await tx.workspace.findFirst({ where: workspacesIn(scope) }));
  const wider = (workspace ? scopesOf(workspace) : [EVERYWHERE]).filter((other) => other !== scope);
  const rows = await tx.builtInLevels.findMany({ where: { scope: { in: wider } } });
  return wider.flatMap((one) => rows.filter((row) => row.scope === one));
}

const versionOfRow = (scope: string, row: BuiltInLevels | null): string => versionOf([scope, row]);

export async function describeLevels(_grant: Grant<"server.policies">, scope: string): Promise<LevelsView> {
  const [own, wider] = [await db().builtInLevels.findUnique({ where: { scope } }), await widerRows(db(), scope)];
  const rows = own ? [own, ...wider] : wider;
  const listed = registriesIn(rows).length > 0 ? registriesIn(rows) : ["ghcr.io/acme"];
  const sourceOf = (name: BuiltInName): string =>
    builtInSource(name, levelIn(rows, name) === "warn" ? "warn" : "block", listed);
  const inUse = await db().builtInLevels.findMany({ where: { scope: { not: EVERYWHERE } }, select: { scope: true } });
  return {
    version: versionOfRow(scope, own),
    rules: Object.entries(ALL_RULES).map(([name, { title, description }]) => ({
      ...{ name, title, description },
      source: name in builtIns ? sourceOf(name as BuiltInName) : undefined,
      level: own?.levels[name],
      inherited: levelIn(wider, name),
    })),
    registries: own?.registries ?? [],
    inheritedRegistries: registriesIn(wider),
    healthyMinutes: own?.healthyMinutes ?? null,
    inheritedHealthyMinutes: healthyMinutesIn(wider),
    scopesInUse: inUse.map((row) => row.scope),
  };
}

export function setLevels(
  grant: Grant<"server.policies">,
  { scope, levels: given, registries, healthyMinutes }: z.output<typeof levelsSchema>,
): Promise<Saved> {
  // The widest scope has nothing to switch off.
  const levels = Object.fromEntries(
    Object.entries(given).filter(([, level]) => scope !== EVERYWHERE || level !== "off"),
  );
  const setting = {
    what: "One of these rules",
    load: (tx: Transaction) => tx.builtInLevels.findUnique({ where: { scope } }),
    version: (row: BuiltInLevels | null) => versionOfRow(scope, row),
  };
  return editSetting(grant, setting, {
    async write(tx) {
      const row = { scope, levels, registries, healthyMinutes };
      const rows = [row, ...(await widerRows(tx, scope))];
      if (levelIn(rows, "listed_registries") !== "off" && registriesIn(rows).length === 0)
        throw new Refusal("invalid", "List a registry, or every image would break the rule.", "registries");
      await tx.builtInLevels.deleteMany({ where: { scope } });
      if (Object.keys(levels).length + registries.length > 0 || healthyMinutes !== null)
        await tx.builtInLevels.create({ data: row });
    },
    async onChange(tx) {
      const parts = Object.entries(levels).map(([name, level]) => `${name} ${level}`);
      if (registries.length > 0) parts.push(`registries ${registries.join(" ")}`);
      if (healthyMinutes !== null) parts.push(`healthy for ${healthyMinutes} min`);
      await audit(tx, grant, "policy.levels", `${await scopeName(tx, scope)}: ${parts.join(", ") || "none set"}`);
      await restartPolicyChecks(tx, workspacesIn(scope));
    },
  });
}
