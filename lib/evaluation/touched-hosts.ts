import { parseProviderAddress } from "@/lib/config/addresses/provider-source";
import { reconnect } from "@/lib/engine/apply/recheck";
import type { Environment } from "@/lib/engine/environment";
import type { Plan } from "@/lib/engine/types";
import type { RunHost, UsableHost } from "@/lib/jobs/hosts";
import type { DockerAccess } from "@/lib/providers/docker/connection/access";
import type { DockerProvider } from "@/lib/providers/docker/provider";
import { registeredHostsOnly } from "./hosts";

/** Notes which hosts a plan's provider blocks turn out to mean. */
export class TouchedHosts {
  private readonly addresses = new Set<string>();

  constructor(private readonly usable: readonly UsableHost[]) {}

  readonly access: DockerAccess = (block, context) => {
    const endpoint = registeredHostsOnly(this.usable)(block, context);
    this.addresses.add(endpoint.host);
    return endpoint;
  };

  /** The workspace's own host comes first. */
  list(): RunHost[] {
    return this.usable
      .filter(({ endpoint }) => this.addresses.has(endpoint.host))
      .sort((one, other) => +other.isWorkspaceHost - +one.isWorkspaceHost || one.name.localeCompare(other.name))
      .map(({ id, name, endpoint }) => ({ id, name, address: endpoint.host, providers: [] }));
  }

  /** The list, and for each host the provider configurations that keep the plan's resources on it. */
  async withProviders(environment: Environment, plan: Plan): Promise<RunHost[]> {
    const hosts = this.list();
    const providers = [...new Set(plan.changes.map(({ provider }) => provider))].filter((address) =>
      parseProviderAddress(address).source.endsWith("/docker"),
    );
    if (hosts.length < 2) return hosts.map((host) => ({ ...host, providers }));
    const { connections } = await reconnect(environment, plan);
    const addressOf = (provider: string): string | undefined =>
      (connections.get(provider)?.provider as Partial<DockerProvider> | undefined)?.host?.().address;
    return hosts.map((host) => ({ ...host, providers: providers.filter((one) => addressOf(one) === host.address) }));
  }
}
