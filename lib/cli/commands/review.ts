import { randomBytes } from "node:crypto";
import type { Command } from "@/lib/cli/flags";
import { earlierInputs } from "@/lib/cli/folder/applied-inputs";
import { folderEnvironment } from "@/lib/cli/folder/environment";
import { readSavedPlan } from "@/lib/cli/folder/saved-plan";
import { readState } from "@/lib/cli/folder/state-file";
import { print } from "@/lib/cli/terminal";
import { formatReview } from "@/lib/cli/text/review";
import { examine } from "@/lib/review/examine";
import { redactor } from "@/lib/secrets/redact";

export const review: Command = {
  operands: "PLANFILE",
  flags: ["json"],
  async run(flags, [path]) {
    const { plan, configuration, workspace, statePath } = readSavedPlan(path);
    const examined = await examine({ ...folderEnvironment(flags, configuration), workspace }, plan, {
      stored: readState(statePath)?.records.values() ?? [],
      earlier: earlierInputs(statePath, plan),
      redact: redactor(randomBytes(32)),
      root: "",
    });
    print(flags.isOn("json") ? JSON.stringify(examined) : formatReview(examined.findings, examined.causes));
  },
};
