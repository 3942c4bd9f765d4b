import { type Num, formatNumber, isInfinite, isInteger } from "./number";
import { rounded, roundedQuotient, toBigFloat, toBigInt } from "./number";
import { type BigFloat, bitLength } from "./decimal";

// Each operation gives NaN where it has no answer, as for 0 / 0; the caller reports that.

export const sign = (value: Num): number =>
  typeof value === "number" ? Math.sign(value) : value.mantissa < 0n ? -1 : 1;

/** Enough of a number for a sum or product with an infinity or a zero. */
const roughly = (value: Num): number => (typeof value === "number" ? value : sign(value));

function operation(
  onDoubles: (left: number, right: number) => number,
  exactly: (left: BigFloat, right: BigFloat, precision: number) => Num,
): (left: Num, right: Num) => Num {
  return (left, right) => {
    if (isInfinite(left) || isInfinite(right)) return onDoubles(roughly(left), roughly(right));
    if (typeof left === "number" && typeof right === "number") {
      const result = onDoubles(left, right);
      if (Number.isSafeInteger(result)) return result;
    }
    const [a, b] = [toBigFloat(left), toBigFloat(right)];
    return exactly(a, b, Math.max(a.precision, b.precision));
  };
}

export const add = operation(
  (a, b) => a + b,
  (a, b, precision) => {
    const exponent = Math.min(a.exponent, b.exponent);
    const aligned = (value: BigFloat): bigint => value.mantissa << BigInt(value.exponent - exponent);
    return rounded(aligned(a) + aligned(b), exponent, precision);
  },
);

export const negate = (value: Num): Num =>
  typeof value === "number" ? -value : { ...value, mantissa: -value.mantissa };
export const subtract = (left: Num, right: Num): Num => add(left, negate(right));

export const multiply = operation(
  (a, b) => a * b,
  (a, b, precision) => {
    // A product of two doubles gains the precision that it needs.
    const product = rounded(a.mantissa * b.mantissa, a.exponent + b.exponent);
    if (typeof product === "number") return product;
    return { ...product, precision: Math.max(precision, bitLength(product.mantissa)) };
  },
);

export function divide(left: Num, right: Num): Num {
  if (left === 0 || right === 0 || isInfinite(left) || isInfinite(right)) return roughly(left) / roughly(right);
  if (typeof left === "number" && typeof right === "number" && left % right === 0) return left / right;
  const [a, b] = [toBigFloat(left), toBigFloat(right)];
  return roundedQuotient(a.mantissa, b.mantissa, a.exponent - b.exponent, Math.max(a.precision, b.precision));
}

export function modulo(left: Num, right: Num): Num {
  if (right === 0) return left;
  if (isInfinite(left)) return NaN;
  if (isInfinite(right)) return NaN;
  if (typeof left === "number" && typeof right === "number") return (left % right) + 0;
  return subtract(left, multiply(right, rounded(toBigInt(divide(left, right)), 0)));
}

export function compareNumbers(left: Num, right: Num): number {
  return left === right ? 0 : sign(subtract(left, right));
}

/** Fractions are equal when they print alike, whatever their precision. */
export function sameNumber(left: Num, right: Num): boolean {
  if (typeof left === "number" || typeof right === "number") return left === right;
  if (left.mantissa === right.mantissa && left.exponent === right.exponent) return true;
  return !isInteger(left) && formatNumber(left) === formatNumber(right);
}
