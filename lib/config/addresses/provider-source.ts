import { fail } from "@/lib/hcl/diagnostic";
import type { Span } from "@/lib/hcl/source";
import { parsePattern } from "./address";
import { formatKey } from "./pattern";

const REGISTRY = "registry.terraform.io";

/** The public registries, which have the same providers under the same names. The first is asked unless a lock file names the other. */
export const DEFAULT_HOSTS = ["registry.opentofu.org", REGISTRY];

const aliases = new Map([
  ["hashicorp/docker", "kreuzwerker/docker"],
  ["terraform-providers/docker", "kreuzwerker/docker"],
  ["hashicorp/terraform", "terraform.io/builtin/terraform"],
]);

/** One spelling for each provider, without the host if that is a public registry. */
export function canonicalSource(text: string): string {
  const short = text.toLowerCase().replace(/^registry\.(terraform\.io|opentofu\.org)\//, "");
  const source = short.includes("/") ? short : `hashicorp/${short}`;
  return aliases.get(source) ?? source;
}

export function parseSource(text: string, span: Span): string {
  if (/^((\w[\w.-]*(:\d+)?\/)?[\w-]+\/)?[\w-]+$/.test(text)) return canonicalSource(text);
  fail(span, "Invalid provider source string", 'Write it as NAMESPACE/NAME, such as "kreuzwerker/docker".');
}

/** As in a state file. `prefix` is that of the module that holds the provider's block. */
export function providerAddress(prefix: string, source: string, alias?: string): string {
  const qualified = source.split("/").length === 2 ? `${REGISTRY}/${source}` : source;
  return `${prefix}provider["${qualified}"]${alias ? `.${alias}` : ""}`;
}

const ADDRESS = /^(.*?)provider\["([^"]+)"\](?:\.([^[]+)(\[".*"\])?)?$/s;

/** The address of a provider's block, from that of one of its instances: without the key that `for_each` gives. */
export const providerBlockAddress = (address: string): string =>
  address.slice(0, address.length - (ADDRESS.exec(address)?.[4]?.length ?? 0));

export function parseProviderAddress(address: string): { prefix: string; source: string; alias?: string } {
  const [, prefix, source, alias] = ADDRESS.exec(address) ?? [];
  if (!source) fail(undefined, "Invalid provider configuration address", `State names a provider as ${address}.`);
  return { prefix, source: canonicalSource(source), alias };
}

/** The address that Plandock would write for one that OpenTofu, or an older Terraform, wrote. */
export function canonicalProvider(address: string): string {
  const { prefix, source, alias } = parseProviderAddress(address);
  const written = address.slice(providerBlockAddress(address).length);
  // OpenTofu escapes more of a key's characters than Plandock does.
  const key = written
    ? parsePattern(`module.any${written}`, "Invalid provider configuration address")[0].key
    : undefined;
  return providerAddress(prefix, source, alias) + formatKey(key);
}
