import { type Attributes, type Fields, isBlock } from "@/lib/providers/sdk/fields";
import { attribute, itemsOf, toAttributes } from "@/lib/providers/sdk/plain";
import { children } from "@/lib/values/parts";
import type { Value } from "@/lib/values/value";
import { type EngineFacts, NotYetKnown } from "./engine-facts";

type Test<Of> = (object: Of, engine: EngineFacts) => unknown;

/** Something that Docker refuses: the argument to point at, what to tell the user, and the test. The text quotes no value. */
export type Rule<Of> = readonly [argument: keyof Of & string, detail: string, isBroken: Test<Of>];

export const rulesOf = <Of>(rules: readonly Rule<Of>[]): readonly Rule<Of>[] => rules;

const notYetKnown = new NotYetKnown();

function unlessNotYetKnown(cause: unknown): false {
  if (cause instanceof NotYetKnown) return false;
  throw cause;
}

/** An object for rules to read. Reading an attribute that is unknown ends the rule, so none takes it for unset. */
export function readable<Of extends Fields>(fields: Of, value: Value): Attributes<Of> {
  const object: Record<string, unknown> = toAttributes(fields, value);
  for (const [name, field] of Object.entries(fields)) {
    const item = attribute(value, name);
    const parts = item && !isBlock(field) && item.kind === "map" ? children(item) : itemsOf(item);
    // A list of strings is read without its unknown ones. A block or a key that is left out would seem to be missing.
    const hasGaps = (isBlock(field) || item?.kind === "map") && parts.some(({ kind }) => kind === "unknown");
    if (item?.kind === "unknown" || hasGaps) {
      Object.defineProperty(object, name, {
        get() {
          throw notYetKnown;
        },
      });
    } else if (isBlock(field) && field.nesting !== "single") {
      object[name] = parts.map((block) => readable(field.fields, block));
    }
  }
  return object as Attributes<Of>;
}

export async function breaks<Of>([, , isBroken]: Rule<Of>, object: Of, engine: EngineFacts): Promise<boolean> {
  try {
    return Boolean(await isBroken(object, engine));
  } catch (cause) {
    return unlessNotYetKnown(cause);
  }
}

/** What `read` gives for each block, where it can be known and is set. */
export const known = <Block, Result>(
  blocks: readonly Block[],
  read: (block: Block) => Result | undefined | false | "",
): Result[] =>
  blocks.flatMap((block) => {
    try {
      const result = read(block);
      return result ? [result] : [];
    } catch (cause) {
      return unlessNotYetKnown(cause) || [];
    }
  });

/** As `some`, but a block that is not yet known does not hide the next. */
export const any = <Block>(blocks: readonly Block[], test: (block: Block) => unknown): boolean =>
  known(blocks, test).length > 0;

export const hasRepeats = (items: readonly unknown[]): boolean => new Set(items).size < items.length;

/** For a rule that Podman does not have. */
export const unlessPodman =
  <Of>(isBroken: Test<Of>): Test<Of> =>
  async (object, engine) =>
    (await isBroken(object, engine)) && !(await engine.isPodman());
