import { randomUUID } from "node:crypto";
import { z } from "zod";
import { positionAt } from "@/lib/hcl/source";
import { lintRules } from "@/lib/review/policies/lint";
import type { Rule } from "@/lib/review/policies/rules";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, type Transaction } from "@/lib/server/database/client";
import type { CustomPolicy } from "@/lib/server/database/generated/client";
import { editSetting, type Saved, type Setting, versionOf } from "@/lib/server/editing";
import { Refusal, refuse } from "@/lib/server/errors";
import { restartPolicyChecks } from "./checks";
import { findScopeName, scopeName, scopeSchema, workspacesIn } from "./scopes";

type Admin = Grant<"server.policies">;

const MOST_POLICIES = 200;
const LONGEST_SOURCE = 50_000;

export const sourceSchema = z
  .string()
  .max(LONGEST_SOURCE, `A policy has at most ${LONGEST_SOURCE.toLocaleString("en-US")} characters. Split it in two.`)
  .regex(/^[^\0]*$/, "A policy cannot hold a NUL character.")
  .transform((text) => text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n"));

export const policySchema = z.object({
  /** Absent for a new one. */
  id: z.uuid().optional(),
  name: z
    .string()
    .trim()
    .regex(/^\P{Cc}{1,63}$/u, "A policy's name has 1 to 63 characters, on one line."),
  scope: scopeSchema,
  source: sourceSchema,
  isOn: z.boolean().default(true),
});

export type PolicyView = CustomPolicy & Readonly<{ version: string }>;
export type PolicyListing = Omit<PolicyView, "source"> & Readonly<{ rules: readonly Pick<Rule, "name" | "level">[] }>;

const rulesIn = ({ name, source }: CustomPolicy): readonly Rule[] => lintRules({ name, text: source }).rules;

/** Refuses a source that no plan could be asked with. */
export function checkSource(source: string): readonly Rule[] {
  const { rules, problems } = lintRules({ name: "this policy", text: source });
  if (problems.length === 0) return rules;
  const [{ span, summary, detail }] = problems;
  const line = span ? positionAt(span.file, span.start).line : 1;
  throw new Refusal("invalid", `Line ${line}: ${summary}. ${detail}`, "source");
}

export async function listPolicies(_grant: Admin): Promise<PolicyListing[]> {
  return (await db().customPolicy.findMany({ orderBy: { name: "asc" } })).map((policy) => {
    const { source, ...rest } = policy;
    return { ...rest, version: versionOf(policy), rules: rulesIn(policy).map(({ name, level }) => ({ name, level })) };
  });
}

export async function describePolicy(_grant: Admin, id: string): Promise<PolicyView> {
  const policy = z.uuid().safeParse(id).success && (await db().customPolicy.findUnique({ where: { id } }));
  return policy ? { ...policy, version: versionOf(policy) } : refuse("not-found", "There is no such policy.");
}

const policyAt = (id: string): Setting<CustomPolicy | null> => ({
  what: "This policy",
  load: (tx) => tx.customPolicy.findUnique({ where: { id } }),
  version: versionOf,
});

/** An exception goes by a rule's name, so no two policies may share one. */
async function checkIsUnique(tx: Transaction, id: string, name: string, rules: readonly Rule[]): Promise<void> {
  const others = await tx.customPolicy.findMany({ where: { id: { not: id } } });
  if (others.length >= MOST_POLICIES) refuse("too-large", `There can be at most ${MOST_POLICIES} policies.`);
  const names = new Set(rules.map((rule) => rule.name));
  for (const other of others) {
    if (other.name === name) throw new Refusal("conflict", `There is already a policy named ${name}.`, "name");
    const taken = rulesIn(other).find((rule) => names.has(rule.name));
    if (taken) refuse("conflict", `The policy ${other.name} already has a rule named ${taken.name}. Rename one.`);
  }
}

export async function savePolicy(
  grant: Admin,
  { id = randomUUID(), ...data }: z.output<typeof policySchema>,
): Promise<Saved & Readonly<{ id: string }>> {
  const rules = checkSource(data.source);
  const saved = await editSetting(grant, policyAt(id), {
    async write(tx) {
      await checkIsUnique(tx, id, data.name, rules);
      await tx.customPolicy.upsert({ where: { id }, create: { id, ...data }, update: data });
    },
    async onChange(tx, before) {
      const where = `${data.isOn ? "on" : "off"} for ${await scopeName(tx, data.scope)}`;
      // The whole text is kept, since whether a rule holds can tell something of a secret.
      await audit(tx, grant, "policy.save", `${data.name}, ${where}\n${data.source}`);
      for (const scope of new Set([data.scope, before?.scope ?? data.scope]))
        await restartPolicyChecks(tx, workspacesIn(scope));
    },
  });
  return { ...saved, id };
}

export function removePolicy(grant: Admin, id: string): Promise<Saved> {
  return editSetting(grant, policyAt(id), {
    write: (tx) => tx.customPolicy.deleteMany({ where: { id } }),
    async onChange(tx, before) {
      const { name, scope } = before!;
      await audit(tx, grant, "policy.remove", [name, await findScopeName(tx, scope)].filter(Boolean).join(" from "));
      await restartPolicyChecks(tx, workspacesIn(scope));
    },
  });
}
