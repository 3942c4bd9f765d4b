import { reachable } from "@/lib/collections/graphs";
import { groupBy, remember } from "@/lib/collections/maps";
import { blockAddress } from "@/lib/config/addresses/address";
import type { Redactor } from "@/lib/secrets/redact";
import { recordKey } from "@/lib/state/state";
import type { Causes } from "./causes/cause";
import type { ChangeSet } from "./change-set";
import { type ChangeView, viewChange, viewOutputChange } from "./diff/changes";
import { nameIds } from "./diff/ids";
import { haltOf, withStatus } from "./diff/stopped";
import { type GraphNode, isResource, keepNodes } from "./graph/graph";
import { applySteps, type Steps } from "./graph/steps";
import { describePin } from "./images/describe";
import { type Nameable, nameableChange, namer, typeOfBlock } from "./names";
import { type DockerObject, dockerObject } from "./services/objects";

/** All of a plan that a page may show. */
export type Review = Readonly<{
  changes: readonly ChangeView[];
  drift: readonly ChangeView[];
  outputs: readonly ChangeView[];
  graph: readonly GraphNode[];
  /** The steps of the plan's apply. */
  order?: Steps;
  causes: Causes;
  /** For the Services picture. Release 0.1.0 stored none, and a purge takes them away. */
  objects?: readonly DockerObject[];
}>;

const MOST_SUPPLIERS = 20;

/** A module's own variables, locals and outputs are plumbing to a reviewer, and so are providers. */
const isWorthDrawing = (node: GraphNode): boolean => isResource(node) || /^(var|local|output)\./.test(node.id);

/** Where a workload's image comes from: what its causes name, or else each instance of the resources that it refers to. */
function imageSuppliers(
  resources: readonly Nameable[],
  nodes: ReadonlyMap<string, GraphNode>,
  causes: Causes,
): (workload: Nameable) => string[] {
  const instances = groupBy(resources, ({ block }) => block);
  const referred = new Map<string, string[]>();
  const needsOf = (id: string, start: string): readonly string[] =>
    id === start || !instances.has(id) ? (nodes.get(id)?.needs ?? []) : [];
  return ({ key, block }) => {
    const named = (causes[key] ?? []).flatMap(({ attribute, origin }) =>
      /^(image|task_spec)$/.test(attribute) && origin.includes("docker_image.") ? origin : [],
    );
    if (named.length > 0) return [...new Set(named)];
    return remember(referred, block, () =>
      [...reachable([block], (id) => needsOf(id, block))]
        .flatMap((id) => (typeOfBlock(id) === "docker_image" && instances.get(id)) || [])
        .slice(0, MOST_SUPPLIERS)
        .map(({ key }) => key),
    );
  };
}

export function reviewPlan(
  plan: ChangeSet,
  declared: readonly GraphNode[],
  redact: Redactor,
  causes: Causes = {},
): Review {
  const nodes = new Map(declared.map((node) => [node.id, node]));
  // What has left the configuration is drawn with the edges that state remembers.
  for (const { address, dependencies } of plan.priorState.records.values()) {
    const id = blockAddress(address);
    if (!nodes.has(id) && address.mode === "managed") nodes.set(id, { id, kind: "resource", needs: dependencies });
  }
  const halts = new Map(plan.drift.map((change) => [recordKey(change), haltOf(change)]));
  const resources = plan.changes.map(nameableChange);
  const { namesOf, nameOfId } = namer(resources, imageSuppliers(resources, nodes, causes));
  const withIds = (view: ChangeView): ChangeView => ({ ...view, ids: nameIds(view.rows, nameOfId) });
  const changes = plan.changes.map((change, index) => {
    const view = {
      ...withIds(withStatus(viewChange(change, redact), halts.get(recordKey(change)))),
      ...namesOf(resources[index]),
    };
    return change.image ? { ...view, notes: [...view.notes, describePin(change.image)] } : view;
  });
  return {
    changes,
    // Plugins report a null that has become empty as drift, on nearly every object.
    drift: plan.drift
      .map((change) => ({
        ...withIds(withStatus(viewChange(change, redact), haltOf(change))),
        name: namesOf(nameableChange(change)).name,
      }))
      .filter(
        ({ kind, rows }) =>
          plan.options?.mode === "refresh-only" || kind !== "update" || rows.some(({ folded }) => !folded),
      ),
    outputs: plan.outputs.map((change) => withIds(viewOutputChange(change, redact))),
    order: plan.order && applySteps(plan.order, changes),
    graph: keepNodes([...nodes.values()], isWorthDrawing),
    objects: plan.changes.flatMap(({ before, after, provider }, index) =>
      dockerObject(changes[index], () => [redact.value(before, after), redact.value(after, before)], provider),
    ),
    causes,
  };
}
