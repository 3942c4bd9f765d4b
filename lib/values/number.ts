import { checkLimit } from "@/lib/hcl/limits";
import {
  type BigFloat,
  bitLength,
  divideToEven,
  exactText,
  fixedNotation,
  magnitude,
  shortestDecimal,
} from "./decimal";

/** A safe integer or an infinity is a plain `number`. */
export type Num = number | BigFloat;

const PRECISION = 512;
const DOUBLE_PRECISION = 53;

/** The nearest number of `precision` bits, with ties going to the even one. */
export function rounded(mantissa: bigint, exponent: number, precision = PRECISION): Num {
  if (mantissa === 0n) return 0;
  const length = bitLength(mantissa);
  checkLimit("digits", Math.abs(length + exponent) * Math.log10(2));
  const excess = Math.max(0, length - precision);
  const kept = divideToEven(magnitude(mantissa), 1n << BigInt(excess));
  const zeros = bitLength(kept & -kept) - 1;
  const odd = (mantissa < 0n ? -kept : kept) >> BigInt(zeros);
  const shift = exponent + excess + zeros;
  const small = shift >= 0 ? Number(odd) * 2 ** shift : NaN;
  return Number.isSafeInteger(small) ? small : { mantissa: odd, exponent: shift, precision };
}

/** dividend ÷ divisor × 2^exponent. */
export function roundedQuotient(dividend: bigint, divisor: bigint, exponent: number, precision = PRECISION): Num {
  const shift = Math.max(0, precision + 2 + bitLength(divisor) - bitLength(dividend));
  const scaled = magnitude(dividend) << BigInt(shift);
  // A last bit that stands for the remainder keeps an inexact quotient from looking like a tie.
  const bits = (scaled / magnitude(divisor)) * 2n + (scaled % divisor === 0n ? 0n : 1n);
  return rounded(dividend < 0n === divisor < 0n ? bits : -bits, exponent - shift - 1, precision);
}

/** For finite numbers only. */
export const toBigFloat = (value: Num): BigFloat =>
  typeof value === "number" ? { mantissa: BigInt(value), exponent: 0, precision: PRECISION } : value;

export const isInfinite = (value: Num): boolean => value === Infinity || value === -Infinity;
export const isInteger = (value: Num): boolean =>
  typeof value === "number" ? Number.isFinite(value) : value.exponent >= 0;

/** Drops any fraction. */
export function toBigInt(value: Num): bigint {
  if (typeof value === "number") return BigInt(value);
  const { mantissa, exponent } = value;
  return exponent >= 0 ? mantissa << BigInt(exponent) : mantissa / (1n << BigInt(-exponent));
}

export const toJsNumber = (value: Num): number => (typeof value === "number" ? value : Number(exactText(value)));

/** Keeps a double's exact value and its lower precision. */
export function fromDouble(double: number): Num {
  if (Number.isSafeInteger(double) || isInfinite(double)) return double;
  let exponent = 0;
  for (; !Number.isInteger(double); exponent--) double *= 2;
  return rounded(BigInt(double), exponent, DOUBLE_PRECISION);
}

/** Undefined if the text is not a decimal number. */
export function parseNumber(text: string): Num | undefined {
  if (/^-?\d{1,15}$/.test(text)) return Number(text);
  if (/^[+-]?[Ii]nf$/.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  const match = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+)|[pP]([+-]?\d+))?$/.exec(text);
  if (!match) return undefined;
  const [, sign, whole, fraction = "", tens = 0, twos = 0] = match;
  const power = Number(tens) - fraction.length;
  checkLimit("digits", Math.max(whole.length, Math.abs(power)));
  const digits = BigInt(sign + whole + fraction);
  if (digits === 0n) return sign === "-" ? -0 : 0;
  const scale = 10n ** BigInt(Math.abs(power));
  return power >= 0 ? rounded(digits * scale, Number(twos)) : roundedQuotient(digits, scale, Number(twos));
}

export const isNegative = (value: Num): boolean =>
  typeof value === "number" ? value < 0 || Object.is(value, -0) : value.mantissa < 0n;

/** As Terraform prints it: never with an exponent. */
export function formatNumber(value: Num): string {
  if (typeof value !== "number") return (isNegative(value) ? "-" : "") + fixedNotation(shortestDecimal(value));
  if (isInfinite(value)) return value > 0 ? "+Inf" : "-Inf";
  return Object.is(value, -0) ? "-0" : String(value);
}
