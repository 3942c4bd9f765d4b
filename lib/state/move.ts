import {
  blockAddress,
  covers,
  formatAddress,
  type InstanceAddress,
  parseAddress,
  parsePattern,
  toModuleSteps,
} from "@/lib/config/addresses/address";
import { endsInModule } from "@/lib/config/addresses/pattern";
import { fail } from "@/lib/hcl/diagnostic";
import type { StateRecord } from "./state";

const badTarget = (detail: string): never => fail(undefined, "Invalid target address", detail);

/** The new address of each instance that the source covers. Without a key on either side, instances keep theirs. */
function destination(source: string, target: string): (address: InstanceAddress) => InstanceAddress {
  const [from, to] = [parsePattern(source), parsePattern(target)];
  const keepsKeys = from.at(-1)!.key === undefined && to.at(-1)!.key === undefined;
  if (endsInModule(to)) {
    const steps = toModuleSteps(to);
    if (!endsInModule(from)) return (address) => ({ ...address, module: steps });
    return (address) => {
      const [own, ...inner] = address.module.slice(from.length - 1);
      return {
        ...address,
        module: [...steps.slice(0, -1), { ...steps.at(-1)!, ...(keepsKeys && { key: own.key }) }, ...inner],
      };
    };
  }
  if (endsInModule(from)) badTarget(`${source} is a module, so its new address must be a module's too.`);
  const moved = parseAddress(target);
  return (address) => {
    if (address.mode !== moved.mode || address.type !== moved.type) {
      fail(undefined, "Invalid state move request", `${source} and ${target} are not of the same type.`);
    }
    return keepsKeys ? { ...moved, key: address.key } : moved;
  };
}

/** All the records, in the same order, with those that `source` covers at their new addresses. */
export function moveRecords(records: readonly StateRecord[], source: string, target: string): StateRecord[] {
  const pattern = parsePattern(source);
  const relocate = destination(source, target);
  const moves = new Map(
    records.filter(({ address }) => covers(pattern, address)).map((record) => [record, relocate(record.address)]),
  );
  if (moves.size === 0)
    fail(undefined, "Invalid source address", `The state has no ${source}. "plandock state list" shows what is there.`);

  const occupants = new Map(records.map(({ address }) => [formatAddress(address), "" as string]));
  const renamedBlocks = new Map<string, string>();
  for (const [{ address }, moved] of moves) {
    const [from, to] = [formatAddress(address), formatAddress(moved)];
    if ((occupants.get(to) ?? from) !== from)
      badTarget(`${to} would hold two objects. Choose an address that is free.`);
    occupants.set(to, from);
    renamedBlocks.set(blockAddress(address), blockAddress(moved));
  }
  // What depended on a moved block must still be destroyed before it.
  const remainingBlocks = new Set(
    records.filter((record) => !moves.has(record)).map(({ address }) => blockAddress(address)),
  );
  const follow = (block: string): string[] => {
    const renamed = renamedBlocks.get(block);
    return renamed ? (remainingBlocks.has(block) ? [block, renamed] : [renamed]) : [block];
  };
  return records.map((record) => ({
    ...record,
    address: moves.get(record) ?? record.address,
    dependencies: [...new Set(record.dependencies.flatMap(follow))].sort(),
  }));
}
