// Starts each project with Docker Compose, then from its conversion, and compares what the engine says of the two.
import { expect, test } from "vitest";
import { docker, resetEngine } from "@/e2e/lab/engine";
import { copyOf, inspect, PROJECTS } from "./projects";

/** The names that the conversion gives anonymous volumes. */
const NAMED = /keys_alone_anonymous|data_web_cache_\d/g;
const UPLOADED = { keys: ["keys-storage-1", "/run/secrets/renamed", "/inline"] };

/** Without what is empty, as the engine takes null, "" and [] alike. */
function pruned(value) {
  if (!value || typeof value !== "object") return value || undefined;
  if (Array.isArray(value)) return value.length ? value.map((item) => pruned(item) ?? item) : undefined;
  const entries = Object.entries(value)
    .map(([key, inner]) => [key, pruned(inner)])
    .filter(([key, inner]) => inner !== undefined && !key.startsWith("com.docker.compose."));
  return entries.length ? Object.fromEntries(entries) : undefined;
}

const byName = (objects, describe) =>
  Object.fromEntries(objects.map((object) => [object.Name, pruned(describe(object))]));
const sorted = (items) => items?.map((item) => JSON.stringify(item)).sort();

function engineState(project) {
  const containers = inspect("container", "--all");
  const [container, ...files] = UPLOADED[project] ?? [];
  const state = {
    containers: byName(containers, ({ Name, Id, Config, HostConfig, Mounts, NetworkSettings, State }) => ({
      state: [State.Status, State.ExitCode],
      // The provider names an image by its id, and attaches only to jobs.
      ...{ ...Config, Image: null, AttachStdin: null, AttachStdout: null, AttachStderr: null },
      Env: sorted(Config.Env),
      ExposedPorts: Object.keys(Config.ExposedPorts ?? {}),
      // Mounts has the outcome of these three, whichever was used.
      ...{ ...HostConfig, Volumes: null, Binds: null },
      Mounts: sorted(
        Mounts.map(({ Type, Source, Destination, RW, Propagation }) => [Type, Source, Destination, RW, Propagation]),
      ),
      MountOptions: sorted(HostConfig.Mounts?.flatMap(({ TmpfsOptions }) => TmpfsOptions ?? [])),
      NetworkMode: /^(none|host|container:)/.test(HostConfig.NetworkMode) && HostConfig.NetworkMode,
      RestartPolicy: { ...HostConfig.RestartPolicy, Name: HostConfig.RestartPolicy.Name || "no" },
      ...Object.fromEntries(["ExtraHosts", "Ulimits", "Dns"].map((key) => [key, sorted(HostConfig[key])])),
      ...Object.fromEntries(
        ["CapAdd", "CapDrop"].map((key) => [key, HostConfig[key]?.map((name) => name.replace("CAP_", ""))]),
      ),
      PortBindings: sorted(
        Object.entries(HostConfig.PortBindings ?? {}).flatMap(([port, all]) =>
          all.map(({ HostIp, HostPort }) => [port, HostIp || "0.0.0.0", HostPort]),
        ),
      ),
      networks: Object.entries(NetworkSettings.Networks).map(([network, { Aliases, IPAMConfig }]) => ({
        network,
        IPAMConfig,
        aliases: [...new Set(Aliases)].filter((alias) => alias !== Name.slice(1) && !Id.startsWith(alias)).sort(),
      })),
    })),
    networks: byName(
      inspect("network", "--filter", "type=custom"),
      ({ Driver, Internal, Attachable, Options, Labels, IPAM }) => ({
        ...{ Driver, Internal, Attachable, Options, Labels },
        // The engine chooses the other pools in the order of creation.
        pools: IPAM.Config.filter(({ Subnet }) => Subnet.startsWith("172.29.7.")),
      }),
    ),
    volumes: byName(
      inspect("volume").filter(({ Name }) => Name.length < 64 && !Name.match(NAMED)),
      ({ Driver, Options, Labels }) => ({ Driver, Options, Labels }),
    ),
    files: files.map((file) => docker("exec", container, "sh", "-c", `ls -l ${file} | cut -c1-10; cat ${file}`)),
  };
  const named = containers.reduce(
    (text, { Id, Name }) => text.replaceAll(Id, Name).replaceAll(Id.slice(0, 12), Name),
    JSON.stringify(state),
  );
  return JSON.parse(named.replace(/[0-9a-f]{64}/g, "anonymous").replace(NAMED, "anonymous"));
}

test.each(PROJECTS)("%s comes out as it does with Docker Compose", (project) => {
  const { compose, plandock } = copyOf(project);

  resetEngine();
  compose("up", "--detach");
  const expected = engineState(project);
  expect(Object.keys(expected.containers).length).toBeGreaterThan(2);

  resetEngine();
  plandock("convert", "-out=terraform");
  plandock("-chdir=terraform", "apply", "-auto-approve");
  expect(engineState(project)).toEqual(expected);
  plandock("-chdir=terraform", "plan", "-detailed-exitcode");
});
