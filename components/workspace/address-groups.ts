import type { AddressListing } from "@/lib/server/history/resources";

/** A module instance, a block with several instances, or one address. Its `prefix` and `label` make up its own address. */
export type Branch = {
  prefix: string;
  label: string;
  count: number;
  address?: AddressListing;
  branches: Map<string, Branch>;
};

const MODULE = /module\.[^.[]+(?:\[(?:"(?:\\.|[^"\\])*"|\d+)\])?\./gy;

/** Each module instance, the block, and the instance's key if it has one. */
export function stepsOf(key: string): string[] {
  const modules = key.match(MODULE) ?? [];
  const rest = key.slice(modules.join("").length);
  const bracket = rest.indexOf("[");
  return [...modules, ...(bracket < 0 ? [rest] : [rest.slice(0, bracket), rest.slice(bracket)])];
}

export function toTree(addresses: readonly AddressListing[]): Branch {
  const root: Branch = { prefix: "", label: "", count: addresses.length, branches: new Map() };
  for (const address of addresses) {
    let parent = root;
    for (const label of stepsOf(address.key)) {
      const prefix = parent.prefix + parent.label;
      // `web` and `web[0]` can both be there, when one of them is gone.
      const name = prefix + label === address.key ? `${label} itself` : label;
      const branch = parent.branches.get(name) ?? { prefix, label, count: 0, branches: new Map() };
      parent.branches.set(name, branch);
      branch.count++;
      parent = branch;
    }
    parent.address = address;
  }
  return root;
}
