import type { Finding } from "@/lib/review/findings/finding";
import type { Transaction } from "@/lib/server/database/client";
import type { Run } from "@/lib/server/database/generated/client";

export type CodeCheck = Readonly<{
  title: string;
  description: string;
  /** Undefined if the run keeps the rule. Every reader of the run sees the words. */
  ask(tx: Transaction, run: Run): Promise<Pick<Finding, "message" | "fix"> | undefined>;
}>;

/**
 * The built-in rules that go by what the database knows, and not by a plan's values. Their answers are not stored: the gate
 * asks anew each time. Each has a level and exceptions like any other.
 */
export const codeChecks: Readonly<Record<string, CodeCheck>> = {};
