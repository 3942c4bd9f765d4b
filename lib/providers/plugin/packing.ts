import { Decoder, Encoder, ExtData } from "@msgpack/msgpack";
import { fromStoredJson, typeAt } from "@/lib/engine/schema/stored-json";
import { parseJson, stringifyJson, typeFromJson, typeToJson } from "@/lib/values/json";
import { formatNumber, fromDouble, type Num, parseNumber, toJsNumber } from "@/lib/values/number";
import { set } from "@/lib/values/set";
import { hasDynamic, type Type } from "@/lib/values/type";
import * as make from "@/lib/values/value";
import type { Facts, Value } from "@/lib/values/value";
import type { Packed } from "./protocol";

// Values in MessagePack, as plugins take them. The schema gives the types; only a dynamic value carries its own.

const [PLAIN_UNKNOWN, REFINED_UNKNOWN] = [0, 12];
const facts = { isNull: 1, prefix: 2, shortest: 5, longest: 6 };

const text = (bytes: Uint8Array, start = 0, length = bytes.length): string =>
  Buffer.from(bytes.buffer, bytes.byteOffset + start, length).toString();

const encoder = new Encoder();
/** Each key gets a dot in front, as the library refuses `__proto__`. */
const decoder = new Decoder({
  useBigInt64: true,
  keyDecoder: { canBeCached: () => true, decode: (...place) => `.${text(...place)}` },
});

/** A decimal such as 0.1 goes as text, since no double holds it. */
const packNumber = (value: Num): unknown =>
  typeof value === "number" ? value : value.precision <= 53 ? toJsNumber(value) : formatNumber(value);

function packUnknown({ notNull, prefix, min, max }: Facts, { kind }: Type): ExtData {
  const isCollection = kind === "list" || kind === "set" || kind === "map";
  const known: [number, unknown][] = [];
  if (notNull && kind !== "dynamic") known.push([facts.isNull, false]);
  // Plugins refuse an extension of over a kilobyte.
  if (prefix && kind === "string" && prefix.length <= 128) known.push([facts.prefix, prefix]);
  if (isCollection && min) known.push([facts.shortest, min]);
  if (isCollection && Number.isSafeInteger(max)) known.push([facts.longest, max]);
  if (known.length === 0) return new ExtData(PLAIN_UNKNOWN, Uint8Array.of(0));
  // A map with integer keys, which no JavaScript object has.
  const parts = known.flat().map((part) => new Encoder().encode(part));
  return new ExtData(REFINED_UNKNOWN, Buffer.concat([Uint8Array.of(0x80 + known.length), ...parts]));
}

function toWire(value: Value, type: Type): unknown {
  if (type.kind === "dynamic" && value.type.kind !== "dynamic")
    return [Buffer.from(stringifyJson(typeToJson(value.type))), toWire(value, value.type)];
  if (value.kind === "unknown") return packUnknown(value.facts ?? {}, type);
  if (value.kind === "number") return packNumber(value.value);
  if ("value" in value) return value.value;
  if ("items" in value) return value.items.map((item, index) => toWire(item, typeAt(type, index)));
  if (!("entries" in value)) return null;
  return Object.fromEntries(Array.from(value.entries, ([key, item]) => [key, toWire(item, typeAt(type, key))]));
}

function unpackUnknown({ type: extension, data }: ExtData, type: Type): Value {
  if (extension !== REFINED_UNKNOWN) return make.unknown(type);
  const known = decoder.decode(data as Uint8Array) as Record<number, unknown>;
  if (known[facts.isNull] === true) return make.nullOf(type);
  const length = (key: number): number | undefined => (known[key] === undefined ? undefined : Number(known[key]));
  const [notNull, prefix] = [known[facts.isNull] === false, known[facts.prefix] as string | undefined];
  return { kind: "unknown", type, facts: { notNull, prefix, min: length(facts.shortest), max: length(facts.longest) } };
}

function fromWire(wire: unknown, type: Type): Value {
  if (wire === null || wire === undefined) return make.nullOf(type);
  if (wire instanceof ExtData) return unpackUnknown(wire, type);
  const [items, entries] = [wire as unknown[], wire as Record<string, unknown>];
  const expect = (holds: boolean): void => {
    if (!holds) throw new TypeError(`something else stands where the schema has a ${type.kind}`);
  };
  /** A collection of dynamic values takes the type that they have. */
  const typeOf = (element: Type, values: readonly Value[]): Type =>
    (hasDynamic(element) && values.find((value) => !hasDynamic(value.type))?.type) || element;
  switch (type.kind) {
    case "dynamic":
      expect(Array.isArray(wire) && items[0] instanceof Uint8Array);
      return fromWire(items[1], typeFromJson(parseJson(text(items[0] as Uint8Array))));
    case "string":
      expect(typeof wire === "string" || wire instanceof Uint8Array);
      return make.string(typeof wire === "string" ? wire : text(wire as Uint8Array));
    case "bool":
      expect(typeof wire === "boolean");
      return make.bool(wire === true);
    case "number": {
      const number = typeof wire === "number" && !Number.isNaN(wire) ? fromDouble(wire) : parseNumber(String(wire));
      expect(number !== undefined);
      return make.number(number!);
    }
    case "tuple":
      expect(Array.isArray(wire));
      return make.tuple(type.elements.map((element, index) => fromWire(items[index], element)));
    case "object":
      expect(typeof wire === "object" && !Array.isArray(wire));
      return make.object(
        Array.from(type.attributes, ([name, inner]) => [name, fromWire(entries[`.${name}`], inner)] as const),
      );
    case "map": {
      expect(typeof wire === "object" && !Array.isArray(wire));
      const pairs = Object.entries(entries).map(([key, item]) => [key.slice(1), fromWire(item, type.element)] as const);
      return make.map(
        typeOf(
          type.element,
          pairs.map(([, value]) => value),
        ),
        pairs,
      );
    }
    default: {
      expect(Array.isArray(wire));
      const values = items.map((item) => fromWire(item, type.element));
      return (type.kind === "set" ? set : make.list)(typeOf(type.element, values), values);
    }
  }
}

/** Without a value, a null. */
export const pack = (value: Value | undefined, type: Type): Packed => ({
  msgpack: encoder.encode(value ? toWire(value, type) : null),
});

export function unpack(packed: Packed | null, type: Type): Value {
  if (packed?.msgpack?.length) return fromWire(decoder.decode(packed.msgpack), type);
  return packed?.json?.length ? fromStoredJson(parseJson(text(packed.json)), type) : make.nullOf(type);
}
