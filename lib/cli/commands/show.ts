import { readFileSync } from "node:fs";
import type { Command } from "@/lib/cli/flags";
import { readSavedPlan } from "@/lib/cli/folder/saved-plan";
import { readState } from "@/lib/cli/folder/state-file";
import { currentState } from "@/lib/cli/folder/store";
import { planJson } from "@/lib/cli/json/plan";
import { stateJson } from "@/lib/cli/json/state";
import { print } from "@/lib/cli/terminal";
import { printPlan } from "@/lib/cli/text/plan";
import { formatState } from "@/lib/cli/text/state";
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
