import { providerNode } from "@/lib/config/graph/nodes";
import { destroyProvisionersOf } from "@/lib/engine/apply/delete";
import type { Environment } from "@/lib/engine/environment";
import { Execution } from "@/lib/engine/execution";
import { walkState } from "@/lib/engine/inspect";
import { creates, deletes } from "@/lib/engine/links/offers";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { declaringNode } from "@/lib/engine/plan/deletes";
import type { Retirement } from "@/lib/engine/provider";
import type { Plan } from "@/lib/engine/types";
import { closeEphemerals } from "@/lib/engine/walk/open-ephemerals";
import { recordKey } from "@/lib/state/state";
import { isKnown } from "@/lib/values/compare";
import { planRetirements, standing } from "./begin";
import type { Reversal } from "./notes";
import { hold } from "./objects";
import { writes } from "./retirement";
import { lookAt } from "./watch";

/** One change of a plan, as an apply that began now would find it. */
export type Foreseen = Readonly<{
  change: ResourceChange;
  retirement?: Retirement;
  was?: Reversal["was"];
  /** Undo leaves it alone. */
  isFinal: boolean;
  runsProvisioner: boolean;
}>;

/**
 * Asks what an apply asks as it begins, and changes nothing. An object that cannot be looked at is taken to run. It is
 * a review's last question, so it closes the ephemeral resources that the review's providers have logged in with.
 */
export const foresee = (environment: Environment, plan: Plan): Promise<Foreseen[]> =>
  lookAhead(environment, plan).finally(() => closeEphemerals(environment.providers));

async function lookAhead(environment: Environment, plan: Plan): Promise<Foreseen[]> {
  const changes = plan.changes.filter((change) => writes(change) || deletes(change));
  if (changes.length === 0) return [];
  const execution = new Execution({ ...environment, onEvent: undefined });
  const purpose = { variables: plan.variables, planTime: plan.timestamp };
  const before = await walkState(execution, plan.priorState, purpose, (graph) =>
    [...new Set(changes.map(({ provider }) => provider))].flatMap((address) => providerNode(graph, address) ?? []),
  );
  let retirements = new Map<string, Retirement>();
  await execution.attempt(async () => (retirements = await planRetirements(plan, before)));

  async function look(change: ResourceChange): Promise<Foreseen> {
    const [key, { address }] = [recordKey(change), change];
    const record = plan.priorState.records.get(key);
    const declared = declaringNode(before.graph, address)?.resource.provisioners ?? [];
    const runsProvisioner =
      (creates(change) && declared.some(({ when }) => when === "create")) ||
      (deletes(change) && destroyProvisionersOf(before, address).provisioners.length > 0);
    let [isFinal, was]: [boolean, Foreseen["was"]] = [true, undefined];
    await execution.attempt(async () => {
      const connection = await before.connection(change.provider);
      const { release } = connection.provider;
      isFinal = !release || release.isFinal(address.type);
      if (isFinal || !record || !isKnown(connection.config)) return;
      const held = await hold(execution, connection, record);
      if (release!.serves(address.type, held.object.value)) was = "well";
      const condition = await lookAt(execution, held);
      was = condition && standing(condition);
    });
    return { change, retirement: retirements.get(key), was, isFinal, runsProvisioner };
  }
  return Promise.all(changes.map(look));
}
