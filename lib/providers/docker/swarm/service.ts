import { setTimeout as sleep } from "node:timers/promises";
import type { AuthConfig, ServiceSpec } from "dockerode";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { parseReference } from "@/lib/providers/docker/image/reference";
import { inspectNetwork } from "@/lib/providers/docker/network/network";
import { engineLogin, loginFor } from "@/lib/providers/docker/registry/logins";
import { byName, nothingToImport } from "@/lib/providers/docker/shared";
import { parseDuration } from "@/lib/providers/sdk/duration";
import { UNKNOWN } from "@/lib/providers/sdk/plain";
import { defineResource } from "@/lib/providers/sdk/resource";
import { failCall } from "@/lib/providers/sdk/validation";
import { serviceCondition, type Task } from "./condition";
import { inspectFile } from "./configs-and-secrets";
import { withoutPin, withPin } from "./pinned-image";
import { type Service, serviceSchema } from "./service-schema";
import { serviceWire } from "./service-wire";

const pollMilliseconds = 250;
const CONVERGE_TIME = "3m";

type Info = Readonly<{
  ID: string;
  CreatedAt: string;
  Version: { Index: number };
  Spec: { Name: string; Mode: { Replicated?: { Replicas: number } }; TaskTemplate: object };
  Endpoint?: { Ports?: { TargetPort: number; Protocol: string; PublishedPort?: number }[] };
  UpdateStatus?: { State: string; Message: string };
}>;

const inspect = (docker: DockerClient, id: string): Promise<Info | undefined> =>
  docker.find(`read service ${id}`, (api) => api.getService(id).inspect());

const tasksOf = async (docker: DockerClient, id: string): Promise<Task[]> =>
  (await docker.find(`list the tasks of ${id}`, (api) => api.listTasks({ filters: { service: [id] } }))) ?? [];

const creation = byName("docker_service", async (docker, name) => {
  const found = await inspect(docker, name);
  return found?.Spec.Name === name ? { id: found.ID, created: found.CreatedAt } : undefined;
});

/** The service as Swarm takes it, which is with both the id and the name of each config and secret. */
async function request(docker: DockerClient, planned: Service): Promise<{ authconfig: object; _body: unknown }> {
  const service = structuredClone(planned);
  const [
    {
      container_spec: [container],
      networks_advanced,
    },
  ] = service.task_spec;
  // The reference crashes on a service that has none.
  service.endpoint_spec[0] ??= { mode: "vip", ports: [] };
  for (const network of networks_advanced) network.id ||= network.name;
  for (const secret of container.secrets)
    secret.secret_name ||= (await inspectFile(docker, "secret", secret.secret_id))?.Spec.Name;
  for (const config of container.configs)
    config.config_name ||= (await inspectFile(docker, "config", config.config_id))?.Spec.Name;
  const own = service.auth.map(({ server_address, ...login }) => ({ ...login, address: server_address }))[0];
  const authconfig = engineLogin(loginFor(docker.endpoint, parseReference(container.image).registry, own));
  return { authconfig, _body: serviceWire.write(service as never) };
}

/** With a `converge_config`, waits until every task that should run does, as last specified. */
async function converge(docker: DockerClient, id: string, { name, converge_config: [limits] }: Service): Promise<void> {
  if (!limits) return;
  const deadline = Date.now() + parseDuration(limits.timeout) / 1e6;
  await sleep(parseDuration(limits.delay) / 1e6);
  for (; ; await sleep(pollMilliseconds)) {
    const [info, tasks] = [await inspect(docker, id), await tasksOf(docker, id)];
    if (!info) failCall("The service is gone", `Something removed ${name} while it was starting.`);
    const { State: update = "completed", Message } = info.UpdateStatus ?? {};
    const wanted = tasks.filter(({ DesiredState }) => DesiredState === "running");
    const running = wanted.filter(({ Status }) => Status.State === "running").length;
    if (update === "completed" && running === (info.Spec.Mode.Replicated?.Replicas ?? Math.max(wanted.length, 1)))
      return;
    if (Date.now() < deadline && !/paused|rollback_completed/.test(update)) continue;
    const reason = tasks.find(({ Status }) => Status.Err)?.Status.Err ?? Message ?? "no reason";
    failCall(
      "The service did not converge",
      `${name} has ${running} running tasks, and Swarm gives: ${reason}. Mend the service, or raise the timeout.`,
    );
  }
}

