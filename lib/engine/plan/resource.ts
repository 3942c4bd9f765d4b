import { formatKey, stepKey } from "@/lib/config/addresses/pattern";
import { staticTraversal } from "@/lib/config/blocks/constants";
import { resolveReference } from "@/lib/config/graph/references";
import type { Resource } from "@/lib/config/module";
import { failProvisioner } from "@/lib/engine/apply/provisioners";
import { flagFields, type FlaggedObject } from "@/lib/engine/records";
import { blockType } from "@/lib/engine/schema/schema";
import { dependenciesOf } from "@/lib/engine/walk/dependencies";
import { checkPostconditions, checkPreconditions, configuredNames, evaluateConfig } from "@/lib/engine/walk/instance";
import type { Instance } from "@/lib/engine/walk/purpose";
import type { Expression } from "@/lib/hcl/ast";
import { fail } from "@/lib/hcl/diagnostic";
import { sameValue } from "@/lib/values/compare";
import { encodeValue } from "@/lib/values/encoding";
import { quoteUnlessConcealed } from "@/lib/values/flags";
import { valueAt } from "@/lib/values/path";
import { nullOf, unknown, type Value } from "@/lib/values/value";
import { withRecorded } from "./as-recorded";
import type { Reason, ResourceChange } from "./changes";
import { checkPlanned } from "./check";
import { type Diff, diff } from "./diff";
import { type ImportRequest, withKnownKeys } from "./imports";
import type { Planning } from "./planning";
import { alters } from "./progress";

export function failDestroy({ span }: Resource, key: string): never {
  fail(
    span,
    "Instance cannot be destroyed",
    `This plan would destroy ${key}, which has prevent_destroy. Remove that, or leave it out of the plan.`,
  );
}

function isTriggeredBy({ changes, progress }: Planning, { module, scope }: Instance, trigger: Expression): boolean {
  const { reference, keys } = withKnownKeys(trigger, scope);
  const { name, rest } = resolveReference(staticTraversal(reference), module.module, {})!;
  const block = module.prefix + name;
  if (rest.length === 0) return progress.isAltered(block);
  const isKeyed = rest[0].kind === "index";
  const key = block + formatKey(isKeyed ? stepKey(rest[0]) : undefined);
  const missing = `This plan has no ${quoteUnlessConcealed(key, keys, `such instance of ${block}`)}.`;
  const change = changes.get(key) ?? fail(trigger.span, "Invalid replace_triggered_by expression", missing);
  const at = (value: Value): Value => valueAt(value, rest.slice(isKeyed ? 1 : 0).map(stepKey)) ?? nullOf();
  return alters(change.action) && (rest.length === Number(isKeyed) || !sameValue(at(change.before), at(change.after)));
}

const isRestored = ({ options }: Planning, { key }: Instance): boolean => !!options.restores?.includes(key);

/** Why the object must be replaced, whatever the provider says. */
function forcedReason(planning: Planning, instance: Instance): Reason | undefined {
  const isTriggered = instance.node.resource.replaceTriggeredBy.some((trigger) =>
    isTriggeredBy(planning, instance, trigger),
  );
  if (planning.prior.records.get(instance.key)?.tainted) return "replace_because_tainted";
  if (isTriggered) return "replace_by_triggers";
  return planning.replaces.has(instance.key) || isRestored(planning, instance) ? "replace_by_request" : undefined;
}

/** What the provider has said of an instance. `inPlace` is its answer for the object that is there. */
type Answers = Readonly<{ forced?: Reason; isReplaced: boolean; inPlace?: Diff; result: Diff }>;

const mustFollow = ({ follows }: Planning, { key }: Instance): boolean =>
  follows.get(key)?.some(({ need }) => need === "replace") === true;

async function planExisting(
  planning: Planning,
  instance: Instance,
  config: Value,
  before: FlaggedObject,
): Promise<Answers> {
  const { execution } = planning.walk;
  const { node, key } = instance;
  const forced = forcedReason(planning, instance);
  const inPlace =
    forced === "replace_because_tainted"
      ? undefined
      : await diff(execution, instance, config, before, planning.follows.get(key));
  const isReplaced = forced !== undefined || mustFollow(planning, instance) || inPlace?.action === "replace";
  if (isReplaced && node.resource.preventDestroy && !isRestored(planning, instance)) failDestroy(node.resource, key);
  const result = inPlace && !isReplaced ? inPlace : await diff(execution, instance, config);
  return { forced, isReplaced, inPlace, result };
}

