import { expect, test } from "vitest";
import { findProblems } from "./run-checks";
import { changeOf, redacting } from "./testing";

const messages = (...change) =>
  findProblems([changeOf(...change)], [], redacting())
    .map(({ message }) => message)
    .join();

test.each([
  ["{ privileged = true }", "is privileged"],
  ['{ ports = [{ internal = 80, ip = "0.0.0.0" }] }', "port 80 is published on every interface"],
  ['{ volumes = [{ volume_name = "/" }] }', "the Docker engine"],
  ['{ pid_mode = "host" }', "through pid_mode"],
  ['{ volumes = [{ host_path = "/srv/../var/run/" }] }', "the Docker engine"],
  ['{ volumes = [{ host_path = sensitive("/") }] }', "Mounting (sensitive value)"],
  ['{ mounts = [{ source = "/etc", read_only = true }] }', "can read the host's /etc"],
  ['{ mounts = [{ volume_options = [{ driver_options = { device = "/root" } }] }] }', "can change the host's /root"],
  ['{ capabilities = [{ add = ["SYS_ADMIN"] }] }', "SYS_ADMIN"],
  ['{ devices = [{ host_path = "/dev/sda" }] }', "/dev/sda"],
])("a new container with %s is exposed, and one that had it already is not", (settings, message) => {
  expect(messages("docker_container.a", "create", "null", settings)).toContain(message);
  expect(messages("docker_container.a", "delete-create", settings, settings)).toBe("");
});

test.each([
  '{ ports = [{ internal = 80, ip = "127.0.0.1" }], privileged = false, network_mode = "bridge" }',
  '{ volumes = [{ host_path = "/srv/site" }, { host_path = "/etc/localtime", read_only = true }, { host_path = "/etcetera" }] }',
  '{ capabilities = [{ drop = ["ALL"] }], volumes = [{ host_path = later }] }',
])("%s is no exposure", (settings) => expect(messages("docker_container.a", "create", "null", settings)).toBe(""));

test.each([
  ["docker_volume.a", "delete", '{ name = "orders" }', /^The volume orders/],
  ["docker_volume.a", "forget", '{ name = "orders" }', /^$/],
  [
    "docker_container.a",
    "delete-create",
    '{ volumes = [{ container_path = "/data" }] }',
    /^The anonymous volume at \/data/,
  ],
  ["docker_container.a", "delete", '{ volumes = [{ container_path = "/data", volume_name = "orders" }] }', /^$/],
  ["docker_container.a", "delete", '{ volumes = [{ container_path = "/data" }], remove_volumes = false }', /^$/],
])("data loss of %s on %s with %s", (address, action, before, message) =>
  expect(messages(address, action, before, "null")).toMatch(message),
);
