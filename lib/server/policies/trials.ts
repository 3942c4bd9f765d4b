import { z } from "zod";
import type { Finding } from "@/lib/review/findings/finding";
import type { Grant } from "@/lib/server/access/authorize";
import { ask } from "@/lib/server/queue/questions";
import { settings } from "@/lib/server/settings";
import { checkSource, sourceSchema } from "./custom";
import { scopeSchema } from "./scopes";

export const trialSchema = z.object({ source: sourceSchema, scope: scopeSchema });

export type TrialRequest = z.output<typeof trialSchema>;

/** `findings` are the first few of `count`. */
export type TrialOutcome = Readonly<{
  workspace: string;
  run?: Readonly<{ id: string; number: number; message: string }>;
  count: number;
  blocks: number;
  findings: readonly Finding[];
  failure?: string;
}>;

export type Trial = Readonly<{
  runs: readonly TrialOutcome[];
  applied: readonly TrialOutcome[];
  /** How many more workspaces of the scope have something applied. */
  untried: number;
}>;

/** Asks rules that are not saved yet. It stores nothing, and the rules get no secret. */
export function tryPolicy(_grant: Grant<"server.policies">, request: TrialRequest): Promise<Trial> {
  checkSource(request.source);
  return ask("tryPolicy", request, "policies", (settings().limits.planMinutes + 1) * 60_000);
}
