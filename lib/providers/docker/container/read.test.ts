// The JSON on the left is that of ContainerInspect in Docker's Engine API.
import { expect, test } from "vitest";
import { describe, observe } from "./read";
import { containerOf, ID, inspected } from "./testing";

const MIB = 2 ** 20;
const stopped = { State: { Running: false, ExitCode: 137 } };
const on = (Networks, NetworkMode = "default") => ({ HostConfig: { NetworkMode }, NetworkSettings: { Networks } });

// prettier-ignore
test.each([
  [{}, {}, "must_run", true],
  [stopped, {}, "must_run", false],
  [{ State: { Paused: true } }, {}, "must_run", false],
  [stopped, { start: false }, "must_run", true],
  [{}, {}, "exit_code", undefined],
  [stopped, {}, "exit_code", 137],
  [{ Name: "/renamed" }, {}, "name", "renamed"],
  [{}, {}, "restart", "no"],
  [{ HostConfig: { RestartPolicy: { Name: "always" } } }, {}, "restart", "always"],
  [{ HostConfig: { Memory: 96 * MIB } }, { memory: 64 }, "memory", 96],
  [{ HostConfig: { Memory: 64 * MIB, MemorySwap: 128 * MIB } }, { memory: 64 }, "memory_swap", undefined],
  [{ HostConfig: { Memory: 64 * MIB, MemorySwap: 100 * MIB } }, { memory: 64 }, "memory_swap", 100],
  [{ HostConfig: { Memory: 64 * MIB, MemorySwap: -1 } }, { memory: 64, memory_swap: 100 }, "memory_swap", 100],
  [{ HostConfig: { NanoCpus: 5e8 } }, {}, "cpus", "0.5"],
  [{}, {}, "shm_size", 64],
  [{}, {}, "hostname", "0123456789ab"],
  [{ Config: { Cmd: ["nginx"] } }, {}, "command", ["nginx"]],
  [{}, {}, "entrypoint", []],
  [{ Config: { Env: ["A=1", "PATH=/bin"] } }, { env: ["A=1"] }, "env", ["A=1"]],
  [{ Config: { Labels: { maintainer: "the image's" } } }, {}, "labels", []],
  [{}, {}, "network_mode", "bridge"],
  [on({}), {}, "network_mode", "none"],
  [on({}, "container:db"), { network_mode: "container:db" }, "network_mode", "container:db"],
])("%j, with %j on record, has %s of %j", (info, prior, name, expected) =>
  expect(observe(containerOf(prior), inspected(info))[name]).toEqual(expected));

// prettier-ignore
test.each([
  ["the default bridge needs no block", [], on({ bridge: {} }), []],
  ["nor does the network of network_mode", [], on({ back: { Aliases: [ID.slice(0, 12)] } }, "back"), []],
  ["one joined by hand shows", [], on({ bridge: {}, back: { Aliases: ["db"] } }), [["back", ["db"]]]],
  ["one left by hand is gone", [{ name: "back" }], on({}), []],
  ["an id on record stays an id", [{ name: "f00d" }], on({ back: { NetworkID: "f00dfeed" } }), [["f00d", []]]],
  ["Docker's own aliases are left out", [{ name: "back" }], on({ back: { Aliases: ["web", ID.slice(0, 12), "db"] } }), [["back", ["db"]]]],
  ["an alias on record stays", [{ name: "back", aliases: ["web"] }], on({ back: { Aliases: ["web"] } }), [["back", ["web"]]]],
  ["a name is not taken for the start of another network's id", [{ name: "db" }], on({ db: { NetworkID: "1234" }, other: { NetworkID: "db56" } }), [["db", []], ["other", []]]],
])("networks: %s", (_, networks_advanced, info, expected) => {
  const found = observe(containerOf({ networks_advanced }), inspected(info)).networks_advanced;
  expect(found.map(({ name, aliases }) => [name, aliases])).toEqual(expected);
});

test.each([
  ["is the one asked for", { MacAddress: "02:00:00:00:00:0a", DNSNames: [] }, "02:00:00:00:00:0A"],
  ["is another", { MacAddress: "02:42:ac:12:00:02", DNSNames: [] }, "02:42:ac:12:00:02"],
  ["is not shown, as the container is stopped", { MacAddress: "", DNSNames: [] }, "02:00:00:00:00:0A"],
  ["cannot be set on this engine", { MacAddress: "02:42:ac:12:00:02" }, "02:00:00:00:00:0A"],
])("a MAC address that %s", (_, back, expected) => {
  const prior = containerOf({ networks_advanced: [{ name: "back", mac_address: "02:00:00:00:00:0A" }] });
  expect(observe(prior, inspected(on({ back }))).networks_advanced[0].mac_address).toBe(expected);
});

const image = { Config: { Env: ["PATH=/bin"], Labels: { a: "1", b: "2" }, Volumes: { "/var/lib": {} } } };

// prettier-ignore
test.each([
  [{ Config: { Env: ["PATH=/bin", "A=1"] } }, "env", ["A=1"]],
  [{ Config: { Env: ["PATH=/opt"] } }, "env", ["PATH=/opt"]],
  [{ Config: { Labels: { a: "1", b: "mine" } } }, "labels", [{ label: "b", value: "mine" }]],
  [{ Config: { Volumes: { "/var/lib": {}, "/cache": {} } } }, "volumes", [{ container_path: "/cache" }]],
  [{ HostConfig: { Binds: ["data:/data"] } }, "volumes", [{ volume_name: "data", container_path: "/data", read_only: false }]],
  [{ HostConfig: { Binds: ["/srv:/data:Z,ro"] } }, "volumes", [{ host_path: "/srv", container_path: "/data", read_only: true, selinux_relabel: "Z" }]],
  [{ HostConfig: { Binds: ["C:\\srv:/data:ro"] } }, "volumes", [{ host_path: "C:\\srv", container_path: "/data", read_only: true }]],
  [{ HostConfig: { Binds: ["d:/data:ro"] } }, "volumes", [{ volume_name: "d", container_path: "/data", read_only: true }]],
  [{ HostConfig: { VolumesFrom: ["db:ro"] } }, "volumes", [{ from_container: "db", read_only: true }]],
  [{ HostConfig: { ExtraHosts: ["db:2001:db8::1"] } }, "host", [{ host: "db", ip: "2001:db8::1" }]],
  [{ HostConfig: { CapAdd: null, CapDrop: [] } }, "capabilities", []],
  [{ HostConfig: { CapDrop: ["ALL"] } }, "capabilities", [{ drop: ["ALL"] }]],
  [{ HostConfig: { DeviceRequests: [{ Count: -1, Capabilities: [["gpu"]] }] } }, "gpus", "all"],
  [{ HostConfig: { DeviceRequests: [{ DeviceIDs: ["0"], Capabilities: [["gpu"]] }] } }, "gpus", "device=0"],
  [{ HostConfig: { Binds: ["/srv:/data:rslave"] } }, "mounts",
    [{ type: "bind", source: "/srv", target: "/data", read_only: false, bind_options: [{ propagation: "rslave" }], volume_options: [], tmpfs_options: [] }]],
  [on({ bridge: {}, back: {} }), "networks_advanced", [{ name: "bridge" }]],
  [{ HostConfig: { MemorySwap: -1 } }, "memory_swap", -1],
])("%j is imported with %s of %j", (info, name, expected) => expect(describe(inspected(info), image)[name]).toEqual(expected));