function planNew(planning: Planning, instance: Instance, config: Value): Promise<Answers> {
  // A trigger that names nothing is a mistake here too.
  const forced = forcedReason(planning, instance);
  return diff(planning.walk.execution, instance, config).then((result) => ({ forced, isReplaced: false, result }));
}

function changeOf(
  planning: Planning,
  instance: Instance,
  before: FlaggedObject | undefined,
  config: Value,
  { forced, isReplaced, inPlace, result }: Answers,
): ResourceChange {
  const { node, key, address, schema, connection } = instance;
  const recorded = planning.recorded?.get(key);
  const replacement = planning.createdFirst.has(node) ? "create-delete" : "delete-create";
  const change: ResourceChange = {
    address,
    previousAddress: planning.prior.previous.get(key),
    provider: connection.address,
    action: isReplaced || result.action === "replace" ? replacement : result.action,
    reason: isReplaced ? (forced ?? "replace_because_cannot_update") : undefined,
    before: before?.value ?? nullOf(blockType(schema)),
    after: result.planned.value,
    replacePaths: inPlace?.replacePaths ?? [],
    configured: configuredNames(schema, config),
    follows: mustFollow(planning, instance) || result.action === "update" ? planning.follows.get(key) : undefined,
  };
  return recorded ? { ...change, recorded: encodeValue(recorded) } : change;
}

async function planChange(
  planning: Planning,
  instance: Instance,
  before: FlaggedObject | undefined,
): Promise<ResourceChange> {
  const { key } = instance;
  const config = withRecorded(await evaluateConfig(planning.walk.execution, instance), planning.recorded?.get(key));
  if (before) planning.configs.set(key, config);
  const answers = await (before
    ? planExisting(planning, instance, config, before)
    : planNew(planning, instance, config));
  await checkPlanned(planning, instance, answers.result, before);
  return changeOf(planning, instance, before, config, answers);
}

function noteChange(planning: Planning, instance: Instance, change: ResourceChange, hasRecord: boolean): Value {
  const { walk, prior } = planning;
  const { node, key, connection } = instance;
  planning.progress.note(instance, change.action);
  planning.changes.set(key, change);
  if (hasRecord)
    prior.revise(key, { provider: connection.address, createBeforeDestroy: planning.createdFirst.has(node) });
  // No step will write this record, so it takes what the configuration says of it now.
  if (change.action === "no-op") prior.revise(key, { dependencies: dependenciesOf(node), ...flagFields(change.after) });
  checkPostconditions(walk, instance, change.after);
  return change.after;
}

/** `request` is the import that has brought the object in. */
function planFrom(
  planning: Planning,
  instance: Instance,
  before?: FlaggedObject,
  request?: ImportRequest,
): Promise<Value> {
  const { walk, prior, options } = planning;
  const { node, key, schema } = instance;
  if (request) prior.revise(key, { dependencies: dependenciesOf(node) });
  checkPreconditions(walk, instance);
  if (options.mode !== "normal") {
    planning.progress.note(instance, before ? "no-op" : "create");
    if (before) checkPostconditions(walk, instance, before.value);
    return Promise.resolve(before?.value ?? unknown(blockType(schema)));
  }
  const provisioner = node.resource.provisioners.at(0);
  if (provisioner && !walk.execution.environment.runCommand) failProvisioner(provisioner);
  return planChange(planning, instance, before).then((change) => {
    const whole = request ? { ...change, importId: request.id, isImportIdConcealed: request.isIdConcealed } : change;
    return noteChange(planning, instance, whole, before !== undefined);
  });
}

export function planResource(planning: Planning, instance: Instance): Promise<Value> {
  const { prior, imports, options } = planning;
  const { node, key, connection } = instance;
  if (prior.records.has(key))
    return prior.object(key, connection, node.resource).then((before) => planFrom(planning, instance, before));
  const asked = imports.get(key);
  if (!asked) return planFrom(planning, instance);
  return prior
    .import(instance, asked, !!options.skipsGoneImports)
    .then((before) => planFrom(planning, instance, before, before && asked));
}
