import { blockAddress } from "@/lib/config/addresses/address";
import { deletedLast } from "@/lib/engine/apply/order";
import { reconnect, type Reconnection } from "@/lib/engine/apply/recheck";
import type { Environment } from "@/lib/engine/environment";
import { schemaOf } from "@/lib/engine/execution";
import { openRecord } from "@/lib/engine/objects";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { diff } from "@/lib/engine/plan/diff";
import type { Plan } from "@/lib/engine/types";
import { decodeBody } from "@/lib/engine/walk/decode";
import { dependenciesOf } from "@/lib/engine/walk/dependencies";
import { LazyEvaluator } from "@/lib/engine/walk/lazy-evaluator";
import { bind } from "@/lib/engine/walk/scope";
import type { Workings } from "@/lib/engine/walk/workings";
import type { DockerProvider } from "@/lib/providers/docker/provider";
import { recordKey, type StateRecord } from "@/lib/state/state";
import type { Causes } from "./causes/cause";
import type { CauseInputs } from "./causes/cause-finder";
import { findCauses } from "./causes/find-causes";
import { objectsOf } from "./causes/objects";
import type { PlanUnderReview } from "./findings/detector";
import { findProblems } from "./findings/find-problems";
import type { Finding } from "./findings/finding";

/** A plan of our own engine, as the checks against the host take it. */
export function subjectOf(plan: Plan, { execution, connections }: Reconnection): PlanUnderReview {
  const hosts = [...connections].flatMap(([address, { provider }]) =>
    "host" in provider ? [[address, (provider as DockerProvider).host()] as const] : [],
  );
  return {
    changes: plan.changes,
    hosts: new Map(hosts),
    files: execution.environment.files,
    deletedLast: deletedLast(plan.order),
  };
}

/** Plans the new instance as if it had the old one's object. */
async function survives(
  plan: Plan,
  source: LazyEvaluator,
  { execution, connections }: Reconnection,
  old: ResourceChange,
  made: ResourceChange,
): Promise<boolean> {
  const { address } = made;
  const [node, module] = [source.graph.get(blockAddress(address)), source.moduleAt(address.module)];
  const [connection, record] = [connections.get(made.provider), plan.priorState.records.get(recordKey(old))];
  if (node?.kind !== "resource" || !module || !connection || !record) return false;
  const scope = bind(source.scope(module, node), source.repeats(module, node.name).get(address.key)?.binding);
  const schema = schemaOf(connection.provider, address);
  const instance = { node, module, address, key: recordKey(made), scope, connection, schema };
  let isKept = false;
  await execution.attempt(async () => {
    const prior = await openRecord(execution, connection, record);
    isKept =
      (await diff(execution, instance, decodeBody(node.resource.body, schema, scope), prior)).action !== "replace";
  });
  return isKept;
}

export type AnalysisInputs = Pick<CauseInputs, "earlier" | "redact" | "root"> &
  Pick<PlanUnderReview, "upload"> &
  Readonly<{
    /** The records from before the plan read its data sources again. */
    stored: Iterable<StateRecord>;
    workings?: Workings;
  }>;

/** Why each change of a plan comes about, and what it will break. */
export async function analysePlan(
  environment: Environment,
  plan: Plan,
  { stored, earlier, redact, root, upload, workings }: AnalysisInputs,
): Promise<{ findings: Finding[]; causes: Causes }> {
  if ([...plan.changes, ...plan.outputs].every(({ action }) => action === "no-op")) return { findings: [], causes: {} };
  const objects = await objectsOf(plan, stored, environment.providers);
  const source = new LazyEvaluator(
    { ...environment, variables: plan.variables },
    objects.planned,
    plan.timestamp,
    workings,
  );
  const reconnection = await reconnect(environment, plan);
  const findings = await findProblems({
    ...subjectOf(plan, reconnection),
    outputs: plan.outputs,
    source,
    root,
    upload,
    dependenciesOf: (block) => source.graph.get(block) && dependenciesOf(source.graph.get(block)!),
    survives: (old, made) => survives(plan, source, reconnection, old, made),
  });
  return { findings, causes: findCauses({ plan, now: source, objects, earlier, redact, root }) };
}
