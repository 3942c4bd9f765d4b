import type { Provider } from "@/lib/engine/provider";
import { computed, derivedFrom, optional, optionalComputed, replacing, required } from "@/lib/providers/sdk/fields";
import { defineProvider } from "@/lib/providers/sdk/provider";
import { defineResource } from "@/lib/providers/sdk/resource";
import { triggers as keepers } from "@/lib/providers/sdk/triggers";
import { failCall } from "@/lib/providers/sdk/validation";
import { t } from "@/lib/values/type";
import { bytes, ephemeralBytes, id, uuid, uuid4, uuid7 } from "./bytes";
import { adjectives, adverbs, animals } from "./pet-names";
import { failImport, picker, shuffled, withinLimit } from "./shared";
import { ephemeralPassword, password, string } from "./strings";

/** Any range within this bound has a length that a JavaScript number holds exactly. */
const largest = 2 ** 52 - 1;

const integer = defineResource({
  schema: {
    keepers,
    ...replacing({ min: required(t.number), max: required(t.number), seed: optional(t.string) }),
    ...derivedFrom(["id", "min", "max", "seed"], { id: computed(t.string), result: computed(t.number) }),
  },
  create(_client, { min, max, seed }) {
    if (max < min) failCall("Create Random Integer Error", "min is greater than max. Lower min or raise max.");
    const [lowest, highest] = [Math.max(min, -largest), Math.min(max, largest)];
    if (highest < lowest)
      failCall("Create Random Integer Error", `The range must include a number within ${largest} of zero.`);
    const result = lowest + picker(seed)(highest - lowest + 1);
    return { id: String(result), result };
  },
  import(_client, id) {
    const [, result, min, max, seed] =
      /^(-?\d+),(-?\d+),(-?\d+)(?:,(.*))?$/.exec(id) ?? failImport("RESULT,MIN,MAX[,SEED]");
    return { id: result, result: Number(result), min: Number(min), max: Number(max), seed };
  },
});

const pet = defineResource({
  schema: {
    keepers,
    ...derivedFrom(["prefix", "separator"], { id: computed(t.string) }),
    ...replacing({
      length: { ...optionalComputed(t.number), default: 2, validate: withinLimit(0) },
      separator: { ...optionalComputed(t.string), default: "-" },
      prefix: optional(t.string),
    }),
  },
  create(_client, { length, separator, prefix }) {
    const pick = picker();
    const lists = Array.from({ length }, (_, fromEnd) => [animals, adjectives][fromEnd] ?? adverbs).reverse();
    return { id: [...(prefix ? [prefix] : []), ...lists.map((words) => words[pick(words.length)])].join(separator) };
  },
});

const shuffle = defineResource({
  schema: {
    keepers,
    id: computed(t.string),
    ...replacing({
      input: required(t.list(t.string)),
      result_count: { ...optional(t.number), validate: withinLimit(0) },
      seed: optional(t.string),
    }),
    ...derivedFrom(["input"], { result: computed(t.list(t.string)) }),
  },
  create(_client, { input, result_count = input.length, seed }) {
    const pick = picker(seed);
    const rounds = input.length > 0 ? Math.ceil(result_count / input.length) : 0;
    return {
      id: "-",
      result: Array.from({ length: rounds }, () => shuffled(input, pick))
        .flat()
        .slice(0, result_count),
    };
  },
});

export const randomProvider = (): Provider =>
  defineProvider({
    version: "3.9.0",
    resources: {
      random_bytes: bytes,
      random_id: id,
      random_integer: integer,
      random_password: password,
      random_pet: pet,
      random_shuffle: shuffle,
      random_string: string,
      random_uuid: uuid,
      random_uuid4: uuid4,
      random_uuid7: uuid7,
    },
    ephemerals: { random_bytes: ephemeralBytes, random_password: ephemeralPassword },
  });
