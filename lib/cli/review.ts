import { randomBytes } from "node:crypto";
import { analysePlan } from "@/lib/review/analyse";
import { viewPins } from "@/lib/review/images/describe";
import { redactor } from "@/lib/secrets/redact";
import { print } from "./terminal";
import type { Command } from "./terraform/flags";
import { earlierInputs } from "./terraform/folder/applied-inputs";
import { folderEnvironment } from "./terraform/folder/environment";
import { readSavedPlan } from "./terraform/folder/saved-plan";
import { readState } from "./terraform/folder/state-file";
import { formatReview } from "./terraform/text/review";

export const review: Command = {
  operands: "PLANFILE",
  flags: ["json"],
  async run(flags, [path]) {
    const { plan, configuration, workspace, statePath } = readSavedPlan(path);
    const analysis = await analysePlan({ ...folderEnvironment(flags, configuration), workspace }, plan, {
      stored: readState(statePath)?.records.values() ?? [],
      earlier: earlierInputs(statePath, plan),
      redact: redactor(randomBytes(32)),
      root: "",
    });
    const images = viewPins(plan.changes);
    print(
      flags.isOn("json")
        ? JSON.stringify({ ...analysis, images })
        : formatReview(analysis.findings, analysis.causes, images),
    );
  },
};
