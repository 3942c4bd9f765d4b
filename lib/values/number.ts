/** mantissa × 2^exponent, rounded to Terraform's 512 bits. */
export type BigFloat = Readonly<{ mantissa: bigint; exponent: number }>;

/** A safe integer or an infinity is a plain `number`. */
export type Num = number | BigFloat;
