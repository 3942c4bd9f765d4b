/** mantissa × 2^exponent with an odd mantissa, rounded to `precision` bits: 512, or 53 after `pow` and `log`. */
export type BigFloat = Readonly<{ mantissa: bigint; exponent: number; precision: number }>;

export const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);
export const bitLength = (value: bigint): number => magnitude(value).toString(2).length;

export function divideToEven(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  const twiceLeft = 2n * (dividend % divisor);
  return twiceLeft > divisor || (twiceLeft === divisor && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** The magnitude 0.`digits` × 10^`point`, with no trailing zeros. */
export type Decimal = Readonly<{ digits: string; point: number }>;

export const exactText = ({ mantissa, exponent }: BigFloat): string =>
  exponent >= 0 ? `${mantissa << BigInt(exponent)}` : `${mantissa * 5n ** BigInt(-exponent)}e${exponent}`;

export function exactDecimal(value: BigFloat): Decimal {
  const [digits, power = 0] = exactText(value).replace(/^-/, "").split("e");
  return trimmed(digits, digits.length + Number(power));
}

function trimmed(digits: string, point: number): Decimal {
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return { digits: digits.slice(0, end), point: end === 0 ? 1 : point };
}

/** Keeps `count` digits. */
export function roundDecimal(decimal: Decimal, count: number, direction: "nearest" | "up" = "nearest"): Decimal {
  const { digits, point } = decimal;
  if (count >= digits.length) return decimal;
  if (count < 0) return trimmed("", 0);
  const unit = 10n ** BigInt(digits.length - count);
  const kept = `${direction === "up" ? BigInt(digits) / unit + 1n : divideToEven(BigInt(digits), unit)}`;
  return trimmed(kept, point + kept.length - count);
}

/** The fewest digits that still tell the number from its neighbours of the same precision. */
export function shortestDecimal(value: BigFloat): Decimal {
  const exact = exactDecimal(value);
  if (value.mantissa === 0n) return exact;
  const spare = value.precision + 1 - bitLength(value.mantissa);
  const halves = magnitude(value.mantissa) << BigInt(spare);
  const [below, above] = [halves - 1n, halves + 1n].map(
    (mantissa) => exactDecimal({ ...value, mantissa, exponent: value.exponent - spare }).digits,
  );
  const ownsTies = halves % 4n === 0n;
  for (let count = 1; count <= exact.digits.length; count++) {
    const [low, digit, high] = [below, exact.digits, above].map((digits) => Number(digits[count - 1] ?? 0));
    const mayCut = low !== digit || (ownsTies && count === below.length);
    const mayRaise = high !== digit && (ownsTies || digit + 1 < high || count < above.length);
    if (mayRaise) return roundDecimal(exact, count, mayCut ? "nearest" : "up");
    if (mayCut) return trimmed(exact.digits.slice(0, count), exact.point);
  }
  return exact;
}

export function fixedNotation({ digits, point }: Decimal, places = digits.length - point): string {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, "0") : "0";
  const fraction = point > 0 ? digits.slice(point) : "0".repeat(-point) + digits;
  return places > 0 ? `${whole}.${fraction.padEnd(places, "0")}` : whole;
}

export function exponentNotation({ digits, point }: Decimal, places = digits.length - 1): string {
  const power = String(Math.abs(point - 1)).padStart(2, "0");
  return `${fixedNotation({ digits, point: 1 }, places)}e${point < 1 ? "-" : "+"}${power}`;
}

/** printf's %g: an exponent once the whole part has more than `widest` digits, or the number is tiny. */
export const compactNotation = (decimal: Decimal, widest: number): string =>
  decimal.point < -3 || decimal.point > widest ? exponentNotation(decimal) : fixedNotation(decimal);
