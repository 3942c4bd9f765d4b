import { blockAddress, formatAddress, type InstanceAddress } from "@/lib/config/addresses/address";
import { referenceGraph } from "@/lib/config/graph/graph";
import type { Environment } from "@/lib/engine/environment";
import { Execution } from "@/lib/engine/execution";
import { recordValue } from "@/lib/engine/inspect";
import type { Plan } from "@/lib/engine/types";
import { type Diagnostic, warning } from "@/lib/hcl/diagnostic";
import type { SharedSource, SourceRead } from "@/lib/jobs/shared-outputs";
import { settingAt, type StateRequest } from "@/lib/providers/builtin/remote-state";
import { listed } from "@/lib/review/findings/detector";
import { isBackendName } from "@/lib/state/backends";
import type { State } from "@/lib/state/state";
import { isKnown } from "@/lib/values/compare";
import { valueAt } from "@/lib/values/path";
import type { Value } from "@/lib/values/value";
import { type SharedSources, unlessRefused } from "./sources";
import { REMOTE_STATE, usedNames } from "./used-names";

type Instance = Readonly<{ address: InstanceAddress; value: Value }>;

const isRemoteState = ({ address }: Pick<Instance, "address">): boolean => address.type === REMOTE_STATE;

const deferred = ({ changes }: Plan): Instance[] =>
  changes.flatMap((change) =>
    isRemoteState(change) && change.action === "read" ? { ...change, value: change.after } : [],
  );

/** Undefined until all that says which state is meant is known. */
function requestOf(value: Value): StateRequest | undefined {
  if (!["backend", "config", "workspace"].every((name) => isKnown(valueAt(value, [name])!))) return undefined;
  const [backend = "", workspace] = ["backend", "workspace"].map((name) => settingAt(value, [name]));
  return isBackendName(backend) ? { backend, workspace, config: valueAt(value, ["config"])! } : undefined;
}

/** A destroy must work after the sharing has ended, or the other workspace has been destroyed first. */
export async function fallBackOnState(sources: SharedSources, { providers }: Environment, state: State): Promise<void> {
  for (const record of [...state.records.values()].filter(isRemoteState)) {
    const value = await recordValue(providers, record);
    const request = unlessRefused(() => requestOf(value));
    if (request) sources.fallBackOn(request, valueAt(value, ["outputs"])!);
  }
}

/** A read that waits for the apply, and would be refused there, fails the plan. Throws a DiagnosticError. */
export async function tryDeferredReads(sources: SharedSources, environment: Environment, plan: Plan): Promise<void> {
  for (const { address, value } of deferred(plan)) {
    const [node, request] = [referenceGraph(environment.configuration).get(blockAddress(address)), requestOf(value)];
    if (!request || node?.kind !== "resource" || node.resource.check) continue;
    const site = { key: formatAddress(address), values: [value] };
    await new Execution(environment).call(site, async () => sources.outputsFor(request));
  }
}

/** A record that the run left alone may name a state that is no longer shared. */
const sourceOf = (sources: SharedSources, { value }: Instance): SharedSource | undefined =>
  unlessRefused(() => {
    const request = requestOf(value);
    return request && sources.find(request);
  });

const readOf = ({ id, serial, includesSensitive }: SharedSource): SourceRead => ({
  sourceId: id,
  serial,
  includesSensitive,
  addresses: [],
});

/** For a plan that failed, of which only the sources are known. */
export const bareReads = (sources: SharedSources): SourceRead[] => Array.from(sources.read, readOf);

/** What has been read, and by which data sources of the state and of the plan. */
export async function describeReads(
  sources: SharedSources,
  { configuration, providers }: Environment,
  { records }: State,
  plan?: Plan,
): Promise<SourceRead[]> {
  if (sources.read.size === 0) return [];
  const instances = plan ? deferred(plan) : [];
  for (const record of [...records.values()].filter(isRemoteState))
    instances.push({ address: record.address, value: await recordValue(providers, record) });
  const meant = instances.map((instance) => sourceOf(sources, instance));
  const used = usedNames(configuration);

  return Array.from(sources.read, (source) => {
    const addresses = instances.flatMap(({ address }, index) => (meant[index] === source ? address : []));
    const names = [...new Set(addresses.map(blockAddress))].map((block) => used.get(block));
    const isNamed = names.length > 0 && names.every((set) => set !== undefined);
    return {
      ...readOf(source),
      addresses: [...new Set(addresses.map(formatAddress))].sort(),
      names: isNamed ? [...new Set(names.flatMap((set) => [...set!]))].sort() : undefined,
    };
  });
}

/** A withheld output looks like one that does not exist, so an error would mislead, and a default would be taken in silence. */
export function withheldWarnings(
  sources: SharedSources,
  { configuration }: Environment,
  hasFailed: boolean,
): Diagnostic[] {
  const all = [...sources.read].flatMap(({ withheld }) => withheld);
  const used = all.length > 0 ? [...usedNames(configuration).values()] : [];
  const named = [...new Set(all)].filter((name) => used.some((names) => names?.has(name)));
  if (named.length === 0 && !(hasFailed && used.includes(undefined))) return [];
  // A name that the configuration does not have is the other workspace's to keep.
  const wanted = named.length > 0 ? listed(named) : "the sensitive outputs of a workspace that it reads";
  const detail = `This plan goes without ${wanted}. An admin can share sensitive outputs too, in the settings of the workspace that has them.`;
  return [warning(undefined, "Sensitive outputs are not shared", detail)];
}

/** To begin or stop reading another workspace takes an apply, so that state says what is read. This says so, if nothing else changes. */
export function onlyReadsChange(stored: State, { priorState, options, applyable }: Plan): Diagnostic | undefined {
  const keysOf = ({ records }: State): string =>
    JSON.stringify([...records].flatMap(([key, record]) => (isRemoteState(record) ? key : [])).sort());
  if (applyable || options.mode !== "normal" || keysOf(stored) === keysOf(priorState)) return undefined;
  const detail = "Apply it to record which shared outputs this workspace reads, and so when it is to be planned again.";
  return warning(undefined, "This run changes only state, and nothing on the host", detail);
}
