import type { Finding } from "@/lib/review/findings/finding";
import type { Run } from "@/lib/server/database/generated/client";
import { type RecordReader, trackRecordOf } from "./track-record";
import { healthyFor, verdictText } from "./verdict-text";

/** The rule that a release is healthy in the previous workspace first. Its words are for every reader, so they do not name that one. */
export async function whyUntried(
  reader: RecordReader,
  run: Run,
  leastMinutes: number,
): Promise<Pick<Finding, "message" | "fix"> | undefined> {
  const record = await trackRecordOf(reader, run, await reader.workspace(run.workspaceId));
  if (!record?.isNew) return undefined;
  const [{ verdict }, now] = [record, Date.now()];
  const lacking = leastMinutes - (healthyFor(verdict, now) ?? -Infinity) / 60_000;
  if (lacking <= 0) return undefined;
  const fact = verdictText(verdict.state === "never" ? { ...verdict, differs: undefined } : verdict, now);
  const isWell = verdict.state === "healthy" || verdict.state === "applied";
  return {
    message: `${fact}. A release must be healthy there${leastMinutes > 0 ? ` for ${leastMinutes} min` : ""} first.`,
    fix: isWell ? `Wait ${Math.ceil(lacking)} min more.` : "Have it run healthy there, and then promote it.",
  };
}
