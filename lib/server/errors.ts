import type { z } from "zod";
import { isOutage, isOutOfRange, noteFailure, writeFailureOf } from "./database/failures";
import { inputMessage } from "./input-messages";
import { logError } from "./log";

export type RefusalCode =
  | "invalid"
  | "unauthenticated"
  | "forbidden"
  | "not-found"
  | "conflict"
  /** A form shows what is no longer so. */
  | "outdated"
  | "too-large"
  | "rate-limited"
  | "unavailable"
  | "internal";

/** Something the server will not do, with a message written for the user. No other error's message is ever shown. */
export class Refusal extends Error {
  constructor(
    readonly code: RefusalCode,
    message: string,
    /** The field of the input that it is about. */
    readonly field?: string,
  ) {
    super(message);
  }
}

export function refuse(code: RefusalCode, message: string): never {
  throw new Refusal(code, message);
}

/** What a user is told of an exception. Anything but a Refusal is a fault of ours, and goes to the log instead. */
export function toRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (isOutOfRange(error)) return new Refusal("invalid", "A number in the request is too large.");
  logError(error);
  noteFailure(error);
  if (writeFailureOf(error) === "read-only")
    return new Refusal("unavailable", "Plandock cannot save that just now: its database is read-only.");
  if (isOutage(error) || writeFailureOf(error))
    return new Refusal("unavailable", "Plandock cannot use its database just now: it is down, or its disk is full.");
  return new Refusal("internal", "Plandock hit a fault of its own. The server's log has the details.");
}

export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input, { error: inputMessage });
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  throw new Refusal("invalid", message, path.at(0)?.toString());
}
