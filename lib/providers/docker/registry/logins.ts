import type { DockerEndpoint } from "@/lib/providers/docker/connection/access";
import { type RegistryLogin, tokenUser } from "@/lib/providers/docker/connection/config-file";
import { registryOf, serverAddress } from "@/lib/providers/docker/image/reference";
import { failCall } from "@/lib/providers/sdk/validation";

/** A login that a resource carries itself. */
export type OwnLogin = Readonly<{ address: string; username?: string; password?: string }>;

function givenLogin(endpoint: DockerEndpoint, registry: string, own?: OwnLogin): RegistryLogin | undefined {
  if (own && endpoint.allowedRegistries) {
    failCall(
      "Registry login not allowed here",
      "On the server a resource cannot carry a login of its own. Move it to the provider's registry_auth, or ask an admin to add it under Settings.",
    );
  }
  if (own) return { address: own.address, username: own.username ?? "", password: own.password ?? "" };
  const declared = endpoint.registries?.filter(({ address }) => registryOf(address) === registry) ?? [];
  return declared.find(({ username }) => username) ?? endpoint.machine?.login(registry) ?? declared[0];
}

const ecrHost = /^public\.ecr\.aws$|\.dkr[.-]ecr(-fips)?\.[a-z0-9-]+\.(amazonaws\.com(\.cn)?|on\.aws)$/;

/** ECR's `authorization_token` is "AWS:password" in Base64, and people give it, decoded or not, as the password. */
function withoutEcrWrapping(login: RegistryLogin, registry: string): RegistryLogin {
  const spellings = [login.password, Buffer.from(login.password, "base64").toString()];
  const pair =
    (login.username === "AWS" || ecrHost.test(registry)) && spellings.find((text) => text.startsWith("AWS:"));
  return pair ? { ...login, username: "AWS", password: pair.slice("AWS:".length) } : login;
}

export function loginFor(endpoint: DockerEndpoint, registry: string, own?: OwnLogin): RegistryLogin | undefined {
  const login = givenLogin(endpoint, registry, own);
  return login && withoutEcrWrapping(login, registry);
}

/** A build's logins as its X-Registry-Config header. The engine reads padded, URL-safe Base64, and ignores any other. */
export const registryConfig = (logins: Readonly<Record<string, object>>): string =>
  Buffer.from(JSON.stringify(logins)).toString("base64").replaceAll("+", "-").replaceAll("/", "_");

/** A login as the engine takes it. A push needs one even if it is empty. */
export function engineLogin(login: RegistryLogin | undefined): object {
  if (!login?.username) return {};
  const { username, password } = login;
  const serveraddress = serverAddress(registryOf(login.address));
  return username === tokenUser ? { identitytoken: password, serveraddress } : { username, password, serveraddress };
}
