import { inDependencyOrder } from "@/lib/collections/graphs";
import { groupBy } from "@/lib/collections/maps";
import {
  blockAddress,
  formatAddress,
  fromPattern,
  type InstanceAddress,
  toPattern,
} from "@/lib/config/addresses/address";
import { type AddressPattern, formatPattern } from "@/lib/config/addresses/pattern";
import type { Graph } from "@/lib/config/graph/nodes";
import type { Configuration, ModuleTree } from "@/lib/config/module";
import type { Report } from "@/lib/config/report";
import type { ModuleInstance } from "@/lib/engine/walk/scope";
import type { Walk } from "@/lib/engine/walk/walk";
import type { Span } from "@/lib/hcl/source";
import { recordKey, type StateRecord } from "@/lib/state/state";

/** A `moved` block. `from` and `to` go on from any instance of `module`, which is `depth` steps from the root. */
type Statement = Readonly<{
  module: ModuleTree;
  depth: number;
  from: AddressPattern;
  to: AddressPattern;
  /** With no key on either side, it moves every instance, and each keeps its key. */
  isWhole: boolean;
  span: Span;
}>;

const last = (pattern: AddressPattern): AddressPattern[number] => pattern[pattern.length - 1];
const prefixOf = (steps: AddressPattern): string => steps.map(({ name }) => `${name}.`).join("");
const withoutKey = (steps: AddressPattern): AddressPattern => [
  ...steps.slice(0, -1),
  { ...last(steps), key: undefined },
];

export const moveStatements = ({ modules }: Configuration): Statement[] =>
  modules.flatMap((module) =>
    module.moves.map((move) => {
      const isWhole = last(move.from).key === undefined && last(move.to).key === undefined;
      return { ...move, module, depth: (module.prefix.split(".").length - 1) / 2, isWhole };
    }),
  );

/** Names a place that a statement speaks of: one instance, or all that a block has. */
const placeName = (steps: AddressPattern, isWhole: boolean): string =>
  isWhole ? `${formatPattern(withoutKey(steps))}[*]` : formatPattern(steps);
const sideName = ({ module, isWhole }: Statement, side: AddressPattern): string =>
  module.prefix + placeName(side, isWhole);

/** Every place that holds the address: each step as an instance, and as a whole block. */
const placesOf = (steps: AddressPattern): string[] =>
  steps.flatMap((_, index) => [false, true].map((isWhole) => placeName(steps.slice(0, index + 1), isWhole)));

export function checkMoves(statements: readonly Statement[], report: Report): void {
  for (const statement of statements) {
    const { from, to, span } = statement;
    if (formatPattern(from) === formatPattern(to))
      report.error(span, "Redundant move statement", "This moves an object to where it is.");
  }
  for (const [side, other] of [
    ["from", "to"],
    ["to", "from"],
  ] as const) {
    for (const [first, ...rest] of groupBy(statements, (statement) => sideName(statement, statement[side])).values()) {
      for (const rival of rest.filter(
        (statement) => sideName(statement, statement[other]) !== sideName(first, first[other]),
      )) {
        report.error(
          rival.span,
          "Ambiguous move statements",
          `Another moved block has ${side} = ${formatPattern(first[side])} too.`,
        );
      }
    }
  }
  const bySource = groupBy(statements, (statement) => sideName(statement, statement.from));
  const next = (statement: Statement): Statement[] =>
    bySource.get(sideName(statement, statement.to))?.filter((other) => other !== statement) ?? [];
  for (const { from } of inDependencyOrder(statements, next).inCycles.slice(0, 1)) {
    report.error(
      undefined,
      "Cyclic dependency in move statements",
      `The moves that start at ${formatPattern(from)} lead back to it.`,
    );
  }
}

function isDeclared(
  module: ModuleInstance,
  [step, ...rest]: AddressPattern,
  isWhole: boolean,
  visited: ReadonlySet<string>,
): boolean {
  if (!step.name.startsWith("module.")) {
    return isWhole ? module.module.resources.has(step.name) : visited.has(module.prefix + formatPattern([step]));
  }
  const name = step.name.slice("module.".length);
  if (rest.length === 0 && isWhole) return module.module.calls.has(name);
  const child = module.children.get(name)?.find(({ key }) => key === step.key);
  return child !== undefined && (rest.length === 0 || isDeclared(child, rest, isWhole, visited));
}