async function observe(docker: DockerClient, prior: Service, info: Info): Promise<Service> {
  const service = serviceWire.read(info.Spec as never) as Service;
  for (const network of service.task_spec[0].networks_advanced) {
    const { Id, Name } = (await inspectNetwork(docker, network.id!)) ?? {};
    const known = prior.task_spec[0]?.networks_advanced.find(({ id, name }) =>
      [network.id, Id, Name].includes(id || name),
    );
    Object.assign(network, known ? { id: known.id, name: known.name } : { name: Name });
  }
  // Unless it was asked for, Swarm picks the published port, and keeps it outside the specification.
  for (const port of service.endpoint_spec[0].ports) {
    port.published_port ??= info.Endpoint?.Ports?.find(
      ({ TargetPort, Protocol }) => TargetPort === port.target_port && Protocol === port.protocol,
    )?.PublishedPort;
  }
  return service;
}

export const service = defineResource({
  version: 2,
  schema: serviceSchema,
  plan(_docker: DockerClient, { prior, config: { mode } }) {
    const changesMode = prior && mode !== UNKNOWN && mode.length > 0 && mode[0].global !== !!prior.mode[0]?.global;
    return changesMode ? { replace: ["mode"] } : undefined;
  },
  async create(docker, planned, context, notes) {
    const { service, noted } = withPin(docker, planned, notes);
    const { authconfig, _body } = await request(docker, service);
    await creation.intend(docker, planned.name, context);
    const { id } = await docker.call(`create service ${planned.name}`, (api) =>
      api.createService(authconfig as AuthConfig, { _body } as ServiceSpec),
    );
    await context.identify(id);
    await converge(docker, id, planned);
    return { id, ...noted };
  },
  async read(docker, prior, _context, notes) {
    const found = await inspect(docker, prior.id!);
    return found && withoutPin(await observe(docker, prior, found), notes);
  },
  async update(docker, { prior: { id, name }, planned }, _context, notes) {
    const { service, noted } = withPin(docker, planned, notes);
    const options = await request(docker, service);
    await docker.call(`update service ${name}`, async (api) => {
      for (;;) {
        const { Version } = await api.getService(id!).inspect();
        try {
          return await api.getService(id!).update({ ...options, _query: { version: Version.Index } });
        } catch (cause) {
          // Swarm's own work on a service raises its version too.
          if (!/update out of sequence/.test((cause as Error).message)) throw cause;
        }
      }
    });
    await converge(docker, id!, planned);
    return noted;
  },
  async delete(docker, { id, name }) {
    await docker.find(`remove service ${name}`, (api) => api.getService(id!).remove());
    // A service's volumes and networks are free only once its containers have gone.
    const filters = { label: [`com.docker.swarm.service.id=${id}`] };
    const remaining = (): Promise<unknown[]> =>
      docker.call(`wait for service ${name}`, (api) => api.listContainers({ all: true, filters }));
    for (const deadline = Date.now() + 60_000; Date.now() < deadline && (await remaining()).length > 0;)
      await sleep(pollMilliseconds);
  },
  import: async (docker, id) => ({ id: ((await inspect(docker, id)) ?? nothingToImport("service", id)).ID }),
  settle: creation.settle,
  release: {
    // The tasks of a service that is not always restarted may end, as a job's do.
    serves: ({ task_spec: [task] }) => (task.restart_policy[0]?.condition || "any") === "any",
    async look(docker, { id, converge_config: [limits] }) {
      const patience = parseDuration(limits?.timeout ?? CONVERGE_TIME) / 1e9;
      return serviceCondition(await inspect(docker, id!), await tasksOf(docker, id!), patience);
    },
  },
});
