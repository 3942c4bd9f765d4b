// Holds the plan's checks against the engine: it refuses each of the values that they refuse, and takes those that they take.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { docker, resetEngine } from "@/e2e/lab/engine";
import { filesOf } from "@/lib/config/testing";
import { blockType } from "@/lib/engine/schema/schema";
import { checkChange } from "@/lib/providers/docker/checks/check";
import { DockerClient } from "@/lib/providers/docker/connection/client";
import { dockerProvider } from "@/lib/providers/docker/provider";
import { fromJson } from "@/lib/values/json";
import { nullOf } from "@/lib/values/value";

const context = {
  files: filesOf({ "app/Dockerfile": "FROM 127.0.0.1:5000/library/alpine:3.22" }),
  signal: new AbortController().signal,
  ...{ progress() {}, warn() {}, releaseSlot() {}, async intend() {}, async identify() {} },
  makeWay: async () => false,
};

const service = (container = {}, task = {}) => ({
  task_spec: [{ container_spec: [{ image: "alpine:3.22", ...container }], ...task }],
  mode: [{ replicated: [{ replicas: 0 }] }],
});
const usual = {
  docker_container: { image: "alpine:3.22", command: ["sleep", "60"], destroy_grace_seconds: 0, must_run: false },
  docker_tag: { source_image: "alpine:3.22", name: undefined },
  docker_config: { data_raw: "a" },
  docker_secret: { data: "YQ==" },
  docker_service: service(),
};

const endpoint = { host: process.env.DOCKER_HOST! };
const provider = dockerProvider(() => endpoint);
let made = 0;

/** `check` is what a plan does with a new object, and `apply` what the engine makes of it unchecked. */
async function attempt(type, settings) {
  await provider.configure(nullOf(), context);
  const json = JSON.parse(JSON.stringify({ name: `one-${++made}`, ...usual[type], ...settings }));
  const config = fromJson(json, blockType(provider.schema.resources[type]));
  const planned = await provider.planChange(type, { config, proposed: config }, context);
  // As the replacement of an object with the usual settings.
  const old = JSON.parse(
    JSON.stringify({ name: "old", target_image: type === "docker_tag" ? "old" : undefined, ...usual[type] }),
  );
  const replaces = { value: fromJson(old, config.type) };
  return {
    check: () => checkChange(new DockerClient(endpoint), { type, planned, config, replaces }, () => new Set(), context),
    apply: () => provider.applyChange({ type, planned, config }, context),
  };
}

function holds(type, refused, taken) {
  test.concurrent.each(refused.map((settings) => [JSON.stringify(settings).slice(0, 150), settings]))(
    `${type} %s is refused`,
    async (_, settings: object) => {
      const { check, apply } = await attempt(type, settings);
      const problems = await check().then(
        () => [],
        (error) => error.problems,
      );
      expect(problems).toHaveLength(1);
      expect(Object.keys(settings)).toContain(problems[0].path[0]);
      await expect(apply()).rejects.toThrow();
    },
  );
  test.each(taken.map((settings) => [JSON.stringify(settings).slice(0, 150), settings]))(
    `${type} %s is taken`,
    async (_, settings) => {
      const { check, apply } = await attempt(type, settings);
      await check();
      await expect(apply()).resolves.toBeDefined();
    },
  );
}

beforeAll(() => {
  resetEngine();
  docker("run", "--detach", "--name", "other", "alpine:3.22", "sleep", "600");
  docker("network", "create", "--subnet", "10.77.0.0/24", "own");
});
afterAll(resetEngine);

const sidecar = { network_mode: "container:other" };
const joining = (block) => ({ networks_advanced: [{ name: "own", ...block }] });
const mount = (block) => ({ mounts: [{ type: "volume", source: "data", target: "/data", ...block }] });
const volume = (block) => ({ volumes: [{ volume_name: "data", container_path: "/data", ...block }] });

