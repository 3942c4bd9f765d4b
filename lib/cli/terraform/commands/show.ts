import { readFileSync } from "node:fs";
import { print } from "@/lib/cli/terminal";
import type { Command } from "@/lib/cli/terraform/flags";
import { readSavedPlan } from "@/lib/cli/terraform/folder/saved-plan";
import { readState } from "@/lib/cli/terraform/folder/state-file";
import { currentState } from "@/lib/cli/terraform/folder/store";
import { planJson } from "@/lib/cli/terraform/json/plan";
import { stateJson } from "@/lib/cli/terraform/json/state";
import { printPlan } from "@/lib/cli/terraform/text/plan";
import { formatState } from "@/lib/cli/terraform/text/state";
import { stringifyJson } from "@/lib/values/json";

export const show: Command = {
  operands: "[FILE]",
  flags: ["json"],
  async run(flags, [path]) {
    const isJson = flags.isOn("json");
    if (path && !readFileSync(path, "utf8").trimStart().startsWith("{")) {
      const { plan, configuration } = readSavedPlan(path);
      return isJson ? print(stringifyJson(await planJson(plan, configuration))) : printPlan(plan);
    }
    const state = path ? readState(path) : await currentState(flags);
    print(isJson ? stringifyJson(await stateJson(state)) : state ? await formatState(state) : "No state.");
  },
};
