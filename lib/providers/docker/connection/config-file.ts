import { registryOf, serverAddress } from "@/lib/providers/docker/image/reference";
import { failCall } from "@/lib/providers/sdk/validation";

/** The Docker CLI's config.json. */
export type DockerConfig = Readonly<{
  currentContext?: string;
  credsStore?: string;
  credHelpers?: Readonly<Record<string, string>>;
  auths?: Readonly<Record<string, { auth?: string; username?: string; password?: string; identitytoken?: string }>>;
}>;

/** Docker's user name for a login whose password is an identity token. */
export const tokenUser = "<token>";

export function parseDockerConfig(text: string): DockerConfig {
  try {
    return JSON.parse(text.trim() || "{}") ?? {};
  } catch {
    // The parser's message would quote the text, which holds passwords.
    failCall("Invalid Docker configuration", "config.json, config_file or config_file_content is not valid JSON.");
  }
}

export function entryFor<Entry>(
  entries: Readonly<Record<string, Entry>> | undefined,
  registry: string,
): [string, Entry] | undefined {
  const matching = Object.entries(entries ?? {}).filter(([address]) => registryOf(address) === registry);
  return matching.find(([address]) => address === serverAddress(registry)) ?? matching[0];
}

export function storedLogin({ auths }: DockerConfig, registry: string): RegistryLogin | undefined {
  const [address, entry] = entryFor(auths, registry) ?? [];
  if (!address || !entry) return undefined;
  if (entry.identitytoken) return { address, username: tokenUser, password: entry.identitytoken };
  const pair = entry.auth
    ? Buffer.from(entry.auth, "base64").toString().split(/:(.*)/s)
    : [entry.username, entry.password];
  const [username, password = ""] = pair;
  return username ? { address, username, password } : undefined;
}

/** With no username it only says how to reach the registry: an address that starts with http:// means without TLS. */
export type RegistryLogin = Readonly<{ address: string; username: string; password: string }>;