holds(
  "docker_container",
  [
    ...["shop web", "/web", "a", "-web", "web/1", "wéb"].map((name) => ({ name })),
    ...["Alpine", "alpine:", "alpine:3 22", "https://docker.io/alpine", "alpine@sha256:12"].map((image) => ({ image })),
    { working_dir: "app" },
    { env: ["=a"] },
    { stop_signal: "SIGNOPE" },
    { healthcheck: [{ test: ["CMD", "true"], interval: "10us" }] },
    { rm: true, restart: "always" },
    { max_retry_count: 3, restart: "always" },
    { max_retry_count: 3 },
    { memory: 5 },
    { memory: 64, memory_reservation: 128 },
    { memory_swap: 64 },
    { cpus: "0.5", cpu_quota: 5000 },
    { cpus: "4096" },
    { cpus: "0.001" },
    { cpu_period: 10 },
    { cpu_quota: 10 },
    { ulimit: [{ name: "files", soft: 1, hard: 1 }] },
    { ulimit: [{ name: "nofile", soft: 2048, hard: 1024 }] },
    { capabilities: [{ add: ["NET_ADMN"] }] },
    { ipc_mode: "shared" },
    { cgroupns_mode: "own" },
    { security_opts: ["no-new-privs"] },
    { security_opts: ["seccomp=profile.json"] },
    { sysctls: { "vm.max_map_count": "262144" } },
    { sysctls: { "net.core.somaxconn": "1024" }, network_mode: "host" },
    { runtime: "nope" },
    { log_driver: "json" },
    { log_driver: "json-file", log_opts: { max_size: "1m" } },
    { log_opts: { "max-size": "big" } },
    { log_opts: { mode: "fast" } },
    { ports: [{ internal: 70000 }] },
    { ports: [{ internal: 80, external: 70000 }] },
    { ports: [{ internal: 80, protocol: "http" }] },
    { host: [{ host: "db", ip: "db.example.com" }] },
    { hostname: "h".repeat(65) },
    { network_mode: "container:" },
    ...[
      { hostname: "web" },
      { dns: ["10.0.0.1"] },
      { host: [{ host: "db", ip: "10.0.0.1" }] },
      { ports: [{ internal: 80 }] },
      { publish_all_ports: true },
    ].map((setting) => ({ ...sidecar, ...setting })),
    { network_mode: "host", ...joining({}) },
    { network_mode: "none", ...joining({}) },
    joining({ name: "host" }),
    joining({ name: "bridge", aliases: ["web"] }),
    mount({ target: "data" }),
    mount({ target: "/" }),
    mount({ type: "bind", source: "./data" }),
    mount({ type: "tmpfs" }),
    mount({ source: "./data" }),
    mount({ source: undefined, read_only: true }),
    mount({ bind_options: [{ propagation: "shared" }] }),
    { ...mount({}), ...volume({ container_path: "/data/" }) },
    volume({ container_path: undefined }),
    volume({ container_path: "data" }),
    volume({ container_path: "/data:ro" }),
    volume({ volume_name: "./data" }),
    { ...volume({}), tmpfs: { "/data": "" } },
    { tmpfs: { run: "" } },
    { upload: [{ file: "/a" }] },
    { upload: [{ file: "/a", source: "missing" }] },
  ],
  [
    {
      ...{ name: "A_b.c-", hostname: "h".repeat(64), working_dir: "/app/", env: ["A", "B="], stop_signal: "rtmin+3" },
      ...{
        restart: "on-failure",
        max_retry_count: 3,
        memory: 6 * 8,
        memory_reservation: 6,
        memory_swap: -1,
        cpus: "0.5",
      },
      ...{ capabilities: [{ add: ["cap_net_admin"], drop: ["all"] }], ipc_mode: "shareable", runtime: "runc" },
      security_opts: ["no-new-privileges:true", "seccomp=unconfined"],
      sysctls: { "net.core.somaxconn": "1024", "kernel.shmmax": "1000000" },
      ulimit: [{ name: "core", soft: 0, hard: 0 }],
      log_driver: "json-file",
      log_opts: { "max-size": "1.5MB", "max-file": "3", mode: "non-blocking" },
      host: [{ host: "gateway", ip: "host-gateway" }],
      ports: [{ internal: 53, protocol: "UDP", ip: "127.0.0.1" }],
      ...joining({ aliases: ["web"], ipv4_address: "10.77.0.9" }),
      ...mount({ source: undefined }),
      volumes: [{ volume_name: "/tmp", container_path: "/host" }, { container_path: "/cache" }],
    },
    { ...sidecar, image: "docker.io/library/alpine:3.22", pid_mode: "container:other", log_driver: "none" },
  ],
);

test.each([
  ["docker_container", { pid_mode: "private" }],
  ["docker_container", { dns: ["dns.example.com"] }],
  ["docker_network", { ipam_config: [{ subnet: "10.83.0.1/24" }] }],
  ["docker_network", { ipam_config: [{ subnet: "10.84.0.0/24", ip_range: "10.85.0.0/25" }] }],
])("%s %j is refused only where the engine refuses it", async (type, settings) => {
  const { check, apply } = await attempt(type, settings);
  const [checked] = await Promise.allSettled([check()]);
  const [applied] = await Promise.allSettled([apply()]);
  expect(checked.status).toBe(applied.status);
});

const pool = (block) => ({ ipam_config: [{ subnet: "10.78.0.0/24", ...block }] });

