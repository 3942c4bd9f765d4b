import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import * as z from "zod/mini";
import { fail } from "@/lib/hcl/diagnostic";
import type { CliConfig } from "./cli-config";
import { platform, typeOf } from "./package";
import type { Signer } from "./signature";
import { asFolder, download, getJson } from "./web";

/** A package as its origin has it: a folder, or a zip. */
export type Delivery = Readonly<{
  folder?: string;
  zip?: string;
  /** The package must have one of these hashes, if there are any. */
  promised?: readonly string[];
  /** From a registry: the `zh:` hashes of the packages for every platform, and who signed them, if anyone did. */
  release?: Readonly<{ hashes: readonly string[]; signer?: Signer }>;
}>;

/** Somewhere that plugins come from. An address is HOST/NAMESPACE/TYPE. */
export type Origin = Readonly<{
  name: string;
  versions(address: string): Promise<string[]>;
  /** `scratch` is a path to download to. */
  deliver(address: string, version: string, scratch: string): Promise<Delivery>;
}>;

export const noPackage = (address: string, version: string): never =>
  fail(undefined, "Incompatible provider version", `${address} ${version} has no package for ${platform}.`);

export function folderMirror(root: string): Origin {
  const zipName = (address: string, version: string): string =>
    `terraform-provider-${typeOf(address)}_${version}_${platform}.zip`;
  const unpacked = (address: string, version: string): string => resolve(root, address, version, platform);
  return {
    name: root,
    async versions(address) {
      const names = existsSync(join(root, address)) ? readdirSync(join(root, address)) : [];
      return names.flatMap((name) => {
        const version = name.split("_").at(-3) ?? "";
        return name === zipName(address, version) ? version : existsSync(unpacked(address, name)) ? name : [];
      });
    },
    deliver: async (address, version) =>
      existsSync(unpacked(address, version))
        ? { folder: unpacked(address, version) }
        : { zip: join(root, address, zipName(address, version)) },
  };
}

const index = z.object({ versions: z.record(z.string(), z.unknown()) });
const release = z.object({
  archives: z.record(z.string(), z.object({ url: z.string(), hashes: z.optional(z.array(z.string())) })),
});

export function networkMirror(location: string, config: CliConfig): Origin {
  if (!URL.canParse(location))
    fail(undefined, "Invalid CLI configuration", "A network_mirror's url must be a whole URL.");
  const base = asFolder(location);
  const token = config.token(base.host);
  return {
    name: base.host,
    versions: async (address) =>
      Object.keys((await getJson(new URL(`./${address}/index.json`, base), token, index))?.versions ?? {}),
    async deliver(address, version, zip) {
      const listing = new URL(`./${address}/${version}.json`, base);
      const archive = (await getJson(listing, token, release))?.archives[platform] ?? noPackage(address, version);
      const url = new URL(archive.url, listing);
      await download(url, zip, url.origin === base.origin ? token : undefined);
      return { zip, promised: archive.hashes };
    },
  };
}
