import { randomBytes } from "node:crypto";
import { foresee } from "@/lib/engine/release/foresee";
import { analysePlan } from "@/lib/review/analyse";
import { graphOfSource } from "@/lib/review/graph/declared";
import { viewPins } from "@/lib/review/images/describe";
import { outlookOf } from "@/lib/review/outlook";
import { reviewPlan } from "@/lib/review/review";
import { phraseText } from "@/lib/review/summary/phrase";
import { summarisePlan, summaryPhrases } from "@/lib/review/summary/summary";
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
    const environment = { ...folderEnvironment(flags, configuration), workspace };
    const redact = redactor(randomBytes(32));
    const { findings, causes } = await analysePlan(environment, plan, {
      stored: readState(statePath)?.records.values() ?? [],
      earlier: earlierInputs(statePath, plan),
      redact,
      root: "",
    });
    const review = reviewPlan(plan, graphOfSource(configuration, ""), redact, causes);
    // A saved plan does not say whether its apply will have -watch, and by default it has none.
    const outlook = outlookOf(await foresee(environment, plan), { seconds: 0, leavesFailure: false });
    const summary = summaryPhrases(summarisePlan(review, { findings, outlook, takesSnapshots: false })).map((phrase) =>
      phraseText(phrase),
    );
    const images = viewPins(plan.changes);
    print(
      flags.isOn("json")
        ? JSON.stringify({ summary, findings, causes, images })
        : formatReview(summary, findings, causes, images),
    );
  },
};
