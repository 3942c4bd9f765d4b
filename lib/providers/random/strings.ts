import {
  type Attributes,
  type Complaint,
  computed,
  optional,
  optionalComputed,
  replacing,
} from "@/lib/providers/sdk/fields";
import type { Draft } from "@/lib/providers/sdk/plain";
import { defineDataSource, defineResource } from "@/lib/providers/sdk/resource";
import { triggers as keepers } from "@/lib/providers/sdk/triggers";
import { atLeast, badCombination, invalid, failCall } from "@/lib/providers/sdk/validation";
import { t } from "@/lib/values/type";
import { length, picker, shuffled } from "./shared";

const enabled = { ...optionalComputed(t.bool), default: true };
const minimum = { ...optionalComputed(t.number), default: 0, validate: atLeast(0) };

const recipe = {
  id: computed(t.string),
  keepers,
  ...replacing({
    length,
    upper: enabled,
    lower: enabled,
    numeric: enabled,
    number: { ...enabled, deprecated: "Use numeric instead." },
    special: enabled,
    min_upper: minimum,
    min_lower: minimum,
    min_numeric: minimum,
    min_special: minimum,
    override_special: optional(t.string),
  }),
};
type Recipe = Attributes<typeof recipe>;

function validate(config: Omit<Draft<typeof recipe>, "id" | "keepers">): Complaint | undefined {
  const minimums = [config.min_upper, config.min_lower, config.min_numeric, config.min_special];
  const needed = minimums.reduce<number>((sum, count) => sum + (typeof count === "number" ? count : 0), 0);
  if (typeof config.length === "number" && config.length < needed) {
    return invalid("length must be at least the sum of min_upper, min_lower, min_numeric and min_special.");
  }
  const hasClass = config.upper || config.lower || config.special || (config.numeric && config.number);
  return hasClass ? undefined : badCombination("At least one of upper, lower, numeric and special must be true.");
}

/** `number` is the old name of `numeric`, and either sets both. */
function bothNames({ numeric, number }: Draft<typeof recipe>): Pick<Draft<typeof recipe>, "numeric" | "number"> {
  return numeric === true ? { numeric: number, number } : { numeric, number: numeric };
}

function generate(wanted: Omit<Recipe, "id" | "keepers" | "number">): string {
  const classes = [
    [wanted.upper, wanted.min_upper, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"],
    [wanted.lower, wanted.min_lower, "abcdefghijklmnopqrstuvwxyz"],
    [wanted.numeric, wanted.min_numeric, "0123456789"],
    [wanted.special, wanted.min_special, wanted.override_special || "!@#$%&*()-_=+[]{}<>:?"],
  ] as const;
  const pick = picker();
  const draw = (count: number, alphabet: string): string[] => {
    const characters = [...alphabet];
    return Array.from({ length: count }, () => characters[pick(characters.length)]);
  };
  const allowed = classes.map(([isAllowed, , alphabet]) => (isAllowed ? alphabet : "")).join("");
  if (!allowed)
    failCall("Invalid Attribute Combination", "At least one of upper, lower, numeric and special must be true.");
  const fixed = classes.flatMap(([, count, alphabet]) => draw(count, alphabet));
  return shuffled([...fixed, ...draw(wanted.length - fixed.length, allowed)], pick).join("");
}

const asString = (result: string) => ({ id: result, result, length: [...result].length });

export const string = defineResource({
  version: 2,
  schema: { ...recipe, result: computed(t.string) },
  validate: (config) => validate(config),
  plan: (_client, { planned }) => ({ planned: bothNames(planned) }),
  create: (_client, planned) => asString(generate(planned)),
  import: (_client, id) => asString(id),
});

async function asPassword(result: string) {
  const { hash } = await import("bcryptjs");
  const bcrypt_hash = (await hash(result, 10)).replace(/^\$2b/, "$$2a");
  return { ...asString(result), id: "none", bcrypt_hash };
}

const secret = { ...computed(t.string), sensitive: true };

export const password = defineResource({
  version: 3,
  schema: { ...recipe, result: secret, bcrypt_hash: secret },
  validate: (config) => validate(config),
  plan: (_client, { planned }) => ({ planned: bothNames(planned) }),
  create: (_client, planned) => asPassword(generate(planned)),
  import: (_client, id) => asPassword(id),
});

const { id: _id, keepers: _keepers, number: _number, ...ingredients } = recipe;

export const ephemeralPassword = defineDataSource({
  schema: { ...ingredients, result: secret, bcrypt_hash: secret },
  validate: (config) => validate({ ...config, number: true }),
  async read(_client, wanted) {
    const { result, bcrypt_hash } = await asPassword(generate(wanted));
    return { result, bcrypt_hash };
  },
});
