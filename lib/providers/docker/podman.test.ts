// The answers are those of Podman 5.8.2, less the fields that do not matter here.
import { expect, test } from "vitest";
import { requestedPorts } from "./container/ports";
import { observe } from "./container/read";
import { bindings, containerOf, ID, inspected, port } from "./container/testing";
import { containerAsDockers, networkAsDockers } from "./podman";

const endpoint = (IPAddress, ...aliases) => ({
  IPAMConfig: null,
  Aliases: [...aliases, ID.slice(0, 12)],
  NetworkID: "afb9e2efa6a7",
  IPAddress,
  DNSNames: null,
});

const answer = (Networks, HostConfig = {}, Ports = {}) =>
  inspected({ HostConfig: { NetworkMode: "bridge", ...HostConfig }, NetworkSettings: { Networks, Ports } });

function read(settings, info) {
  const prior = containerOf(settings);
  return observe(prior, containerAsDockers(info, prior));
}

const fixed = { name: "back", aliases: ["db"], ipv4_address: "10.77.0.9" };

// prettier-ignore
test.each([
  ["the default network", {}, answer({ podman: endpoint("10.88.0.28") }), []],
  ["a block for the default network", { networks_advanced: [{ name: "bridge" }] }, answer({ podman: endpoint("10.88.0.28") }), [{ name: "bridge" }]],
  ["a block with Podman's name for it", { networks_advanced: [{ name: "podman" }] }, answer({ podman: endpoint("10.88.0.28") }), [{ name: "podman" }]],
  ["the network of network_mode", { network_mode: "back" }, answer({ back: endpoint("10.77.0.2") }), []],
  ["another container's network", { network_mode: "container:db" }, answer({ back: endpoint("10.77.0.2") }, { NetworkMode: "container:082adfb4" }), []],
  ["a fixed address", { networks_advanced: [fixed] }, answer({ back: endpoint("10.77.0.9", "db") }), [fixed]],
  ["a fixed address while stopped", { networks_advanced: [fixed] }, answer({ back: endpoint("", "db") }), [fixed]],
  ["another address than the fixed one", { networks_advanced: [fixed] }, answer({ back: endpoint("10.77.0.2", "db") }), [{ ipv4_address: "10.77.0.2" }]],
  ["a network joined by hand", {}, answer({ podman: endpoint("10.88.0.28"), back: endpoint("10.77.0.2") }), [{ name: "back" }]],
])("%s is read as on Docker", (_, settings, info, blocks) => {
  const found = read(settings, info);
  expect(found.networks_advanced).toMatchObject(blocks);
  expect(found.network_mode).toBe(containerOf(settings).network_mode);
});

test("a port that Podman picked keeps its place, and is not one that was asked for", () => {
  const published = bindings("8080:80", "42747:81");
  const info = answer({ podman: endpoint("10.88.0.28") }, { PortBindings: published }, published);
  const ports = ["81", "8080:80"].map(port);
  expect(read({ ports }, info).ports).toEqual(["42747:81", "8080:80"].map(port));
  expect(requestedPorts(containerAsDockers(info, containerOf({ ports })))).toEqual(["8080:80", "81"].map(port));
});

test.each([
  [{ cpus: "0.5" }, { cpus: "0.5", cpu_period: 0, cpu_quota: 0 }],
  [
    { cpu_period: 100000, cpu_quota: 50000 },
    { cpus: undefined, cpu_period: 100000, cpu_quota: 50000 },
  ],
])("the limit %j is read in that form alone", (settings, expected) => {
  const info = answer({}, { NanoCpus: 500000000, CpuPeriod: 100000, CpuQuota: 50000 });
  expect(read(settings, info)).toMatchObject(expected);
});

test("a network has no IPAM options of Podman's own, and is attachable if it was asked to be", () => {
  const info = { Attachable: false, IPAM: { Driver: "default", Options: { driver: "host-local" } } };
  expect(networkAsDockers(info, { attachable: true })).toEqual({
    Attachable: true,
    IPAM: { Driver: "default", Options: {} },
  });
});
