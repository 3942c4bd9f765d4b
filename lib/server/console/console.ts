import { z } from "zod";
import type { ConsoleAnswer } from "@/lib/jobs/questions";
import type { Grant } from "@/lib/server/access/authorize";
import { lastApplied } from "@/lib/server/history/versions";
import { ask } from "@/lib/server/queue/questions";
import { inputsOf } from "@/lib/server/runs/inputs";

export const expressionSchema = z
  .string()
  .trim()
  .min(1, "Type an expression.")
  .max(10_000, "An expression can have at most 10,000 characters.");

/** Against the current state, and the files and variables that were last applied. */
export const evaluateExpression = async (
  { workspace }: Grant<"workspace.plan">,
  expression: string,
): Promise<ConsoleAnswer> =>
  ask("evaluate", { inputs: inputsOf(await lastApplied(workspace)), expression }, workspace.id);
