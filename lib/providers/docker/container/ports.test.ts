import { expect, test } from "vitest";
import { pairPorts, publishedPorts, requestedPorts } from "./ports";
import { bindings, inspected, port } from "./testing";

test.each([
  ["in any order", ["80:80", "443:443"], ["443:443", "80:80"], ["80:80", "443:443"]],
  ["by their external port", ["81:80", "82:80"], ["82:80", "81:80"], ["81:80", "82:80"]],
  ["only once", ["80", "80"], ["80"], ["80", undefined]],
  ["with one that Docker picks", ["32768:80"], ["80"], ["80"]],
  ["exactly first", ["32768:80", "80"], ["80"], [undefined, "80"]],
  ["never across protocols", ["53:53/udp"], ["53:53"], [undefined]],
  ["never across addresses", ["127.0.0.1:80:80"], ["80:80"], [undefined]],
  ["never with another fixed port", ["81:80"], ["82:80"], [undefined]],
  ["whatever the protocol's case", ["53:53/UDP"], ["53:53/udp"], ["53:53/udp"]],
])("ports pair %s", (_, wanted, offered, expected) =>
  expect(pairPorts(wanted.map(port), offered.map(port))).toEqual(expected.map((text) => text && port(text))),
);

test.each([
  [null, []],
  [{ "80/tcp": null }, []],
  [{ "80/tcp": [{ HostIp: "", HostPort: "" }] }, ["80"]],
  [{ "80/tcp": [{ HostPort: "0" }] }, ["80"]],
  [{ 80: [{ HostPort: "8080" }] }, ["8080:80"]],
  [bindings("8443:443", "127.0.0.1:8053:53/udp", "8080:80"), ["127.0.0.1:8053:53/udp", "8080:80", "8443:443"]],
])("the bindings %j ask for %j", (PortBindings, expected) =>
  expect(requestedPorts(inspected({ HostConfig: { PortBindings } }))).toEqual(expected.map(port)),
);

// prettier-ignore
test.each([
  ["keep the order on record", ["443:443", "80:80"], ["80:80", "443:443"], ["80:80", "443:443"], ["443:443", "80:80"]],
  ["show what Docker picked", ["80"], ["80"], ["32768:80"], ["32768:80"]],
  ["follow a restart", ["32768:80"], ["80"], ["32769:80"], ["32769:80"]],
  ["stay while the container is stopped", ["32768:80"], ["80"], [], ["32768:80"]],
  ["do not take a fixed port for a picked one", ["80", "8080:80"], ["80", "8080:80"], ["8080:80", "32768:80"], ["32768:80", "8080:80"]],
  ["give two picked ports one each", ["80", "80"], ["80", "80"], ["32768:80", "32769:80"], ["32768:80", "32769:80"]],
  ["end with those not on record", ["443:443"], ["80:80", "443:443"], ["80:80", "443:443"], ["443:443", "80:80"]],
  ["leave out those of publish_all_ports", [], [], ["32768:80"], []],
])("published ports %s", (_, prior, requested, live, expected) => {
  const info = inspected({ HostConfig: { PortBindings: bindings(...requested) }, NetworkSettings: { Ports: bindings(...live) } });
  expect(publishedPorts(prior.map(port), info)).toEqual(expected.map(port));
});

test("the IPv6 twin that Docker adds to a port is not a second port", () => {
  const Ports = { "80/tcp": ["::", "0.0.0.0"].map((HostIp, at) => ({ HostIp, HostPort: String(32769 - at) })) };
  const info = inspected({ HostConfig: { PortBindings: bindings("80") }, NetworkSettings: { Ports } });
  expect(publishedPorts([port("80")], info)).toEqual([port("32768:80")]);
});
