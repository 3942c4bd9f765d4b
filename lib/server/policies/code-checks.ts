import type { Finding } from "@/lib/review/findings/finding";
import type { Run } from "@/lib/server/database/generated/client";
import type { RecordReader } from "@/lib/server/projects/track-record";
import { whyUntried } from "@/lib/server/projects/tried-first";

/** What an admin has set for these rules, besides their levels. */
export type CheckSettings = Readonly<{ healthyMinutes: number }>;

export type CodeCheck = Readonly<{
  title: string;
  description: string;
  /** Undefined if the run keeps the rule. Every reader of the run sees the words. */
  ask(reader: RecordReader, run: Run, settings: CheckSettings): Promise<Pick<Finding, "message" | "fix"> | undefined>;
}>;

/**
 * The built-in rules that go by what the database knows, and not by a plan's values. Their answers are not stored: the gate
 * asks anew each time. Each has a level and exceptions like any other.
 */
export const codeChecks: Readonly<Record<string, CodeCheck>> = {
  tried_first: {
    title: "Healthy in the previous workspace first",
    description:
      "New files, images and promoted values have been healthy in the workspace that comes before in the project. A revert passes, and so does a workspace with none before it.",
    ask: (reader, run, { healthyMinutes }) => whyUntried(reader, run, healthyMinutes),
  },
};
