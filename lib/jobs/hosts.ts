import type { DockerEndpoint } from "@/lib/providers/docker/connection/access";
import type { Holders } from "@/lib/providers/docker/ownership/register";

/** `names` are what a provider block's `host` may say to mean it. */
export type UsableHost = Readonly<{
  id: string;
  name: string;
  names: readonly string[];
  endpoint: DockerEndpoint;
  isWorkspaceHost: boolean;
}>;

/** A host as it was when a run was planned, and the addresses of the provider configurations that meant it. */
export type RunHost = Readonly<{ id: string; name: string; address: string; providers: readonly string[] }>;

export type Probe = Readonly<{ version: string } | { unconfirmedKey: string } | { failure: string }>;

/** What a host answered, or why it did not. */
export type FromHost<Found> = Readonly<{ found: Found } | { failure: string }>;

/** What an evaluation asks the worker, which has the database, about who holds what. */
export type Registrar = {
  noteEngine(hostId: string, engineId: string): Promise<void>;
  holders(hostId: string, keys: readonly string[]): Promise<Holders[]>;
  claim(hostId: string, key: string, evicts: boolean): Promise<Holders>;
  share(hostId: string, key: string, lasts: boolean): Promise<void>;
};
