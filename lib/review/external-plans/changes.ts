import { blockAddress, parseAddress } from "@/lib/config/addresses/address";
import { canonicalSource, providerAddress } from "@/lib/config/addresses/provider-source";
import type { OutputChange, ResourceChange } from "@/lib/engine/plan/changes";
import { own } from "@/lib/engine/schema/schema";
import { fail } from "@/lib/hcl/diagnostic";
import { isReason } from "@/lib/review/diff/changes";
import { nameArguments } from "@/lib/review/findings/naming";
import type { Json } from "@/lib/values/json";
import { nullOf, object, type Value } from "@/lib/values/value";
import { expressionsIn } from "./declarations";
import { blocksOf } from "./masked-plan";
import {
  ACTIONS,
  type ChangeJson,
  isKept,
  type ModuleJson,
  type PlanJson,
  priorResources,
  type ResourceChangeJson,
} from "./plan-json";
import { withUnflaggedSecrets } from "./secrets";
import { readValue } from "./values";

/** `isSingle` is false if the block, or a module around it, has `count` or `for_each`. */
type Block = ModuleJson["resources"][number] & Readonly<{ prefix: string; isSingle: boolean }>;

export type Changes = Readonly<{
  changes: readonly ResourceChange[];
  drift: readonly ResourceChange[];
  outputs: readonly OutputChange[];
  /** The data sources that were read while planning, each as its `after`. */
  results: readonly ResourceChange[];
  leftOut: readonly ResourceChange[];
}>;

function blocksIn({ resources, module_calls = {} }: ModuleJson, prefix = "", inSingle = true): Block[] {
  const isSingle = (block: Pick<Block, "count_expression" | "for_each_expression">): boolean =>
    inSingle && !block.count_expression && !block.for_each_expression;
  return [
    ...resources.map((resource) => ({ ...resource, prefix, isSingle: isSingle(resource) })),
    ...Object.entries(module_calls).flatMap(([name, call]) =>
      call.module ? blocksIn(call.module, `${prefix}module.${name}.`, isSingle(call)) : [],
    ),
  ];
}

const actionOf = (address: string, { actions }: ChangeJson): ResourceChange["action"] =>
  own(ACTIONS, actions) ??
  fail(
    undefined,
    "Unknown action",
    `It would "${actions.slice(0, 40)}" ${address}, an action that Plandock does not know.`,
  );

/** As Terraform does, what is secret on one side is hidden on both. */
function sidesOf(change: ChangeJson, more: readonly Json[] = []): Pick<ResourceChange, "before" | "after"> {
  const secrets = [change.before_sensitive, change.after_sensitive, ...more];
  return {
    before: readValue(change.before, null, secrets),
    after: readValue(change.after, change.after_unknown, secrets),
  };
}

/** A plan does not list dynamic blocks, so whatever looks like blocks counts as written. */
function configuredOf(after: Value, block: Block | undefined): string[] {
  const isWritten = (name: string, value: Value): boolean =>
    block
      ? Object.hasOwn(block.expressions, name) || ("items" in value && value.items.some((item) => "entries" in item))
      : value.kind !== "null" && value.kind !== "unknown";
  return "entries" in after ? [...after.entries].flatMap(([name, value]) => (isWritten(name, value) ? name : [])) : [];
}

const BLANK = { action: "no-op", provider: "", before: nullOf(), replacePaths: [], configured: [] } as const;

/** A plan's changes with their real values, and every flag that it gives them. Throws a DiagnosticError. */
export function readChanges(plan: PlanJson): Changes {
  const root = plan.configuration?.root_module;
  const blocks = new Map((root ? blocksIn(root) : []).map((block) => [block.prefix + block.address, block]));
  const providerOf = (name: string, block: Block | undefined): string =>
    providerAddress(
      "",
      canonicalSource(name),
      block && own(plan.configuration?.provider_config, block.provider_config_key)?.alias,
    );

  function read(entry: ResourceChangeJson, moreSecrets?: readonly Json[]): ResourceChange {
    const { change, previous_address: previous } = entry;
    const address = parseAddress(entry.address);
    const block = blocks.get(blockAddress(address));
    const { before, after } = sidesOf(change, moreSecrets);
    const action = actionOf(entry.address, change);
    return {
      address,
      deposed: entry.deposed,
      previousAddress: previous && previous !== entry.address ? parseAddress(previous) : undefined,
      provider: providerOf(entry.provider_name, block),
      action,
      reason:
        action === "create" && change.actions !== "create" ? "create_and_forget" : [entry.action_reason].find(isReason),
      before: withUnflaggedSecrets(address.type, before),
      after: withUnflaggedSecrets(address.type, after),
      replacePaths: change.replace_paths,
      configured: configuredOf(after, block),
      importId: change.importing?.id,
    };
  }

  const changes = plan.resource_changes.filter(isKept).map((entry) => read(entry));
  const planned = blocksOf(changes);
  const secretsAt = new Map(
    plan.resource_changes.map(({ address, change }) => [address, [change.before_sensitive, change.after_sensitive]]),
  );
  const providers = new Map(
    plan.resource_changes.map(({ provider_name }) => [provider_name.split("/").at(-1), provider_name]),
  );

  /** The name of a block that the plan leaves out is known if it is a constant, or comes from one variable alone. */
  function leftOut(block: Block): ResourceChange {
    const address = parseAddress(block.prefix + block.address);
    const name = nameArguments(address.type).find((name) => Object.hasOwn(block.expressions, name)) ?? "name";
    const [{ constant, references } = { references: [] }] = expressionsIn(block.expressions[name]);
    const variable =
      !block.prefix && references.length === 1 ? own(plan.variables, references[0].replace(/^var\./, "")) : undefined;
    const provider = providerOf(providers.get(address.type.split("_")[0]) ?? "", block);
    return {
      ...BLANK,
      address,
      provider,
      after: object({ [name]: readValue(constant ?? variable?.value) }),
      configured: [name],
    };
  }

  const mayLeaveOut = plan.complete !== true && !plan.errored && changes.some(({ action }) => action !== "delete");
  return {
    changes,
    drift: plan.resource_drift
      .filter(isKept)
      .map((entry) => ({ ...read(entry, secretsAt.get(entry.address)), configured: [], previousAddress: undefined })),
    outputs: Object.entries(plan.output_changes).map(([name, change]) => ({
      name,
      action: actionOf(`output.${name}`, change) as OutputChange["action"],
      ...sidesOf(change),
    })),
    results: priorResources(plan)
      .filter(({ mode }) => mode === "data")
      .map(({ address: key, values, sensitive_values }) => {
        const address = parseAddress(key);
        return {
          ...BLANK,
          address,
          after: withUnflaggedSecrets(address.type, readValue(values, null, [sensitive_values])),
        };
      }),
    leftOut: [...blocks].flatMap(([id, block]) =>
      mayLeaveOut && block.mode === "managed" && block.isSingle && !planned.has(id) ? leftOut(block) : [],
    ),
  };
}
