import { randomUUID } from "node:crypto";
import { ask, print } from "@/lib/cli/terminal";
import { abort } from "@/lib/cli/terraform/abort";
import type { Command, FlagName, Flags } from "@/lib/cli/terraform/flags";
import { keepInputs } from "@/lib/cli/terraform/folder/applied-inputs";
import { folderEnvironment, pluginVersions } from "@/lib/cli/terraform/folder/environment";
import { loadWithSnapshot, readSavedPlan, type Snapshot } from "@/lib/cli/terraform/folder/saved-plan";
import { watchFiles } from "@/lib/cli/terraform/folder/seen-files";
import type { Store } from "@/lib/cli/terraform/folder/store";
import { flagInputs, mayAsk, variableInputs } from "@/lib/cli/terraform/folder/variables";
import { interruptible } from "@/lib/cli/terraform/interrupts";
import type { Tally } from "@/lib/cli/terraform/resources";
import { type View, withView } from "@/lib/cli/terraform/view";
import { resolveVariables, type VariableInput } from "@/lib/config/load/variables";
import type { Configuration } from "@/lib/config/module";
import { apply as applyChanges } from "@/lib/engine/apply/apply";
import type { Environment } from "@/lib/engine/environment";
import type { WatchOptions } from "@/lib/engine/release/watch";
import type { EngineEvent, Plan, PlanOptions, Step } from "@/lib/engine/types";
import { type Diagnostic, hasErrors } from "@/lib/hcl/diagnostic";
import { parseDuration } from "@/lib/providers/sdk/duration";
import { pinImages } from "@/lib/review/images/pin";
import { sameValue } from "@/lib/values/compare";
import type { Value } from "@/lib/values/value";
import { makePlan, planningFlags, planOptions, storeOf } from "./plan";

type Job = Readonly<{
  flags: Flags;
  environment: Environment;
  store: Store;
  view: View;
  plan: Plan;
  snapshot: Snapshot;
}>;

const counters: Partial<Record<Step["action"], keyof Tally>> = {
  create: "add",
  update: "change",
  delete: "remove",
  import: "import",
};

function watchOf(flags: Flags): WatchOptions | undefined {
  const length = flags.text("watch");
  if (length === undefined) return undefined;
  const milliseconds = parseDuration(length) / 1e6;
  if (!(milliseconds >= 0)) abort("Invalid -watch option", 'Give a duration such as "30s".');
  return { milliseconds };
}

async function execute(
  { flags, environment, store, view, plan, snapshot }: Job,
  warnings: readonly Diagnostic[],
  isDestroy: boolean,
): Promise<number> {
  // Not the plan's counts: an update whose unknown input turns out to be unchanged is not made.
  const done: Tally = { add: 0, change: 0, remove: 0, import: 0 };
  function onEvent(event: EngineEvent): void {
    const counter = event.kind === "done" && counters[event.step.action];
    if (counter) done[counter]++;
    view.event(event);
  }
  const [runId, files] = [randomUUID(), watchFiles(environment.files)];
  return interruptible(async (signal) => {
    const { state, diagnostics, openEntries, undone } = await applyChanges(
      { ...environment, expressionFiles: files, signal, onEvent },
      { plan, journal: store.journal(plan.priorState), runId, openEntries: store.openEntries, watch: watchOf(flags) },
    );
    try {
      store.save(state, openEntries);
      const sources = { snapshot, seen: files.seen(), cwd: files.cwd, workspace: environment.workspace };
      if (!undone) keepInputs(store.path, sources, plan, state, runId);
    } finally {
      view.diagnostics([...warnings, ...diagnostics]);
    }
    if (hasErrors(diagnostics)) return 1;
    view.applied(done, state, isDestroy);
    return 0;
  });
}

const questions = {
  normal: "Do you want to perform these actions",
  destroy: "Do you really want to destroy all resources",
  "refresh-only": "Would you like to update the state to reflect these detected changes",
};

async function isApproved(flags: Flags, mode: PlanOptions["mode"], workspace: string): Promise<boolean> {
  const where = workspace === "default" ? "" : ` in workspace "${workspace}"`;
  print();
  const answer = mayAsk(flags)
    ? await ask(`${questions[mode]}${where}?`, "Only 'yes' will be accepted to approve.")
    : undefined;
  return (
    (answer ?? abort("error asking for approval", "There is no input to answer from. Use -auto-approve.")) === "yes"
  );
}

