import { fail } from "@/lib/hcl/diagnostic";
import type { Span } from "@/lib/hcl/source";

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

export function parseProviderAddress(address: string): { prefix: string; source: string; alias?: string } {
  const [, prefix, source, alias] = /^(.*)provider\["(.+)"\](?:\.(.+))?$/.exec(address) ?? [];
  if (!source) fail(undefined, "Invalid provider configuration address", `State names a provider as ${address}.`);
  return { prefix, source: canonicalSource(source), alias };
}

/** The address that Plandock would write for one that OpenTofu, or an older Terraform, wrote. */
export function canonicalProvider(address: string): string {
  const { prefix, source, alias } = parseProviderAddress(address);
  return providerAddress(prefix, source, alias);
}
