import { graphemes } from "@/lib/hcl/graphemes";
import { checkLimit } from "@/lib/hcl/limits";
import { bounds, notNull, startingWith } from "@/lib/language/unknowns";
import { isKnown } from "@/lib/values/compare";
import {
  compactNotation,
  exactDecimal,
  exponentNotation,
  fixedNotation,
  magnitude,
  roundDecimal,
  shortestDecimal,
} from "@/lib/values/decimal";
import { type Num, formatNumber, isInfinite, isInteger, isNegative, toBigFloat, toBigInt } from "@/lib/values/number";
import { t } from "@/lib/values/type";
import { type Value, list, string } from "@/lib/values/value";
import { convertArgument, fn, failFunction, failQuoting, rest } from "./define";
import { jsonText } from "./documents";
import { anything, valueOf } from "./parameters";

type Verb = Readonly<{ flags: string; width: number; precision?: number; letter: string }>;

const VERB = /%%|%([-+# 0]*)(\d*)(?:\.(\d*))?(?:\[([1-9]\d*)\])?([a-zA-Z]?)/g;
const radixes: Readonly<Record<string, readonly [number, string]>> = {
  d: [10, ""],
  b: [2, "0b"],
  o: [8, "0"],
  x: [16, "0x"],
  X: [16, "0X"],
};

function format(spec: string, args: readonly Value[], blamesArgument = false): string {
  let next = 0;
  let used = 0;
  const result = spec.replace(
    VERB,
    (
      written,
      flags: string,
      width: string,
      precision: string | undefined,
      index: string | undefined,
      letter: string,
    ) => {
      if (written === "%%") return "%";
      if (letter === "") failQuoting(`"${written}" is not a whole verb; for a percent sign, write "%%"`);
      if (index) next = Number(index) - 1;
      const value = args[next++] ?? failQuoting(`there is no argument left for "${written}"`);
      used = Math.max(used, next);
      checkLimit("characters", Number(width));
      return formatValue(value, {
        flags,
        width: Number(width),
        precision: precision === undefined ? undefined : Number(precision),
        letter,
      });
    },
  );
  return used < args.length
    ? failFunction("the format has fewer verbs than there are values", blamesArgument ? used + 1 : undefined)
    : result;
}

function formatValue(given: Value, verb: Verb): string {
  const { letter, precision, flags } = verb;
  if (letter === "v") {
    if (flags.includes("#") || (given.kind !== "string" && given.kind !== "number"))
      return padded(jsonText(given), verb);
    if (given.kind === "string") return padded(given.value, verb);
    return padded(formatReal(given.value, { flags: "", width: 0, letter: "g" }), verb);
  }
  const type = "sq".includes(letter)
    ? t.string
    : letter === "t"
      ? t.bool
      : "bdoxXeEfgG".includes(letter)
        ? t.number
        : undefined;
  const value = convertArgument(given, type ?? failQuoting(`there is no verb "%${letter}"`), undefined);
  if (value.kind === "bool") return String(value.value);
  if (value.kind === "number") return (letter in radixes ? formatInteger : formatReal)(value.value, verb);
  if (value.kind !== "string") failFunction("only %v can show null");
  const text = precision ? graphemes(value.value).slice(0, precision).join("") : value.value;
  return padded(letter === "q" ? jsonText(string(text)) : text, verb);
}

function padded(text: string, { flags, width }: Verb): string {
  const padding =
    width === 0 ? "" : (flags.includes("0") ? "0" : " ").repeat(Math.max(0, width - graphemes(text).length));
  return flags.includes("-") ? text + padding : padding + text;
}

const signOf = (negative: boolean, { flags }: Verb): string =>
  negative ? "-" : flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";

function paddedNumber(prefix: string, digits: string, { flags, width }: Verb, withZeros: boolean): string {
  if (withZeros && flags.includes("0")) return prefix + digits.padStart(width - prefix.length, "0");
  return flags.includes("-") ? (prefix + digits).padEnd(width) : (prefix + digits).padStart(width);
}

function formatInteger(value: Num, verb: Verb): string {
  const { letter, precision, flags } = verb;
  if (!isInteger(value)) failFunction(`%${letter} needs a whole number`);
  checkLimit("digits", precision ?? 0);
  const whole = toBigInt(value);
  if (whole === 0n && precision === 0) return "";
  const [radix, marker] = radixes[letter];
  const digits = magnitude(whole)
    .toString(radix)
    .padStart(precision ?? 0, "0");
  const prefix = signOf(whole < 0n, verb) + (flags.includes("#") ? marker : "");
  return paddedNumber(
    prefix,
    letter === "X" ? digits.toUpperCase() : digits,
    verb,
    precision === undefined && !flags.includes("-"),
  );
}

function formatReal(value: Num, verb: Verb): string {
  if (isInfinite(value)) return paddedNumber("", formatNumber(value), verb, false);
  const digits = realDigits(value, verb);
  return paddedNumber(
    signOf(isNegative(value), verb),
    /[EG]/.test(verb.letter) ? digits.toUpperCase() : digits,
    verb,
    true,
  );
}

function realDigits(value: Num, { letter, precision }: Verb): string {
  const places = precision ?? 6;
  checkLimit("digits", places);
  const exact = exactDecimal(toBigFloat(value));
  if (letter === "f") return fixedNotation(roundDecimal(exact, exact.point + places), places);
  if (letter === "e" || letter === "E") return exponentNotation(roundDecimal(exact, places + 1), places);
  const significant = Math.max(1, places);
  return compactNotation(
    precision === undefined ? shortestDecimal(toBigFloat(value)) : roundDecimal(exact, significant),
    significant,
  );
}

function formatEach(spec: string, args: readonly Value[]): Value {
  const isPending = (value: Value): boolean =>
    value.kind === "unknown"
      ? ["list", "set", "tuple", "dynamic"].includes(value.type.kind)
      : value.kind === "set" && bounds(value).min < value.items.length;
  if (args.some(isPending)) return notNull(t.list(t.string));
  const lengths = args.map((value) => ("items" in value ? value.items.length : undefined));
  const count = lengths.find((length) => length !== undefined) ?? 1;
  const uneven = lengths.findIndex((length) => length !== undefined && length !== count);
  if (uneven >= 0) failFunction("its length differs from that of an earlier list", uneven + 1);
  const lines = Array.from({ length: count }, (_, position) => {
    const row = args.map((value) => ("items" in value ? value.items[position] : value));
    return row.every(isKnown) ? string(format(spec, row)) : notNull(t.string);
  });
  return list(t.string, lines);
}

export const formatFunctions = {
  format: fn(
    { format: valueOf(t.string), args: rest(anything) },
    t.string,
    ({ format: spec, args }) => {
      if (spec.kind !== "string") return notNull(t.string);
      return args.every(isKnown) ? format(spec.value, args, true) : startingWith(spec.value.split("%")[0]);
    },
    { unknowns: "any" },
  ),
  formatlist: fn(
    { format: valueOf(t.string), args: rest(anything) },
    t.list(t.string),
    ({ format: spec, args }) => (spec.kind === "string" ? formatEach(spec.value, args) : notNull(t.list(t.string))),
    { unknowns: "any" },
  ),
};
