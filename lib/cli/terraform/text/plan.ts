import { columns, paint, print, wrap } from "@/lib/cli/terminal";
import { isNotable, loadSchemas, planSummary, type SchemaOf, tally } from "@/lib/cli/terraform/resources";
import { blockAddress, formatAddress, type InstanceAddress } from "@/lib/config/addresses/address";
import type { Action, OutputChange, ResourceChange } from "@/lib/engine/plan/changes";
import type { Plan } from "@/lib/engine/types";
import { recordKey } from "@/lib/state/state";
import { sameValue } from "@/lib/values/compare";
import { containsSensitive, sensitive } from "@/lib/values/flags";
import { mapChildren } from "@/lib/values/parts";
import { valueAt } from "@/lib/values/path";
import { nullOf, type Value } from "@/lib/values/value";
import { diffBlock } from "./block-diff";
import { diffValues, present } from "./diff";
import { draw } from "./draw";
import { headline } from "./headline";
import { symbol } from "./margin";

const legend: Readonly<Partial<Record<Action, string>>> = {
  create: "create",
  update: "update in-place",
  delete: "destroy",
  "delete-create": "destroy and then create replacement",
  "create-delete": "create replacement and then destroy",
  read: "read (data resources)",
};

function actionSymbol(action: Action): string {
  if (action === "delete-create") return `${symbol("delete")}/${symbol("create")}`;
  if (action === "create-delete") return `${symbol("create")}/${symbol("delete")}`;
  if (action === "read") return ` ${paint("cyan", "<=")}`;
  if (action === "forget") return ` ${paint("red", ".")}`;
  return `  ${symbol(action === "no-op" ? "same" : action)}`;
}

export const blockHeader = ({ mode, type, name }: InstanceAddress): string =>
  `${mode === "data" ? "data" : "resource"} "${type}" "${name}"`;

export const rule = (): string => paint("gray", `\n${"─".repeat(columns())}`);

function drawChange(change: ResourceChange, schemaOf: SchemaOf): string {
  const { action, address, before, after, replacePaths, importId } = change;
  const pair = { before: present(before), after: present(action === "forget" ? before : after), forcing: replacePaths };
  const body = draw(diffBlock(pair, schemaOf(change)), {
    depth: 0,
    hasMarks: true,
    showsUnchanged: importId !== undefined,
  });
  return `${actionSymbol(action)} ${blockHeader(address)} ${body}`;
}

/** In a normal plan, only the drift that feeds one of its changes is shown. */
function relevantDrift({ drift, relevantAttributes, options }: Plan): readonly ResourceChange[] {
  if (options.mode === "refresh-only") return drift;
  return drift.flatMap((change) => {
    const paths = relevantAttributes
      .filter(({ block }) => block === blockAddress(change.address))
      .map(({ path }) => path);
    if (paths.length === 0 || change.action === "no-op") return [];
    const isRelevant = (name: unknown): boolean => paths.some(([first]) => first === undefined || first === name);
    const after = mapChildren(change.before, (value, name) =>
      isRelevant(name) ? (valueAt(change.after, [name]) ?? nullOf()) : value,
    );
    return sameValue(change.before, after) ? [] : [{ ...change, after }];
  });
}

function printDrift(drift: readonly ResourceChange[], schemaOf: SchemaOf, isRefreshOnly: boolean): void {
  print(`\n${paint(["bold", "cyan"], "Note:")} ${paint("bold", "Objects have changed outside of Plandock")}\n`);
  print("These objects are no longer as the last apply left them:");
  for (const change of drift) {
    const { action, previousAddress } = change;
    const name = paint("bold", recordKey(change));
    const news =
      action === "no-op" && previousAddress ? `${formatAddress(previousAddress)} has moved to ${name}` : undefined;
    print(
      `\n  # ${news ?? `${name} has ${action === "delete" ? "been deleted" : "changed"}`}\n${drawChange(change, schemaOf)}`,
    );
  }
  const consequence = isRefreshOnly
    ? "Applying this refresh-only plan records these values in the state, and changes no object."
    : "The plan below may undo these changes, unless the configuration now agrees with them or lists them in ignore_changes.";
  print(`\n${wrap(consequence)}`);
}

function printOutputChanges(outputs: readonly OutputChange[]): void {
  print("\nChanges to Outputs:");
  const width = Math.max(...outputs.map(({ name }) => name.length));
  for (const { name, action, before, after } of outputs) {
    if (action === "no-op") continue;
    const isSecret = containsSensitive(before) || containsSensitive(after);
    const side = (value: Value): Value | undefined => present(isSecret ? sensitive(value) : value);
    const diff = diffValues({ before: side(before), after: side(after), forcing: [] });
    print(
      `  ${symbol(diff.mark === "same" ? action : diff.mark)} ${name.padEnd(width)} = ${draw(diff, { depth: 0, hasMarks: true, showsUnchanged: false })}`,
    );
  }
}

const nothingToDo = {
  normal: ["Your infrastructure matches the configuration.", "Every object is as the configuration describes it."],
  destroy: ["No objects need to be destroyed.", "The state holds no object that still exists."],
  "refresh-only": ["Your infrastructure still matches the configuration.", "Every object is as the state records it."],
} as const;

export async function printPlan(plan: Plan): Promise<void> {
  const { mode } = plan.options;
  const changes = plan.changes.filter(isNotable);
  const hasOutputChanges = plan.outputs.some(({ action }) => action !== "no-op");
  const isEmpty = changes.length === 0 && !hasOutputChanges;
  const drift = isEmpty && mode !== "refresh-only" ? [] : relevantDrift(plan);
  const schemaOf = await loadSchemas([...changes, ...drift]);

  if (drift.length > 0) printDrift(drift, schemaOf, mode === "refresh-only");
  else if (isEmpty) {
    const [verdict, detail] = nothingToDo[mode];
    print(`\n${paint(["bold", "green"], "No changes.")} ${paint("bold", verdict)}\n\n${detail}`);
  }
  if (isEmpty) return;
  if (drift.length > 0) print(rule());

  if (changes.length > 0) {
    const used = (Object.keys(legend) as Action[]).filter((action) =>
      changes.some((change) => change.action === action),
    );
    if (used.length > 0) print("\nThis plan marks its actions with these symbols:");
    for (const action of used) print(`${actionSymbol(action)} ${legend[action]}`);
    print("\nPlandock will perform the following actions:");
    for (const change of changes) print(`\n${headline(change)}\n${drawChange(change, schemaOf)}`);
    print(`\n${planSummary(tally(changes)).replace("Plan:", paint("bold", "Plan:"))}`);
  }
  if (hasOutputChanges) printOutputChanges(plan.outputs);
  if (changes.length === 0) print("\nApplying this plan saves these outputs in the state, and changes no object.");
}
