// The JSON on the left is that of ContainerInspect and NetworkInspect in Docker's Engine API.
import { expect, test } from "vitest";
import { inspected } from "@/lib/providers/docker/container/testing";
import { leftOutOfContainer, leftOutOfNetwork } from "./left-out";

const on = (back) => ({ HostConfig: { NetworkMode: "back" }, NetworkSettings: { Networks: { back } } });

// prettier-ignore
test.each([
  [{}, []],
  [{ HostConfig: { PidsLimit: -1, MemorySwappiness: null, ConsoleSize: [24, 80], MemorySwap: -1, ExtraHosts: ["a=10.0.0.1"] } }, []],
  [{ Config: { ExposedPorts: { "80/tcp": {}, "81/tcp": {} } }, HostConfig: { PortBindings: { "81/tcp": [{ HostPort: "" }] } } }, []],
  [{ Config: { ExposedPorts: { "82/tcp": {} } } }, ["--expose"]],
  [{ Config: { StopTimeout: 0 } }, ["--stop-timeout 0"]],
  [{ HostConfig: { MemorySwappiness: 0, UTSMode: "host", Annotations: { token: "hunter2" } } }, ["--annotation", "--memory-swappiness", "--uts"]],
  [{ HostConfig: { ShmSize: 1000 } }, ["the part of --shm-size that is no whole megabyte"]],
  [{ HostConfig: { PortBindings: { "80/tcp": [{ HostPort: "8000-8010" }] } } }, ["--publish from a range of the host's ports"]],
  [{ HostConfig: { Mounts: [{ Type: "bind", Target: "/a", BindOptions: { NonRecursive: true } }] } }, ["--mount's bind-recursive"]],
  [{ HostConfig: { OfALaterEngine: 1 } }, ["HostConfig.OfALaterEngine"]],
  [on({ Links: ["db:db"], GwPriority: 1 }), ["--link", "--network's gw-priority"]],
  [on({ Aliases: ["db"], GwPriority: 1 }), []],
])("a container with %j loses %j", (info, expected) =>
  expect(leftOutOfContainer(inspected(info), { Config: { ExposedPorts: { "80/tcp": {} } } })).toEqual(expected));

test.each([
  [{ ConfigFrom: { Network: "" }, EnableIPv4: true }, []],
  [{ ConfigFrom: { Network: "base" }, EnableIPv4: false }, ["--config-from", "--ipv4=false"]],
])("a network with %j loses %j", (info, expected) =>
  expect(leftOutOfNetwork({ Name: "back", Driver: "bridge", Scope: "local", ...info })).toEqual(expected),
);
