// Most of a configuration is as it was, and that can be seen without evaluating it.
import { pairCache } from "@/lib/collections/maps";
import type { Expression } from "@/lib/hcl/ast";
import type { Scope } from "@/lib/language/scope";
import { traversals } from "@/lib/language/traversals";
import type { Value } from "@/lib/values/value";
import { sameText } from "./origins";
import { differs, type Pair } from "./pairs";
import { isSameTree, operandsOf } from "./shape";

/** Functions whose arguments do not decide their result. */
const LOOKS_OUTSIDE = /^(core::)?(file|template|abspath|pathexpand|(plan)?timestamp|uuid|bcrypt|provider::)/;

export const callsOutside = (node: Expression): boolean => node.kind === "call" && LOOKS_OUTSIDE.test(node.name);

const looksOutside = (node: Expression): boolean => callsOutside(node) || operandsOf(node).some(looksOutside);

/** The first two names of a reference, such as `var` and `tags`. */
type Read = Readonly<{ root: string; name?: string }>;
type Sources = Readonly<{
  reads: readonly Read[];
  looksOutside: boolean;
}>;

const sources = pairCache<Sources | undefined>();

/** Undefined if it was edited. The text misses a heredoc's indentation, and the tree misses the type in `convert`. */
export const sourcesOf = (old: Expression, now: Expression): Sources | undefined =>
  sources(old, now, () => {
    if (!sameText(old.span, now.span) || !isSameTree(old, now)) return undefined;
    const reads = traversals(now).map(({ root, steps: [step] }) => ({
      root,
      name: step?.kind === "attribute" ? step.name : undefined,
    }));
    const distinct = new Map(reads.map((read) => [`${read.root}.${read.name}`, read]));
    return { reads: [...distinct.values()], looksOutside: looksOutside(now) };
  });

function valueOf({ variables }: Scope, { root, name }: Read): Value | undefined {
  const value = variables.get(root);
  return value && name && "entries" in value ? value.entries.get(name) : value;
}

/**
 * Whether an expression is written as it was, and all that it reads is the same and known. `isOneRun` says that the two
 * scopes have the same run's files and time.
 */
export function isUntouched(nodes: Pair<Expression>, scopes: Pair<Scope>, isOneRun: boolean): boolean {
  const found = sourcesOf(nodes[0], nodes[1]);
  if (!found || (found.looksOutside && !isOneRun)) return false;
  return found.reads.every((read) => {
    const old = valueOf(scopes[0], read);
    const now = valueOf(scopes[1], read);
    return old !== undefined && now !== undefined && !differs([old, now]);
  });
}
