import { groupBy, remember } from "@/lib/collections/maps";
import { blockAddress, modulePrefix } from "@/lib/config/addresses/address";
import { formatKey } from "@/lib/config/addresses/pattern";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { alters } from "@/lib/engine/plan/progress";
import type { Cause, Causes } from "@/lib/review/causes/cause";
import { changedParts } from "@/lib/review/causes/changed-parts";
import { distinct, type Origin, Origins, via } from "@/lib/review/causes/origins";
import { both, differs, type Pair, partAt } from "@/lib/review/causes/pairs";
import type { ChangeSet } from "@/lib/review/change-set";
import type { Redactor } from "@/lib/secrets/redact";
import { haltOf } from "@/lib/review/diff/stopped";
import { recordKey } from "@/lib/state/state";
import { isKnown } from "@/lib/values/compare";
import type { Value } from "@/lib/values/value";
import type { Declaration, Reference } from "./declarations";

type Question = Readonly<{
  plan: ChangeSet;
  declarations: ReadonlyMap<string, Declaration>;
  /** In the order in which they need each other. */
  blocks: readonly string[];
  /** A variable or a data source, as the last approved plan had it and as this one has. */
  inputAt(id: string): Pair<Value> | undefined;
  redact: Redactor;
}>;

type Found = Origin & Pick<Cause, "attribute">;

const VERBS: Partial<Record<ResourceChange["action"], [Cause["kind"], string]>> = {
  create: ["upstream", "is still to be created"],
  read: ["data", "is read only during the apply"],
  update: ["upstream", "is updated"],
  "delete-create": ["replacement", "is replaced"],
  "create-delete": ["replacement", "is replaced"],
};

/** The causes that references alone give: what a changed argument refers to, and has itself changed. */
export function causesByReference({ plan, declarations, blocks, inputAt, redact }: Question): Causes {
  const origins = new Origins(redact, "");
  const byBlock = groupBy(
    plan.changes.filter(({ deposed }) => !deposed),
    ({ address }) => blockAddress(address),
  );
  const drift = new Map(plan.drift.map((change) => [recordKey(change), change]));
  const found = new Map<ResourceChange, Found[]>();
  const followed = new Map<string, Origin[]>();
  const changesAt = (sides: Pair<Value>, attribute?: string): boolean =>
    differs(both(sides, (side) => partAt(side, attribute ? [attribute] : [])));

  function ofInput({ to, attribute }: Reference, kind: Cause["kind"], verb: string): Origin[] {
    const values = inputAt(to);
    if (!values || !changesAt(values, attribute)) return [];
    return [origins.of(kind, to, origins.difference(to, verb, values, attribute ? [attribute] : []))];
  }

  /** Where the reference leaves open which instance it means, the block stands for them. */
  function ofResource({ to, key, attribute }: Reference, module: string): Origin[] {
    const instances = (byBlock.get(to) ?? []).filter(({ address }) => {
      const prefix = modulePrefix(address.module);
      const isSibling = prefix !== module && prefix.replace(/\[.*?\]/g, "") === module.replace(/\[.*?\]/g, "");
      return !isSibling && (!key || formatKey(address.key) === key);
    });
    const change = instances.find(
      ({ action, before, after }) => VERBS[action] && changesAt([before, after], attribute),
    );
    if (!change) return [];
    const [kind, verb] = VERBS[change.action]!;
    const first = alters(change.action) ? found.get(change)?.[0] : undefined;
    const [name, root] = instances.length > 1 ? [to, undefined] : [recordKey(change), first?.root ?? first?.sentence];
    const sentence = `${instances.length > 1 ? "an instance of " : ""}${name} ${verb}${root ? ` (${root})` : ""}`;
    return [{ ...origins.of(kind, name, sentence), root, path: first?.path ?? [] }];
  }

  function follow(reference: Reference, module: string): Origin[] {
    const { to } = reference;
    const declaration = declarations.get(to);
    const id = JSON.stringify([reference, module]);
    if (!declaration || followed.has(id)) return followed.get(id) ?? [];
    followed.set(id, []);
    const all =
      declaration.kind === "resource" || byBlock.has(to)
        ? ofResource(reference, module)
        : declaration.kind === "data"
          ? ofInput(reference, "data", "has a new result")
          : to.startsWith("var.")
            ? ofInput(reference, "variable", "changed")
            : declaration.arguments.flatMap(([, inner]) => inner.flatMap((one) => follow(one, module)));
    return followed.set(id, via(all, to)).get(id)!;
  }

  function ofDrift(change: ResourceChange, attribute?: string): Origin[] {
    const outside = drift.get(recordKey(change));
    const isCause = attribute
      ? outside?.action === "update" && changesAt([outside.before, outside.after], attribute)
      : outside?.action === "delete";
    const halt = attribute === "must_run" && haltOf(outside);
    if (halt) return [origins.of("drift", "drift", `${recordKey(change)} is ${halt}`)];
    const what = attribute ? `.${attribute} changed` : " was deleted";
    return isCause ? [origins.of("drift", "drift", `${recordKey(change)}${what} outside Terraform`)] : [];
  }

  function explain(change: ResourceChange, block: string): [attribute: string, origins: Origin[]][] {
    const { action, address, after, configured, reason = "" } = change;
    const declaration = declarations.get(block);
    const from = (references: readonly Reference[] = []): Origin[] =>
      references.flatMap((reference) => follow(reference, modulePrefix(address.module)));
    const ofArgument = (name: string): Origin[] =>
      from(declaration?.arguments.find(([written]) => written === name)?.[1]);
    if (action === "create" || action === "read") {
      const unknowns = configured.filter((name) => !isKnown(partAt(after, [name])));
      const isUpstream = ({ kind }: Origin): boolean => kind !== "variable";
      return [
        ["", ofDrift(change)],
        ...unknowns.map((name): [string, Origin[]] => [name, ofArgument(name).filter(isUpstream)]),
      ];
    }
    if (/^delete_because_(count_index|each_key)$/.test(reason)) return [["", from(declaration?.repetition)]];
    if (!alters(action)) return [];
    return changedParts(change)
      .filter(({ attribute, needsCause }) => needsCause || action === "update" || configured.includes(attribute))
      .map(({ attribute }) => [attribute, distinct([...ofArgument(attribute), ...ofDrift(change, attribute)])]);
  }

  for (const block of blocks) {
    for (const change of byBlock.get(block) ?? [])
      remember(found, change, () =>
        explain(change, block).flatMap(([attribute, all]) =>
          via(all, block).map((origin) => ({ ...origin, attribute })),
        ),
      );
  }
  return Object.fromEntries(
    [...found].flatMap(([change, all]) =>
      all.length > 0 ? [[recordKey(change), all.map(({ root, ...cause }) => cause)]] : [],
    ),
  );
}
