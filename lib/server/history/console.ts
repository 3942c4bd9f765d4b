import { z } from "zod";
import type { DiagnosticView } from "@/lib/review/location";
import type { Grant } from "@/lib/server/access/authorize";
import { ask } from "@/lib/server/questions";
import { inputsOf } from "@/lib/server/runs/inputs";
import { lastApplied } from "./versions";

export const expressionSchema = z
  .string()
  .trim()
  .min(1, "Type an expression.")
  .max(10_000, "An expression can have at most 10,000 characters.");

export type ConsoleAnswer = Readonly<{ text: string } | { diagnostics: readonly DiagnosticView[] }>;

/** Against the current state, and the files and variables that were last applied. */
export const evaluateExpression = async (
  { workspace }: Grant<"workspace.plan">,
  expression: string,
): Promise<ConsoleAnswer> => ask("evaluate", { inputs: inputsOf(await lastApplied(workspace)), expression });
