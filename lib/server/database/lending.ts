// On its way to the driver, Prisma copies each value of a query many times, as base64 and as JSON. So it gets a short
// stand-in for a large one, and our adapters put the value back.
import { randomBytes } from "node:crypto";
import { singleton } from "@/lib/server/singleton";

const SMALLEST = 4096;
const STAND_IN_BYTES = 18;
const STAND_IN_LENGTH = (STAND_IN_BYTES * 4) / 3;

type Lendable = Uint8Array | string | null;

/** By the base64 of its stand-in. */
const loans = singleton("lent values", () => new Map<string, { value: Lendable; isTaken: boolean }>());

/** `write` must be in a transaction, which then fails rather than store a stand-in. */
export async function lending(
  write: (lend: <Value extends Lendable>(value: Value) => Value) => Promise<unknown>,
): Promise<void> {
  const keys: string[] = [];
  function lend<Value extends Lendable>(value: Value): Value {
    if (value === null || value.length < SMALLEST) return value;
    const standIn = randomBytes(STAND_IN_BYTES);
    const key = standIn.toString("base64");
    keys.push(key);
    loans().set(key, { value, isTaken: false });
    return (typeof value === "string" ? key : standIn) as Lendable as Value;
  }
  try {
    await write(lend);
    if (keys.some((key) => !loans().get(key)!.isTaken)) throw new Error("A lent value did not reach the database.");
  } finally {
    for (const key of keys) loans().delete(key);
  }
}

function take(argument: unknown): unknown {
  const isBytes = argument instanceof Uint8Array && argument.length === STAND_IN_BYTES;
  const key = isBytes ? Buffer.from(argument).toString("base64") : argument;
  const loan = typeof key === "string" && key.length === STAND_IN_LENGTH && loans().get(key);
  if (!loan) return argument;
  loan.isTaken = true;
  return loan.value;
}

export const withLentValues = <Query extends Readonly<{ args: unknown[] }>>(query: Query): Query =>
  loans().size === 0 ? query : { ...query, args: query.args.map(take) };