async function planAndApply(flags: Flags, view: View, forced?: PlanOptions["mode"]): Promise<number> {
  const needsApproval = !flags.isOn("auto-approve") && forced !== "refresh-only";
  if (needsApproval && flags.isOn("json")) {
    abort(
      "Plan file or auto-approve required",
      "With -json there is no prompt. Apply a saved plan, or add -auto-approve.",
    );
  }
  const options = planOptions(flags, forced);
  const { configuration, snapshot } = loadWithSnapshot();
  const environment = folderEnvironment(flags, configuration);
  const store = storeOf(flags, environment);
  return store.locked(async () => {
    const { plan: made, warnings } = await makePlan({ flags, environment, store, view }, { options });
    // With no one to wait for, a tag has no time to move.
    const plan = needsApproval ? await pinImages(environment, made) : made;
    await view.plan(plan);
    if (needsApproval && plan.applyable) {
      view.diagnostics(warnings.splice(0));
      if (!(await isApproved(flags, options.mode, environment.workspace))) {
        print(`${options.mode === "destroy" ? "Destroy" : "Apply"} cancelled.`);
        return 1;
      }
    }
    return execute({ flags, environment, store, view, plan, snapshot }, warnings, forced === "destroy");
  });
}

/** A saved plan's variables stand. Only the ephemeral ones, which it does not hold, are given again. */
function savedVariables(flags: Flags, plan: Plan, configuration: Configuration): ReadonlyMap<string, Value> {
  const saved = Array.from(plan.variables, ([name, value]): VariableInput => ({
    name,
    value,
    origin: "file",
    source: "the plan",
  }));
  const { values } = resolveVariables(configuration, [...variableInputs(flags), ...saved, ...flagInputs(flags)]);
  for (const [name, value] of plan.variables) {
    if (sameValue(value, values.get(name)!)) continue;
    abort(
      "Can't change variable when applying a saved plan",
      `The plan was made with another value for ${name}. Plan again with this one, or leave it out.`,
    );
  }
  return new Map([...values, ...plan.variables]);
}

const planningOnly: readonly FlagName[] = ["target", "exclude", "replace", "refresh-only"];

async function applySaved(flags: Flags, view: View, path: string): Promise<number> {
  const { plan, configuration, workspace, snapshot, plugins } = readSavedPlan(path);
  const late = planningOnly.find((name) => flags.text(name));
  if (late)
    abort("Can't change a saved plan", `-${late} shapes a plan, and this one is made. Give the option to plan.`);
  const environment = folderEnvironment(flags, configuration);
  if (workspace !== environment.workspace) {
    abort(
      "Saved plan is for another workspace",
      `Select workspace "${workspace}" to apply it, or plan again in this one.`,
    );
  }
  for (const [source, version] of Object.entries(await pluginVersions(plan))) {
    const detail = `The plan was made with ${source} ${plugins?.[source]}, and ${version} is installed now. Plan again.`;
    if (plugins?.[source] !== version) abort("Inconsistent dependency lock file", detail);
  }
  const variables = savedVariables(flags, plan, configuration);
  const store = storeOf(flags, environment);
  return store.locked(async () => {
    view.diagnostics(await store.recover(() => environment));
    const { lineage, serial } = plan.priorState;
    // A plan that was made with no state has a lineage of its own, and is merely stale once there is one.
    if (store.stored && store.stored.lineage !== lineage && (serial > 0 || store.stored.serial === 0)) {
      abort("Saved plan does not match the given state", "It was made from another state file. Plan again.");
    }
    if (store.state.serial !== serial)
      abort("Saved plan is stale", "The state has changed since this plan was made. Plan again.");
    view.applying(plan);
    return execute({ flags, environment, store, view, plan: { ...plan, variables }, snapshot }, [], false);
  });
}

const flagNames: readonly FlagName[] = [...planningFlags, "auto-approve"];

export const apply: Command = {
  operands: "[PLANFILE]",
  flags: [...flagNames, "watch"],
  run: (flags, [path]) =>
    withView(flags, (view) => {
      // A mistake in it shows before the plan, not after its approval.
      watchOf(flags);
      return path ? applySaved(flags, view, path) : planAndApply(flags, view);
    }),
};

const applyAs = (mode: PlanOptions["mode"]): Command => ({
  flags: flagNames.filter((name) => name !== "destroy" && name !== "refresh-only"),
  run: (flags) => withView(flags, (view) => planAndApply(flags, view, mode)),
});

export const destroy = applyAs("destroy");
export const refresh = applyAs("refresh-only");
