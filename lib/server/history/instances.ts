import { parsePattern } from "@/lib/config/addresses/address";
import type { AddressPattern } from "@/lib/config/addresses/pattern";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import type { Grant } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import type { AddressListing, VersionContents } from "./resources";
import { byKey } from "./versions";

const patternIn = (text: string): AddressPattern | undefined =>
  unlessInvalid(() => parsePattern(text.replace(/ \(deposed object \w+\)$/, "")));

/** A step with no key stands for all of its instances. */
function isWithin(outer: AddressPattern, key: string): boolean {
  const steps = patternIn(key) ?? [];
  return outer.every(({ name, key }, at) => name === steps[at]?.name && (key === undefined || key === steps[at].key));
}

/** What version `serial` has within a block or a module. If that is nothing, what earlier versions had. */
export async function instancesOf(
  { workspace }: Grant<"workspace.read">,
  serial: number,
  { addresses }: VersionContents,
  address: string,
): Promise<AddressListing[]> {
  const pattern = patternIn(address);
  if (!pattern) return [];
  const isInside = ({ key }: Readonly<{ key: string }>): boolean =>
    key !== address && key.startsWith(pattern[0].name) && isWithin(pattern, key);
  const present = addresses.filter(isInside);
  if (present.length > 0) return present;
  const earlier = await db().resourceRevision.groupBy({
    by: ["key"],
    where: { workspaceId: workspace.id, fromSerial: { lte: serial }, key: { startsWith: pattern[0].name } },
  });
  return earlier
    .filter(isInside)
    .map(({ key }): AddressListing => ({ key, block: "", mark: "gone" }))
    .sort(byKey);
}
