import { print, wrap } from "@/lib/cli/terminal";
import { abort } from "@/lib/cli/terraform/abort";
import type { Command, FlagName, Flags } from "@/lib/cli/terraform/flags";
import {
  folderEnvironment,
  hasConfigurationFiles,
  pluginVersions,
  stopPlugins,
} from "@/lib/cli/terraform/folder/environment";
import { StateLocation } from "@/lib/cli/terraform/folder/location";
import { loadWithSnapshot, writeSavedPlan } from "@/lib/cli/terraform/folder/saved-plan";
import { Store, storeFlags } from "@/lib/cli/terraform/folder/store";
import { askForVariables } from "@/lib/cli/terraform/folder/variables";
import { interruptible } from "@/lib/cli/terraform/interrupts";
import { rule } from "@/lib/cli/terraform/text/plan";
import { type View, withView } from "@/lib/cli/terraform/view";
import { resolveVariables } from "@/lib/config/load/variables";
import type { Environment } from "@/lib/engine/environment";
import { plan as planChanges } from "@/lib/engine/plan/plan";
import type { Plan, PlanOptions } from "@/lib/engine/types";
import { type Diagnostic, DiagnosticError, hasErrors } from "@/lib/hcl/diagnostic";
import { pinImages } from "@/lib/review/images/pin";
import { lossWarnings } from "@/lib/review/loss-warnings";

export const planningFlags: readonly FlagName[] = [
  ...storeFlags,
  ...(["var", "var-file", "input", "target", "exclude", "replace", "destroy", "refresh", "refresh-only"] as const),
  ...(["parallelism", "json", "compact-warnings"] as const),
];

export function planOptions(flags: Flags, forced?: PlanOptions["mode"]): PlanOptions {
  const isDestroy = forced === "destroy" || flags.isOn("destroy");
  const isRefreshOnly = forced === "refresh-only" || flags.isOn("refresh-only");
  const refresh = flags.isOn("refresh", true);
  if (isDestroy && isRefreshOnly) abort("Incompatible plan mode options", "Choose either -destroy or -refresh-only.");
  if (isRefreshOnly && !refresh) {
    abort("Incompatible refresh options", "With -refresh=false, -refresh-only has nothing to do. Leave one out.");
  }
  if (!isDestroy && !hasConfigurationFiles()) {
    abort(
      "No configuration files",
      "This folder has no .tf file. Change to the one that has, or use -destroy to destroy all that is in state.",
    );
  }
  return {
    mode: isDestroy ? "destroy" : isRefreshOnly ? "refresh-only" : "normal",
    refresh,
    targets: flags.all("target"),
    excludes: flags.all("exclude"),
    replaces: flags.all("replace"),
  };
}

export const storeOf = (flags: Flags, { configuration, workspace }: Environment): Store =>
  new Store(flags.text("state") ?? new StateLocation(configuration.backend).path(workspace), flags);

type Request = Readonly<{ flags: Flags; environment: Environment; store: Store; view: View }>;
type Goal = Pick<Parameters<typeof planChanges>[1], "options" | "imports">;

/** Plans against a locked store. An error is thrown; warnings come back, to be shown after the plan. */
export async function makePlan(
  { flags, environment, store, view }: Request,
  goal: Goal,
): Promise<{ plan: Plan; warnings: Diagnostic[] }> {
  const { configuration } = environment;
  const { values, spans, warnings } = resolveVariables(configuration, await askForVariables(flags, configuration));
  view.diagnostics(await store.recover(() => environment));
  const { plan, diagnostics } = await interruptible((signal) =>
    planChanges(
      { ...environment, signal, onEvent: view.event },
      { ...goal, state: store.state, variables: values, variableSpans: spans },
    ),
  );
  const losses = plan && !hasErrors(diagnostics) ? await lossWarnings(environment, plan) : [];
  await stopPlugins();
  const all = [...warnings, ...diagnostics, ...losses];
  if (!plan || hasErrors(all)) throw new DiagnosticError(all);
  return { plan, warnings: all };
}

function printNextStep(out: string | undefined): void {
  const unsaved = "Note: this plan was not saved with -out, so an apply will plan again, and may find other changes.";
  print(
    `${rule()}\n\n${out ? `Saved the plan to: ${out}\n\nTo apply exactly this plan, run:\n    plandock apply "${out}"` : wrap(unsaved)}`,
  );
}

export const plan: Command = {
  flags: [...planningFlags, "out", "detailed-exitcode"],
  run: (flags) =>
    withView(flags, async (view) => {
      const options = planOptions(flags);
      const { configuration, snapshot } = loadWithSnapshot();
      const environment = folderEnvironment(flags, configuration);
      const store = storeOf(flags, environment);
      const { plan, warnings } = await store.locked(() => makePlan({ flags, environment, store, view }, { options }));

      const out = flags.text("out");
      if (out)
        writeSavedPlan(out, await pinImages(environment, plan), {
          workspace: environment.workspace,
          snapshot,
          statePath: store.path,
          plugins: await pluginVersions(plan),
        });
      await view.plan(plan);
      view.diagnostics(warnings);
      if (plan.applyable && !flags.isOn("json") && !process.env.TF_IN_AUTOMATION) printNextStep(out);
      return plan.applyable && flags.isOn("detailed-exitcode") ? 2 : 0;
    }),
};
