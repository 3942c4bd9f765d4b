import { expect, test } from "vitest";
import { UNKNOWN } from "@/lib/providers/sdk/plain";
import { amendPlan } from "./plan";
import { IMPORTED } from "./spelling";
import { bindings, containerOf, ID, inspected, port } from "./testing";

const images = {
  nginx: { Id: "sha256:aaaa" },
  "nginx:next": { Id: "sha256:bbbb" },
  "sha256:aaaa": {
    Id: "sha256:aaaa",
    Config: { Cmd: ["nginx"], WorkingDir: "/srv", Env: ["PATH=/bin"], Labels: { a: "1" }, Volumes: { "/var/lib": {} } },
    Os: "linux",
    Architecture: "amd64",
  },
};

/** Without `info`, any question to Docker fails the test. */
function amend(before, after, { info, config = after, isAdopted = false, notes = {} } = {}) {
  const api = {
    getContainer: () => ({ inspect: async () => inspected(info) }),
    getImage: (name) => ({ inspect: async () => images[name] }),
  };
  const find = (doing, request) => (info ? request(api) : expect.unreachable(`Docker was asked to ${doing}`));
  const change = {
    prior: containerOf({ id: ID, ...before }),
    planned: containerOf(after),
    config: containerOf(config),
  };
  return amendPlan({ find, engine: async () => ({}), refreshed: new Set([ID]) }, { ...change, isAdopted, notes });
}

test.each([
  [{ memory: 64 }, { memory: 96 }, []],
  [{}, { memory: 64 }, []],
  [{ memory: 64 }, {}, ["memory"]],
  [{ memory_reservation: 32 }, {}, ["memory_reservation"]],
  [{ cpu_shares: 256, cpu_set: "0" }, {}, ["cpu_shares", "cpu_set"]],
])("from %j to %j, docker update cannot change %j", async (before, after, expected) =>
  expect((await amend(before, after)).replace).toEqual(expected),
);

test.each([
  [{ memory: 64, memory_swap: 128 }, { memory: 64 }, "memory_swap", 128],
  [{ memory: 64, memory_swap: 100 }, { memory: 64 }, "memory_swap", undefined],
  [{ memory: 64, memory_swap: 128 }, { memory: 96 }, "memory_swap", undefined],
])("from %j to %j, %s is amended to %s", async (before, after, name, expected) =>
  expect((await amend(before, after)).planned[name]).toBe(expected),
);

test.each([
  ["nginx", "docker.io/library/nginx:latest", undefined, true],
  ["nginx", "nginx:next", undefined, false],
  ["sha256:aaaa", "nginx", {}, true],
  ["nginx", "sha256:aaaa", {}, true],
  ["sha256:aaaa", "nginx:next", {}, false],
  ["sha256:aaaa", "never-pulled", {}, false],
])("the images %s and %s, given %j, are the same: %s", async (before, after, info, isSame) =>
  expect((await amend({ image: before }, { image: after }, { info })).planned.image).toBe(isSame ? before : undefined),
);

test.each([
  ["reordered", ["80:80", "443:443"], ["80:80", "443:443"], ["443:443", "80:80"], true],
  ["moved", ["80:80"], ["80:80"], ["81:80"], false],
  ["still left to Docker", ["32768:80"], ["80"], ["80"], true],
  ["fixed at what Docker picked", ["32768:80"], ["80"], ["32768:80"], true],
  ["fixed at another", ["32768:80"], ["80"], ["8080:80"], false],
])("ports that are %s", async (_, before, requested, after, isKept) => {
  const info = { HostConfig: { PortBindings: bindings(...requested) } };
  const { planned } = await amend({ ports: before.map(port) }, { ports: after.map(port) }, { info });
  expect(planned.ports).toEqual((isKept ? before : after).map(port));
});

test("a fixed port that is now left to Docker is unknown", async () => {
  const ports = [port("8080:80")];
  const [info, config] = [{ HostConfig: { PortBindings: bindings("8080:80") } }, { ports: [port("80")] }];
  expect((await amend({ ports }, { ports }, { info, config })).planned.ports[0].external).toBe(UNKNOWN);
});

test.each([
  [{ name: "f00d" }, true],
  [{ name: "back", aliases: ["web"] }, true],
  [{ name: "back", aliases: ["db"] }, false],
  [{ name: "back", ipv4_address: "10.0.0.5" }, false],
  [{ name: "front" }, false],
])("the network %j is the same as back: %s", async (network, isSame) => {
  const info = { NetworkSettings: { Networks: { back: { NetworkID: "f00d" } } } };
  const { planned } = await amend(
    { networks_advanced: [{ name: "back" }] },
    { networks_advanced: [network] },
    { info },
  );
  expect(planned.networks_advanced?.[0].name).toBe(isSame ? "back" : undefined);
});