/** Only a walk tells which instances there are. `visited` has the address of each. */
export function checkSourcesAreGone(statements: readonly Statement[], walk: Walk, visited: ReadonlySet<string>): void {
  for (const { module, from, to, isWhole, span } of statements) {
    if (!walk.instancesOf(module).some((instance) => isDeclared(instance, from, isWhole, visited))) continue;
    const detail = `The configuration still has ${formatPattern(from)}. Rename it to ${formatPattern(to)}, or remove this block.`;
    walk.execution.report.error(span, "Moved object still exists", detail);
  }
}

/** Adding or dropping `count` moves between `x` and `x[0]`, unless a `moved` block speaks of the resource. */
function impliedAddress(address: InstanceAddress, graph: Graph, mentioned: ReadonlySet<string>): InstanceAddress {
  if (address.key !== undefined && address.key !== 0) return address;
  const node = graph.get(blockAddress(address));
  if (node?.kind !== "resource" || mentioned.has(node.address) || node.resource.repetition?.kind === "for_each")
    return address;
  const key = node.resource.repetition ? 0 : undefined;
  return key === address.key ? address : { ...address, key };
}

/** A module call that has `enabled` in place of `count` takes over `module.x[0]`, unless a `moved` block speaks of it. */
function impliedModule(address: InstanceAddress, graph: Graph, mentioned: ReadonlySet<string>): InstanceAddress {
  if (!address.module.some(({ key }) => key === 0)) return address;
  const module = address.module.map((step, depth) => {
    const call = address.module
      .slice(0, depth + 1)
      .map(({ name }) => `module.${name}`)
      .join(".");
    const node = graph.get(call);
    const isMoved = step.key === 0 && node?.kind === "module" && node.call.enabled && !mentioned.has(call);
    return isMoved ? { ...step, key: undefined } : step;
  });
  return module.every((step, depth) => step === address.module[depth]) ? address : { ...address, module };
}

/** The records at their new addresses, and for each that moved, by its new key, where it was. */
export function applyMoves(
  stored: ReadonlyMap<string, StateRecord>,
  statements: readonly Statement[],
  graph: Graph,
  report: Report,
): { records: Map<string, StateRecord>; previous: Map<string, InstanceAddress> } {
  const mentioned = new Set(
    statements.flatMap(({ module, from, to }) => [from, to].map((side) => module.prefix + prefixOf(side).slice(0, -1))),
  );
  const byBlock = groupBy(statements, ({ module, from }) => module.prefix + prefixOf(from));
  const taken = new Set(
    statements.length > 0 ? [...stored.values()].flatMap(({ address }) => placesOf(toPattern(address))) : [],
  );
  const blocked = (from: string, to: string): void => {
    const detail = `${from} could not be moved to ${to}, where state has an object already. It will be destroyed.`;
    report.warn(undefined, "Unresolved resource instance address changes", detail);
  };

  /** The innermost statement goes first: it names the object by the modules' old names. */
  function follow(start: AddressPattern): AddressPattern {
    const used = new Set<Statement>();
    for (let steps = start; ;) {
      const matches = ({ depth, from, isWhole }: Statement): boolean =>
        from.every(({ key }, index) => key === steps[depth + index].key || (isWhole && index === from.length - 1));
      const candidates = steps.flatMap((_, index) => byBlock.get(prefixOf(steps.slice(0, steps.length - index))) ?? []);
      const statement = candidates.find((candidate) => !used.has(candidate) && matches(candidate));
      if (!statement) return steps;
      used.add(statement);
      const { depth, from, to, isWhole } = statement;
      const key = isWhole ? steps[depth + from.length - 1].key : last(to).key;
      const place = [...steps.slice(0, depth), ...to.slice(0, -1), { ...last(to), key }];
      if (taken.has(placeName(place, isWhole))) blocked(formatPattern(steps), formatPattern(place));
      else steps = [...place, ...steps.slice(depth + from.length)];
    }
  }

  const records = new Map<string, StateRecord>();
  const previous = new Map<string, InstanceAddress>();
  for (const [oldKey, record] of stored) {
    const implied = impliedAddress(record.address, graph, mentioned);
    const stated = statements.length > 0 ? fromPattern(follow(toPattern(implied))) : implied;
    const address = impliedModule(stated, graph, mentioned);
    const key = address === record.address ? oldKey : recordKey({ ...record, address });
    const isFree = !stored.has(key) && !records.has(key);
    if (key !== oldKey && !isFree) blocked(oldKey, formatAddress(address));
    records.set(isFree ? key : oldKey, isFree ? { ...record, address } : record);
    if (isFree) previous.set(key, record.address);
  }
  return { records, previous };
}
