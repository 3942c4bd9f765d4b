// The expected JSON is that of ContainerCreate and NetworkConnect in Docker's Engine API.
import { expect, test } from "vitest";
import { createRequest, endpointWire, limits, requireEngineSupport } from "./request";
import { containerOf, port } from "./testing";

const sent = (settings) => JSON.parse(JSON.stringify(createRequest(containerOf(settings))));
const at = (json, path) => path.split(".").reduce((inner, step) => inner?.[step], json);

// prettier-ignore
test.each([
  [{ command: ["sleep", "1"] }, "Cmd", ["sleep", "1"]],
  [{ command: [] }, "Cmd", undefined],
  [{ entrypoint: [] }, "Entrypoint", undefined],
  [{ entrypoint: [""] }, "Entrypoint", [""]],
  [{ env: ["A=b=c"] }, "Env", ["A=b=c"]],
  [{ labels: [{ label: "a.b", value: "" }] }, "Labels", { "a.b": "" }],
  [{ user: "" }, "User", undefined],
  [{ stop_timeout: 0 }, "StopTimeout", undefined],
  [{ stop_timeout: 7 }, "StopTimeout", 7],
  [{ stdin_open: true }, "OpenStdin", true],
  [{}, "Healthcheck", undefined],
  [{ healthcheck: [{ test: ["CMD", "true"], interval: "1m30s", timeout: "500ms", retries: 3 }] }, "Healthcheck",
    { Test: ["CMD", "true"], Interval: 90e9, Timeout: 5e8, StartPeriod: 0, StartInterval: 0, Retries: 3 }],
  [{ ports: [port("8080:80"), port("53/UDP")] }, "ExposedPorts", { "80/tcp": {}, "53/udp": {} }],
  [{ volumes: [{ container_path: "/cache" }] }, "Volumes", { "/cache": {} }],
])("%j is sent with %s as %j", (settings, path, expected) => expect(at(sent(settings), path)).toEqual(expected));

// prettier-ignore
test.each([
  [{ restart: "on-failure", max_retry_count: 3 }, "RestartPolicy", { Name: "on-failure", MaximumRetryCount: 3 }],
  [{ memory: 64 }, "Memory", 67108864],
  [{ shm_size: 16 }, "ShmSize", 16777216],
  [{ cpus: "1.5" }, "NanoCpus", 1500000000],
  [{ cpus: "4.35" }, "NanoCpus", 4350000000],
  [{ rm: true }, "AutoRemove", true],
  [{ read_only: true }, "ReadonlyRootfs", true],
  [{ log_driver: "local", log_opts: { "max-size": "1m" } }, "LogConfig", { Type: "local", Config: { "max-size": "1m" } }],
  [{ host: [{ host: "db", ip: "2001:db8::1" }] }, "ExtraHosts", ["db:2001:db8::1"]],
  [{ ulimit: [{ name: "core", soft: 0, hard: 0 }] }, "Ulimits", [{ Name: "core", Soft: 0, Hard: 0 }]],
  [{ capabilities: [{ add: ["CHOWN"], drop: ["ALL"] }] }, "CapAdd", ["CHOWN"]],
  [{ capabilities: [{ add: ["CHOWN"], drop: ["ALL"] }] }, "CapDrop", ["ALL"]],
  [{ devices: [{ host_path: "/dev/null" }] }, "Devices", [{ PathOnHost: "/dev/null", PathInContainer: "/dev/null", CgroupPermissions: "rwm" }]],
  [{ gpus: "all" }, "DeviceRequests", [{ Count: -1, Capabilities: [["gpu"]] }]],
  [{ device_write_iops: [{ path: "/dev/sda", rate: 9 }] }, "BlkioDeviceWriteIOps", [{ Path: "/dev/sda", Rate: 9 }]],
  [{ ports: [port("8080:80"), port("127.0.0.1::80")] }, "PortBindings",
    { "80/tcp": [{ HostIp: "0.0.0.0", HostPort: "8080" }, { HostIp: "127.0.0.1", HostPort: "" }] }],
  [{ volumes: [{ volume_name: "data", container_path: "/data" }] }, "Binds", ["data:/data:rw"]],
  [{ volumes: [{ host_path: "/srv", container_path: "/data", read_only: true, selinux_relabel: "Z" }] }, "Binds", ["/srv:/data:ro,Z"]],
  [{ volumes: [{ from_container: "db" }] }, "VolumesFrom", ["db"]],
  [{ volumes: [{ from_container: "db", read_only: true }] }, "VolumesFrom", ["db:ro"]],
  [{ mounts: [{ type: "tmpfs", target: "/run", tmpfs_options: [{ size_bytes: 1024, mode: 0o700 }] }] }, "Mounts",
    [{ Type: "tmpfs", Target: "/run", TmpfsOptions: { SizeBytes: 1024, Mode: 448 } }]],
  [{ mounts: [{ type: "volume", source: "data", target: "/data", volume_options: [{ no_copy: true, driver_name: "local" }] }] }, "Mounts",
    [{ Type: "volume", Source: "data", Target: "/data", VolumeOptions: { NoCopy: true, Labels: {}, DriverConfig: { Name: "local" } } }]],
])("%j is sent with HostConfig.%s as %j", (settings, path, expected) =>
  expect(at(sent(settings).HostConfig, path)).toEqual(expected));

test.each([[{ volume_name: "data" }], [{ from_container: "db", container_path: "/data" }]])(
  "the volumes block %j is refused",
  (block) => expect(() => sent({ volumes: [block] })).toThrow("either container_path or from_container"),
);

test.each([
  [{}, 0],
  [{ memory: 64 }, 134217728],
  [{ memory: 64, memory_swap: 100 }, 104857600],
  [{ memory: 64, memory_swap: -1 }, -1],
])("%j limits memory and swap together to %i", (settings, expected) =>
  expect(limits(containerOf(settings)).MemorySwap).toBe(expected),
);

test("a network's settings are sent as an endpoint", () => {
  const network = { name: "back", aliases: ["db"], ipv4_address: "10.0.0.5", driver_opts: ["mtu=1400"] };
  expect(endpointWire.write(network)).toEqual({
    Aliases: ["db"],
    IPAMConfig: { IPv4Address: "10.0.0.5" },
    DriverOpts: { mtu: "1400" },
  });
});

test.each([
  ["start_interval", 44, { healthcheck: [{ test: ["CMD", "true"], start_interval: "1s" }] }],
  ["mac_address", 44, { networks_advanced: [{ name: "back", mac_address: "02:00:00:00:00:01" }] }],
  ["subpath", 45, { mounts: [{ type: "volume", target: "/data", volume_options: [{ subpath: "a" }] }] }],
  ["gw_priority", 48, { networks_advanced: [{ name: "back", gw_priority: 1 }] }],
])("%s needs API 1.%i", async (name, first, settings) => {
  const on = (api) =>
    requireEngineSupport({ endpoint: {}, engine: async () => ({ api, version: "old" }) }, containerOf(settings));
  await expect(on(first - 1)).rejects.toThrow(`${name} needs Docker Engine`);
  await expect(on(first)).resolves.toBeUndefined();
});
