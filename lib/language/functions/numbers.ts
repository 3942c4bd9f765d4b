import { checkLimit } from "@/lib/hcl/limits";
import { add, compareNumbers, negate, sign } from "@/lib/values/arithmetic";
import {
  type Num,
  fromDouble,
  isInfinite,
  isInteger,
  isNegative,
  rounded,
  toBigInt,
  toJsNumber,
} from "@/lib/values/number";
import { t } from "@/lib/values/type";
import { type Value, list, number } from "@/lib/values/value";
import { type TerraformFunction, convertArgument, fn, failFunction, rest } from "./define";
import { integer, sequence, unconvertedString } from "./parameters";

const DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
/** Terraform's own limit. */
const LONGEST_RANGE = 1024;

const roundTowards = (direction: 1 | -1): TerraformFunction =>
  fn({ num: t.number }, t.number, ({ num }) => {
    if (isInfinite(num)) return num;
    return rounded(toBigInt(num) + BigInt(!isInteger(num) && sign(num) === direction ? direction : 0), 0);
  });

const extreme = (direction: 1 | -1): TerraformFunction =>
  fn({ numbers: rest(t.number) }, t.number, ({ numbers }) => {
    if (numbers.length === 0) failFunction("at least one number is required");
    return numbers.reduce((best, next) => (compareNumbers(next, best) === direction ? next : best));
  });

function inDoubles(operation: (a: number, b: number) => number, a: Num, b: Num): Num {
  const result = operation(toJsNumber(a), toJsNumber(b));
  return Number.isNaN(result) ? result : fromDouble(result);
}

/** By repeated squaring, as Terraform does: `**` rounds differently, and gives 0.000009999999999999999 for 10⁻⁵. */
function raise(base: number, power: number): number {
  if (base === 1) return 1;
  if (base === 0 || !Number.isFinite(base) || !Number.isFinite(power)) return base ** power;
  if (power < 0) return 1 / raise(base, -power) || base ** power;
  if (power === 0.5) return Math.sqrt(base);
  let whole = power % 1 > 0.5 ? Math.ceil(power) : Math.floor(power);
  let result = whole === power ? 1 : Math.exp((power - whole) * Math.log(base));
  for (let square = base; whole > 0; whole = Math.floor(whole / 2), square *= square)
    if (whole % 2 === 1) result *= square;
  return result;
}

function parseInteger(text: string, base: number): Num {
  if (base < 2 || base > DIGITS.length) failFunction(`the base must be from 2 to ${DIGITS.length}`, 1);
  checkLimit("digits", text.length);
  const digits = Array.from((base <= 36 ? text.toLowerCase() : text).replace(/^[+-]/, ""), (digit) =>
    DIGITS.indexOf(digit),
  );
  if (digits.length === 0 || digits.some((digit) => digit < 0 || digit >= base))
    failFunction("it is not a whole number in that base", 0);
  const total = digits.reduce((sum, digit) => sum * BigInt(base) + BigInt(digit), 0n);
  return rounded(text.startsWith("-") ? -total : total, 0);
}

function range(params: readonly Num[]): Value {
  if (params.length < 1 || params.length > 3) failFunction("it takes one, two or three numbers");
  const [start, end, step = compareNumbers(end, start) < 0 ? -1 : 1] = params.length === 1 ? [0, ...params] : params;
  const direction = sign(step) < 0 ? -1 : 1;
  if (compareNumbers(start, end) === direction) failFunction("the step leads away from this end", 1);
  const items: Value[] = [];
  for (let next = start; compareNumbers(end, next) === direction; next = add(next, step)) {
    if (items.push(number(next)) > LONGEST_RANGE) failFunction(`a range holds at most ${LONGEST_RANGE} numbers`);
  }
  return list(t.number, items);
}

export const numberFunctions = {
  abs: fn({ num: t.number }, t.number, ({ num }) => (isNegative(num) ? negate(num) : num)),
  ceil: roundTowards(1),
  floor: roundTowards(-1),
  max: extreme(1),
  min: extreme(-1),
  log: fn({ num: t.number, base: t.number }, t.number, ({ num, base }) =>
    inDoubles((a, b) => Math.log(a) / Math.log(b), num, base),
  ),
  pow: fn({ num: t.number, power: t.number }, t.number, ({ num, power }) => inDoubles(raise, num, power)),
  signum: fn({ num: integer("call") }, t.number, ({ num }) => Math.sign(num)),
  parseint: fn({ number: unconvertedString, base: integer("argument") }, t.number, ({ number: text, base }) =>
    parseInteger(text.value, base),
  ),
  range: fn({ params: rest(t.number) }, t.list(t.number), ({ params }) => range(params)),
  sum: fn({ list: sequence("argument") }, t.number, ({ list: { items } }) => {
    if (items.length === 0) failFunction("it is empty", 0);
    const terms = items.map((item) => convertArgument(item, t.number, 0));
    return terms
      .map((term) => (term.kind === "number" ? term.value : failFunction("an element is null", 0)))
      .reduce(add);
  }),
};
