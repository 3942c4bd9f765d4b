import * as z from "zod/mini";
import { fail } from "@/lib/hcl/diagnostic";
import type { CliConfig } from "./cli-config";
import { type Origin, noPackage } from "./mirrors";
import { platform } from "./package";
import { type Signer, signerOf } from "./signature";
import { discover, download, getExisting, getJson } from "./web";

const listing = z.object({
  versions: z.array(z.object({ version: z.string(), protocols: z.nullish(z.array(z.string())) })),
});
const release = z.object({
  filename: z.string(),
  download_url: z.string(),
  shasums_url: z.string(),
  shasums_signature_url: z.nullish(z.string()),
  shasum: z.string(),
  signing_keys: z.nullish(z.object({ gpg_public_keys: z.nullish(z.array(z.object({ ascii_armor: z.string() }))) })),
});

/** It lists releases whose authors never gave it a key. Every other registry must have one, as in OpenTofu. */
const MAY_LACK_KEYS = "registry.opentofu.org";

export function providerRegistry(host: string, config: CliConfig): Origin {
  const token = config.token(host);
  let base: Promise<URL> | undefined;
  const locate = async (address: string, rest: string): Promise<URL> =>
    new URL(`${address.slice(host.length + 1)}/${rest}`, await (base ??= discover(config, host, "providers.v1")));
  return {
    name: host,
    async versions(address) {
      const { versions = [] } = (await getJson(await locate(address, "versions"), token, listing)) ?? {};
      const isSpoken = (protocols?: string[] | null): boolean =>
        !protocols?.length || protocols.some((one) => /^[56](\.|$)/.test(one));
      return versions.filter(({ protocols }) => isSpoken(protocols)).map(({ version }) => version);
    },
    async deliver(address, version, zip) {
      const url = await locate(address, `${version}/download/${platform.replace("_", "/")}`);
      const found = (await getJson(url, token, release)) ?? noPackage(address, version);
      const distrust = (reason: string): never =>
        fail(undefined, "Failed to verify provider", `${address} ${version} was not installed: ${reason}.`);
      const read = async (place: string): Promise<Buffer> => (await getExisting(new URL(place, url))).body;
      async function authenticate(sums: Buffer): Promise<Signer | undefined> {
        const keys = found.signing_keys?.gpg_public_keys?.map(({ ascii_armor }) => ascii_armor) ?? [];
        if (keys.length === 0 && host === MAY_LACK_KEYS)
          return config.needsSignature
            ? distrust("the registry has no key for it, and OPENTOFU_ENFORCE_GPG_VALIDATION asks for one")
            : undefined;
        if (keys.length === 0 || !found.shasums_signature_url)
          return distrust("the registry has no signature for it. If you trust it, put it in a filesystem mirror");
        const signer =
          (await signerOf(sums, await read(found.shasums_signature_url), keys)) ??
          distrust("the signature of its checksums is not valid for any of its keys");
        if (signer.hasExpired && config.needsCurrentKey)
          distrust(`its key ${signer.keyId} has expired, and OPENTOFU_ENFORCE_GPG_EXPIRATION forbids that`);
        return signer;
      }

      const sums = await read(found.shasums_url);
      const signer = await authenticate(sums);
      const lines = Array.from(sums.toString().matchAll(/^([0-9a-f]{64}) [ *]?(\S+)/gm), ([, sum, name]) => ({
        sum,
        name,
      }));
      if (!lines.some(({ sum, name }) => name === found.filename && sum === found.shasum))
        distrust(`its checksum is not among those that ${signer ? "were signed" : "its release lists"}`);
      await download(new URL(found.download_url, url), zip);
      return {
        zip,
        promised: [`zh:${found.shasum}`],
        release: { signer, hashes: lines.map(({ sum }) => `zh:${sum}`) },
      };
    },
  };
}
