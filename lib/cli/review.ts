import { randomBytes } from "node:crypto";
import { foresee } from "@/lib/engine/release/foresee";
import { analysePlan } from "@/lib/review/analyse";
import { worstFirst } from "@/lib/review/findings/finding";
import { graphOfSource } from "@/lib/review/graph/declared";
import { viewPins } from "@/lib/review/images/describe";
import { outlookOf } from "@/lib/review/outlook";
import { askRules } from "@/lib/review/policies/ask";
import { reviewPlan } from "@/lib/review/review";
import { phraseText } from "@/lib/review/summary/phrase";
import { summarisePlan, summaryPhrases } from "@/lib/review/summary/summary";
import { redactor } from "@/lib/secrets/redact";
import { readPolicyFiles } from "./policy-files";
import { print } from "./terminal";
import type { Command } from "./terraform/flags";
import { earlierInputs } from "./terraform/folder/applied-inputs";
import { folderEnvironment } from "./terraform/folder/environment";
import { readSavedPlan } from "./terraform/folder/saved-plan";
import { readState } from "./terraform/folder/state-file";
import { formatReview } from "./terraform/text/review";

export const review: Command = {
  operands: "PLANFILE",
  flags: ["json", "policy"],
  async run(flags, [path]) {
    const rules = readPolicyFiles(flags.all("policy"));
    const { plan, configuration, workspace, statePath } = readSavedPlan(path);
    const environment = { ...folderEnvironment(flags, configuration), workspace };
    const redact = redactor(randomBytes(32));
    const { findings: found, causes } = await analysePlan(environment, plan, {
      stored: readState(statePath)?.records.values() ?? [],
      earlier: earlierInputs(statePath, plan),
      redact,
      root: "",
    });
    const review = reviewPlan(plan, graphOfSource(configuration, ""), redact, causes);
    const breaches = askRules(rules, { workspace, changes: plan.changes, findings: found }, { graph: review.graph });
    const findings = worstFirst([...found, ...breaches]);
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