holds(
  "docker_network",
  [
    ...["host", "bridge", "none", "a b"].map((name) => ({ name })),
    { driver: "host" },
    { driver: "overlay" },
    { ingress: true },
    { options: { "com.docker.network.bridge.name": "a-very-long-bridge" } },
    { options: { "com.docker.network.driver.mtu": "big" } },
    pool({ subnet: "10.78.0.0" }),
    pool({ subnet: "10.78.0.0/33" }),
    pool({ gateway: "10.79.0.1" }),
    pool({ ip_range: "10.78.0.1-10.78.0.9" }),
    pool({ aux_address: { router: "10.79.0.2" } }),
    { ipam_config: [{ subnet: "10.78.0.0/24" }, { subnet: "10.79.0.0/24" }] },
  ],
  [{ name: "a", ...pool({ gateway: "10.78.0.254", ip_range: "10.78.0.128/25", aux_address: { a: "10.78.0.2" } }) }],
);

test("a network can be named as the ids of two others start", async () => {
  const starts = [];
  while (new Set(starts).size === starts.length) starts.push(docker("network", "create", `other-${starts.length}`)[0]);
  // The network named a exists by now, and a name counts before an id.
  docker("network", "rm", "a");
  const { check, apply } = await attempt("docker_network", { name: starts.at(-1) });
  await check();
  await expect(apply()).resolves.toBeDefined();
});

holds(
  "docker_volume",
  [{ name: "a" }, { name: "my data" }, { driver_opts: { path: "/srv" } }, { driver_opts: { device: "/srv" } }],
  [{ name: undefined }, { driver: "local", driver_opts: { type: "tmpfs", device: "tmpfs", o: "size=1m" } }],
);

const build = (block) => ({ build: [{ context: "app", ...block }] });

holds(
  "docker_image",
  [
    { name: "My/App" },
    { name: "alpine:3.22", platform: "linux/amd64,linux/arm64" },
    { name: `app@sha256:${"a".repeat(64)}`, ...build({}) },
    build({ tag: ["App"] }),
    build({ context: "missing" }),
    build({ dockerfile: "Missing" }),
    build({ secrets: [{ id: "token", src: "missing" }] }),
  ],
  [{ name: "127.0.0.1:5000/a__b/c--d.e:V1_.-", ...build({ tag: ["Example.com/app"] }) }],
);
holds("docker_tag", [{ target_image: "app:1+2" }], [{ target_image: "app" }]);
holds("docker_registry_image", [{ name: "127.0.0.1:5000/App" }], []);

test("a config needs a Swarm manager, unless an earlier step may make one", async () => {
  const value = fromJson({ name: "one", data_raw: "a" }, blockType(provider.schema.resources.docker_config));
  const check = (...awaited) =>
    checkChange(
      new DockerClient(endpoint),
      { type: "docker_config", planned: { value } },
      () => new Set(awaited),
      context,
    );
  await expect(check("random_id")).rejects.toThrow("needs a Swarm manager");
  await expect(check("null_resource", "provisioner")).resolves.toBeUndefined();
});

describe("on a swarm", () => {
  beforeAll(() => void docker("swarm", "init", "--advertise-addr", "127.0.0.1"));
  const ports = (mode, ...blocks) => ({
    endpoint_spec: [{ mode, ports: blocks.map((block) => ({ target_port: 80, ...block })) }],
  });
  const tmpfs = { type: "tmpfs", target: "/a" };

  holds("docker_network", [{ name: "a.b", driver: "overlay" }], []);
  holds("docker_config", [{ name: "site-" }, { data_raw: "", data: "" }], [{ name: "a.b_c" }]);
  holds("docker_secret", [{ name: "s".repeat(65) }, { data: "AAAA".repeat(171_000) }], [{ name: "s".repeat(64) }]);
  holds(
    "docker_service",
    [
      { name: "shop.web" },
      service({ image: "Shop" }),
      service({ healthcheck: [{ test: ["CMD", "true"], timeout: "1us" }] }),
      service({ mounts: [tmpfs, { ...tmpfs, read_only: true }] }),
      service({}, { resources: [{ limits: [{ memory_bytes: 512 }] }] }),
      service({}, { resources: [{ reservation: [{ nano_cpus: 2 }] }] }),
      service({}, { placement: [{ constraints: ["node.role=manager"] }] }),
      ports("dnsrr", {}),
      ports("vip", { published_port: 8080 }, { published_port: 8080, target_port: 81 }),
    ],
    [
      {
        name: "shop_web-1",
        ...service({ mounts: [tmpfs] }, { placement: [{ constraints: ["node.labels.a-b != c d"] }] }),
        ...ports("dnsrr", { publish_mode: "host" }),
      },
    ],
  );
});
