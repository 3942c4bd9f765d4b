import type Dockerode from "dockerode";
import { type CallContext, ProviderError } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { type RegistryLogin, tokenUser } from "@/lib/providers/docker/connection/config-file";
import { engineLogin, loginFor, type OwnLogin, registryConfig } from "@/lib/providers/docker/registry/logins";
import { timeoutSeconds } from "@/lib/providers/docker/shared";
import { each, shape } from "@/lib/providers/docker/wire";
import { failCall } from "@/lib/providers/sdk/validation";
import { buildContext } from "./build-context";
import type { Build } from "./build-schema";
import { secretValue } from "./build-sources";
import { openSession, readTrace } from "./buildkit";
import type { WantedBuild } from "./builds";
import { follow, type Message } from "./messages";
import { dockerHub, parseReference, registryOf, serverAddress } from "./reference";

const logLength = 4000;

const json = { write: JSON.stringify, read: JSON.parse };
const queryWire = shape({
  build_args: "buildargs",
  build_id: "buildid",
  cache_from: ["cachefrom", json],
  cgroup_parent: "cgroupparent",
  cpu_period: "cpuperiod",
  cpu_quota: "cpuquota",
  cpu_set_cpus: "cpusetcpus",
  cpu_set_mems: "cpusetmems",
  cpu_shares: "cpushares",
  dockerfile: "dockerfile",
  extra_hosts: "extrahosts",
  force_remove: "forcerm",
  isolation: "isolation",
  memory: "memory",
  memory_swap: "memswap",
  network_mode: "networkmode",
  no_cache: "nocache",
  platform: "platform",
  pull_parent: "pull",
  remote_context: "remote",
  remove: "rm",
  security_opt: "securityopt",
  shm_size: "shmsize",
  squash: "squash",
  target: "target",
});
const ulimitsWire = each(shape({ name: "Name", soft: "Soft", hard: "Hard" }));

/** BuildKit would ignore these. */
const classicOnly = [
  "cpu_period",
  "cpu_quota",
  "cpu_set_cpus",
  "cpu_set_mems",
  "cpu_shares",
  "memory",
  "memory_swap",
  "squash",
  "isolation",
] as const;

function usesBuildKit(build: Build, isPodman: boolean): boolean {
  if (isPodman && build.secrets.length > 0)
    failCall("Build secrets need BuildKit", "Podman has none. Remove the secrets, or build on Docker.", ["build"]);
  const isClassic = build.use_legacy_builder || build.version === "1" || classicOnly.some((name) => build[name]);
  if (isClassic && build.secrets.length > 0) {
    failCall(
      "Build secrets need BuildKit",
      `Remove use_legacy_builder, version = "1" and any of ${classicOnly.join(", ")}.`,
      ["build"],
    );
  }
  return !isClassic && !isPodman;
}

function ownLogin({ auth_config }: Build, registry: string): OwnLogin | undefined {
  const own = auth_config.find(({ host_name }) => registryOf(host_name) === registry);
  if (!own) return undefined;
  const [username, password] = own.identity_token
    ? [tokenUser, own.identity_token]
    : own.auth
      ? Buffer.from(own.auth, "base64").toString().split(/:(.*)/s)
      : [own.user_name, own.password];
  return { address: own.host_name, username, password };
}

/**
 * Builds an image on the engine and gives its id. It gets no name here. The build's steps are progress; what they print
 * is a log, shown only if the build fails.
 */
export async function buildImage(
  docker: DockerClient,
  { name, build, ...options }: WantedBuild,
  context: CallContext,
): Promise<string> {
  const local = build.remote_context ? undefined : await buildContext(build, context.files);
  const secrets = new Map(build.secrets.map((secret) => [secret.id, secretValue(docker, secret, context.files)]));
  // The classic builder needs every login in advance.
  const bases = [...(local?.instructions ?? "").matchAll(/^\s*FROM\s+(?:--\S+\s+)*(\S+)/gim)].map(
    ([, base]) => parseReference(base).registry,
  );
  const declared = [
    ...build.auth_config.map(({ host_name }) => host_name),
    ...(docker.endpoint.registries ?? []).map(({ address }) => address),
  ];
  const login = (host: string): RegistryLogin | undefined =>
    loginFor(docker.endpoint, registryOf(host), ownLogin(build, registryOf(host)));
  const registries = [...new Set([dockerHub, ...bases, ...declared.map(registryOf)])];
  const logins = Object.fromEntries(
    registries.map((registry) => [serverAddress(registry), engineLogin(login(registry))]),
  );

  const query = {
    ...(queryWire.write({
      ...build,
      platform: build.platform || options.platform,
      dockerfile: local?.dockerfile ?? build.dockerfile,
    } as never) as object),
    labels: { ...build.labels, ...build.label },
    ulimits: JSON.stringify(ulimitsWire.write(build.ulimit as never)),
  };
  let log = "";
  let imageId: string | undefined;
  const announced = new Set<string>();
  function onMessage({ id, aux, stream = "" }: Message): void {
    // The classic builder tells the id of each stage, and the last is the image.
    imageId = (aux as { ID?: string } | undefined)?.ID ?? imageId;
    const { steps, output } =
      id === "moby.buildkit.trace"
        ? readTrace(String(aux ?? ""))
        : { steps: stream.match(/^Step \d+\/\d+ : .*/) ?? [], output: stream };
    log = (log + output).slice(-logLength);
    for (const step of steps.filter((text) => !build.suppress_output && !text.startsWith("[internal]"))) {
      if (!announced.has(step)) context.progress("Build step", step);
      announced.add(step);
    }
  }
  async function run(api: Dockerode): Promise<string | undefined> {
    const session = usesBuildKit(build, (await docker.engine()).isPodman)
      ? await openSession(api, { login, secrets })
      : undefined;
    const call = {
      path: "/build?",
      method: "POST",
      file: local?.archive ?? Buffer.alloc(0),
      options: { ...query, ...(session && { version: "2", session: session.id }) },
      registryconfig: { base64: registryConfig(logins) },
      isStream: true,
      statusCodes: { 200: true },
    };
    const started = new Promise<NodeJS.ReadableStream>((resolve, reject) =>
      api.modem.dial(call as never, (cause, stream) =>
        cause ? reject(cause) : resolve(stream as NodeJS.ReadableStream),
      ),
    );
    return follow(started, onMessage).finally(session?.close);
  }

  context.progress(`Building ${name}`);
  const error = await docker.call(`build image ${name}`, run, timeoutSeconds(options.timeout));
  if (!error && imageId) return imageId;
  throw new ProviderError([
    {
      severity: "error",
      summary: `Unable to build image ${name}`,
      detail: error ? `Docker answered: ${error}` : "The build ended without an image.",
      path: ["build"],
      log: log.trimEnd(),
    },
  ]);
}
