import { groupBy, remember } from "@/lib/collections/maps";
import { blockAddress, formatAddress, type InstanceAddress } from "@/lib/config/addresses/address";
import { expressionOf } from "@/lib/config/blocks/body";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import type { LazyEvaluator } from "@/lib/engine/walk/lazy-evaluator";
import { Site } from "@/lib/review/causes/site";
import {
  type Context,
  creates,
  type Detector,
  type Leaf,
  textAt,
  writes,
  writtenLeaves,
} from "@/lib/review/findings/detector";
import { isOwnName, nameArguments, nameIn, namesType } from "@/lib/review/findings/naming";

/** `change` is absent for one that the plan leaves out. */
type Named = Readonly<{
  address: InstanceAddress;
  block: string;
  provider: string;
  argument: string;
  name: string;
  change?: ResourceChange;
}>;

function namedInPlan(change: ResourceChange): Named[] {
  const { address, provider, after, configured } = change;
  const argument = address.mode === "managed" && nameArguments(address.type).find((name) => configured.includes(name));
  const name = argument && textAt(after, argument);
  return name ? [{ address, block: blockAddress(address), provider, argument, name, change }] : [];
}

function namedElsewhere(source: LazyEvaluator, planned: ReadonlySet<string>): Named[] {
  return [...source.graph.values()].flatMap((node) => {
    if (node.kind !== "resource" || node.resource.mode === "data" || planned.has(node.address)) return [];
    const { attributes } = node.resource.body;
    const argument = nameArguments(node.resource.type).find((name) => attributes.has(name));
    if (!argument) return [];
    return source.instances(node).flatMap(({ address, scope }) => {
      const name = textAt(new Site(scope).value(expressionOf(attributes.get(argument)!)));
      return name ? { address, block: node.address, provider: node.provider, argument, name } : [];
    });
  });
}

/** Gives a function for the resource that a value names with nothing to order the two, if there is one. */
function finder({
  changes,
  source,
  leftOut,
  dependenciesOf,
  hidesReferences,
  skip,
}: Context): (change: ResourceChange, leaf: Leaf) => Named | undefined {
  const planned = new Set(changes.map(({ address }) => blockAddress(address)));
  const all = [
    ...changes.flatMap(namedInPlan),
    ...(leftOut ?? []).flatMap(namedInPlan).map(({ change, ...named }): Named => named),
    ...(source && leftOut?.length !== 0 ? namedElsewhere(source, planned) : []),
  ];
  // One candidate for each block is enough, however many of its instances have the name.
  const byName = groupBy(
    new Map(all.map((one) => [`${one.block} ${one.name}`, one])).values(),
    ({ provider, name }) => `${provider} ${name}`,
  );
  const needs = new Map<string, ReadonlySet<string>>();
  const dependsOn = (block: string, other: string): boolean =>
    remember(needs, block, () => new Set(dependenciesOf?.(block))).has(other);

  return (change, leaf) => {
    const { address, provider } = change;
    const namesakes = byName.get(`${provider} ${nameIn(leaf)}`);
    if (!namesakes || leaf.value.kind !== "string" || isOwnName(address.type, leaf)) return undefined;
    const block = blockAddress(address);
    if (hidesReferences?.(block, leaf.names[0])) return undefined;
    const meant = namesakes.filter(
      ({ address: { type }, argument }) =>
        namesType(leaf, type) && !(type === address.type && leaf.names[0] === argument),
    );
    const isOrdered = meant.some(
      (other) => other.block === block || dependsOn(block, other.block) || dependsOn(other.block, block),
    );
    const found = isOrdered
      ? undefined
      : meant.find((other) => writes(change) || (other.change && creates(other.change)));
    if (found && !dependenciesOf?.(block))
      return void skip(change, "Only the configuration tells a reference from a literal name.");
    return found;
  };
}

export const hiddenDependency: Detector = {
  code: "hidden-dependency",
  severity: "warning",
  inspect(context) {
    if (!context.changes.some(writes)) return [];
    const find = finder(context);
    const found = context.changes.flatMap((change) =>
      writtenLeaves(change).flatMap((leaf) => {
        const named = find(change, leaf);
        return named ? { change, leaf, named } : [];
      }),
    );
    return Array.from(
      groupBy(found, ({ change, named }) => `${blockAddress(change.address)} ${named.block}`).values(),
      (alike) => {
        const [{ leaf, named }] = alike;
        const other = formatAddress(named.address);
        const outcome = named.change
          ? "Nothing in the configuration orders the two, and -target would leave it out."
          : "This plan leaves that out.";
        return {
          about: [...new Set(alike.map(({ change }) => change))],
          at: leaf.names[0],
          message: `Its ${leaf.names.join(".")} is "${context.mention(leaf.value)}", which names ${other} without referring to it. ${outcome}`,
          fix: `Refer to the ${named.argument} of ${other}, or add that to depends_on.`,
        };
      },
    );
  },
};