test.each([
  ["command", ["nginx"], { Cmd: ["nginx"] }, false],
  ["command", ["sleep"], { Cmd: ["sleep"] }, true],
  ["working_dir", "/srv/", { WorkingDir: "/srv/" }, false],
  ["env", ["PATH=/bin"], { Env: ["PATH=/bin"] }, false],
  ["env", ["A=1"], { Env: ["PATH=/bin", "A=1"] }, true],
])(
  "an adopted container's %s of %j, with %j, was removed from its block: %s",
  async (name, value, Config, wasRemoved) => {
    const { planned } = await amend(
      { [name]: value },
      { [name]: value },
      { info: { Config }, config: {}, isAdopted: true },
    );
    expect(planned[name]).toBe(wasRemoved ? UNKNOWN : undefined);
  },
);

const on = (...names) => ({
  NetworkSettings: { Networks: Object.fromEntries(names.map((name) => [name, { MacAddress: "02:00:00:00:00:0a" }])) },
});
const blocks = (...names) => ({ networks_advanced: names.map((name) => ({ name })) });
const data = { volumes: [{ volume_name: "data", container_path: "/data" }] };
const mounted = (settings) => ({ mounts: [{ type: "volume", source: "data", target: "/data", ...settings }] });
const inMemory = (size_bytes) => ({
  mounts: [{ type: "tmpfs", target: "/run", tmpfs_options: [{ size_bytes, mode: 0o700 }] }],
});

// prettier-ignore
test.each([
  [{ network_mode: "back" }, blocks("back"), on("back"), true],
  [blocks("back"), { network_mode: "back" }, on("back"), true],
  [{ network_mode: "back", ...blocks("front") }, blocks("back", "front"), on("back", "front"), true],
  [{ network_mode: "back", ...blocks("front") }, blocks("front"), on("back", "front"), false],
  [{}, blocks("bridge"), on("bridge"), true],
  [{ network_mode: "back" }, {}, on("back"), false],
  [{ network_mode: "host" }, { network_mode: "none" }, on("host"), false],
  [{ network_mode: "back" }, { networks_advanced: [{ name: "back", mac_address: "02:00:00:00:00:0A" }] }, on("back"), true],
  [{ network_mode: "back" }, { networks_advanced: [{ name: "back", mac_address: "02:00:00:00:00:0b" }] }, on("back"), false],
  [mounted(), data, {}, true],
  [mounted({ target: "/data/", volume_options: [{ driver_name: "local" }] }), data, {}, true],
  [mounted({ read_only: true }), data, {}, false],
  [mounted({ volume_options: [{ no_copy: true }] }), data, {}, false],
  [mounted({ source: "other" }), data, {}, false],
  [mounted({ source: undefined }), { volumes: [{ container_path: "/data" }] }, {}, true],
  [mounted({ type: "bind", source: "/srv", bind_options: [{ propagation: "rprivate" }] }), { volumes: [{ host_path: "/srv/", container_path: "/data" }] }, {}, true],
  [{ tmpfs: { "/run": "rw,mode=700,size=1m" } }, inMemory(2 ** 20), {}, true],
  [{ tmpfs: { "/run": "mode=700,size=1m" } }, inMemory(2 ** 21), {}, false],
  [{ tmpfs: { "/run": "exec,mode=700,size=1m" } }, inMemory(2 ** 20), {}, false],
  [{}, { volumes: [{ container_path: "/var/lib" }] }, {}, true],
  [{}, { volumes: [{ container_path: "/cache" }] }, {}, false],
  [{ gpus: "device=0,1" }, { device_requests: [{ driver: "", device_ids: ["1", "0"], capabilities: ["gpu"] }] }, {}, true],
  [{ gpus: "device=0" }, { gpus: "device=1" }, {}, false],
  [{ cpus: "0.5" }, { cpu_quota: 50_000 }, {}, true],
  [{ cpus: "0.5" }, { cpu_quota: 50_000, cpu_period: 50_000 }, {}, false],
  [{ env: ["A=1"] }, { env: ["A=1", "PATH=/bin"] }, {}, true],
  [{ env: ["A=1"] }, { env: ["A=1", "PATH=/opt"] }, {}, false],
  [{}, { labels: [{ label: "a", value: "1" }] }, {}, true],
  [{}, { labels: [{ label: "a", value: "2" }] }, {}, false],
  [{ platform: "linux" }, { platform: "linux/amd64" }, {}, true],
  [{ platform: "linux" }, { platform: "linux/arm64" }, {}, false],
])("an imported container with %j already has %j, given %j: %s", async (before, after, info, isSame) => {
  const { planned } = await amend(before, after, { info, notes: IMPORTED });
  const prior = containerOf(before);
  for (const name of Object.keys({ ...before, ...after })) {
    if (isSame) expect(planned).toHaveProperty(name, prior[name]);
    else expect(planned).not.toHaveProperty(name);
  }
});
