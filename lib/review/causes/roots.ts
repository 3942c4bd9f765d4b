import type { Cause, Causes } from "./cause";

/** A cause at the far end of a chain, and the key of the change that it acts on first. */
export type Root = Readonly<{ cause: Cause; key: string }>;

const CHAINED: ReadonlySet<Cause["kind"]> = new Set(["replacement", "upstream", "trigger"]);
const LONGEST_CHAIN = 40;

/** Whether it is another resource's change, which may have a cause of its own. */
export const isChained = ({ kind }: Cause): boolean => CHAINED.has(kind);

/** Follows "because that is replaced" to why it is. A chain that ends at something new ends with its last link. */
export function rootOf(causes: Causes, start: Root): Root {
  let root = start;
  for (let links = 0; links < LONGEST_CHAIN && isChained(root.cause); links++) {
    const key = root.cause.origin;
    const cause = Object.hasOwn(causes, key) && causes[key].find(({ kind }) => kind !== "unknown");
    if (!cause) break;
    root = { cause, key };
  }
  return root;
}
