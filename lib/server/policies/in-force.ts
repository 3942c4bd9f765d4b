import { type BuiltInName, builtIns, builtInSource } from "@/lib/review/policies/built-in";
import type { PolicySet, PolicySource } from "@/lib/review/policies/policy-set";
import type { Level } from "@/lib/review/policies/rules";
import type { Transaction } from "@/lib/server/database/client";
import type { BuiltInLevels } from "@/lib/server/database/generated/client";
import { keyedHash } from "@/lib/server/storage/vault";
import { type CheckSettings, codeChecks } from "./code-checks";
import { type Placed, scopesOf } from "./scopes";

/** `set` is absent where no rule reads a plan. */
export type InForce = Readonly<{
  set?: PolicySet;
  checks: readonly (readonly [name: string, level: Level])[];
  settings: CheckSettings;
}>;

/** `rows` go from the narrowest scope to the widest. */
export const levelIn = (rows: readonly BuiltInLevels[], name: string): Level | "off" =>
  rows.find(({ levels }) => levels[name])?.levels[name] ?? "off";

export const registriesIn = (rows: readonly BuiltInLevels[]): readonly string[] =>
  rows.find(({ registries }) => registries.length > 0)?.registries ?? [];

export const healthyMinutesIn = (rows: readonly BuiltInLevels[]): number =>
  rows.find(({ healthyMinutes }) => healthyMinutes !== null)?.healthyMinutes ?? 0;

function switchedOn<Name extends string>(rows: readonly BuiltInLevels[], names: Name[]): [Name, Level][] {
  return names.flatMap((name) => {
    const level = levelIn(rows, name);
    return level === "off" ? [] : [[name, level]];
  });
}

/** The rules of each workspace, by its id, in two queries. Give it no more workspaces than one batch. */
export async function readInForce(tx: Transaction, workspaces: readonly Placed[]): Promise<Map<string, InForce>> {
  const where = { scope: { in: [...new Set(workspaces.flatMap(scopesOf))] } };
  const levels = new Map((await tx.builtInLevels.findMany({ where })).map((row) => [row.scope, row]));
  const custom = await tx.customPolicy.findMany({ where: { ...where, isOn: true }, orderBy: { name: "asc" } });
  return new Map(
    workspaces.map((workspace) => {
      const scopes = scopesOf(workspace);
      const rows = scopes.flatMap((scope) => levels.get(scope) ?? []);
      const sources: PolicySource[] = [
        ...switchedOn(rows, Object.keys(builtIns) as BuiltInName[]).map(([name, level]) => ({
          name,
          text: builtInSource(name, level, registriesIn(rows)),
          isBuiltIn: true,
        })),
        ...custom.filter(({ scope }) => scopes.includes(scope)).map(({ name, source }) => ({ name, text: source })),
      ];
      const content = { workspace: workspace.name, sources };
      const set = sources.length > 0 ? { ...content, hash: keyedHash(JSON.stringify(content)) } : undefined;
      return [
        workspace.id,
        {
          set,
          checks: switchedOn(rows, Object.keys(codeChecks)),
          settings: { healthyMinutes: healthyMinutesIn(rows) },
        },
      ];
    }),
  );
}

export const readPolicySet = async (tx: Transaction, workspace: Placed): Promise<PolicySet | undefined> =>
  (await readInForce(tx, [workspace])).get(workspace.id)!.set;
