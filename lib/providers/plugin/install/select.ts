import { newestAdmitted } from "@/lib/config/load/releases";
import type { Need } from "@/lib/config/load/required-providers";
import { fail } from "@/lib/hcl/diagnostic";
import type { CliConfig, Method } from "./cli-config";
import { folderMirror, networkMirror, type Origin } from "./mirrors";
import { addressesOf, platform } from "./package";
import { providerRegistry } from "./provider-registry";

export type Selection = Readonly<{ origin: Origin; address: string; version: string }>;

function matches(pattern: string, address: string): boolean {
  const parts = address.split("/");
  return addressesOf(pattern.toLowerCase()).some((full) =>
    full.split("/").every((part, at) => part === "*" || part === parts[at]),
  );
}

const covers = ({ include = [], exclude = [] }: Method, address: string): boolean =>
  (include.length === 0 || include.some((pattern) => matches(pattern, address))) &&
  !exclude.some((pattern) => matches(pattern, address));

/** Unless told otherwise, what is in one of the usual folders is not looked for in a registry. */
async function impliedMethods({ impliedMirrors }: CliConfig, addresses: readonly string[]): Promise<Method[]> {
  const held = await Promise.all(impliedMirrors.flatMap((root) => addresses.map(folderMirror(root).versions)));
  if (held.flat().length === 0) return [{ kind: "direct", location: "" }];
  return impliedMirrors.map((location) => ({ kind: "filesystem_mirror", location }));
}

function placesOf(config: CliConfig, method: Method, addresses: readonly string[]): Omit<Selection, "version">[] {
  const covered = addresses.filter((address) => covers(method, address));
  if (method.kind !== "direct") {
    const origin =
      method.kind === "network_mirror" ? networkMirror(method.location, config) : folderMirror(method.location);
    return covered.map((address) => ({ origin, address }));
  }
  // Whoever keeps a provider from one public registry does not mean it to come from the other.
  const isExcluded = addresses.some((address) => !covers({ ...method, include: [] }, address));
  return isExcluded
    ? []
    : covered.slice(0, 1).map((address) => ({ origin: providerRegistry(address.split("/")[0], config), address }));
}

/** The exact version if one is given, and otherwise the newest that the pins admit, from the first place that has it. */
export async function selectPlugin(
  config: CliConfig,
  addresses: readonly string[],
  { pins, span, version: exact }: Need & Readonly<{ version?: string }>,
): Promise<Selection> {
  const methods = config.methods ?? (await impliedMethods(config, addresses));
  const places = methods.flatMap((method) => placesOf(config, method, addresses));
  const offers: Selection[] = [];
  for (const place of places) {
    const versions = await place.origin.versions(place.address);
    if (exact && versions.includes(exact)) return { ...place, version: exact };
    for (const version of versions) offers.push({ ...place, version });
  }
  const available = offers.map(({ version }) => version);
  const best = exact ? undefined : newestAdmitted("provider", available, pins);
  if (best) return offers.find(({ version }) => version === best)!;

  const source = addresses.length > 1 ? addresses[0].replace(/^[^/]+\//, "") : addresses[0];
  const where =
    [...new Set(places.map(({ origin }) => origin.name))].join(" or ") || "any place that the CLI configuration allows";
  const newest = newestAdmitted("provider", available, []);
  const detail =
    offers.length === 0
      ? `There is no ${source} for ${platform} in ${where}.${source.startsWith("hashicorp/") ? " If it is not HashiCorp's, give its source in required_providers, in each module that uses it." : ""}`
      : `No release of ${source} in ${where} is ${exact ?? (pins.map(({ text }) => text).join(", ") || "a final one")}.${newest ? ` The newest is ${newest}.` : ""}`;
  fail(pins[0]?.span ?? span, "Failed to query available provider packages", detail);
}
