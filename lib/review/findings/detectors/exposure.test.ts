import { expect, test } from "vitest";
import { findProblems } from "@/lib/review/findings/find-problems";
import { created, hostWith, kept, replaced, said } from "@/lib/review/findings/testing";
import { exposure } from "./exposure";

const service = (spec) => `{ task_spec = [{ container_spec = [${spec}] }] }`;

test.each([
  ["container", "{ privileged = true }", "is privileged"],
  ["container", '{ ports = [{ internal = 80, ip = "0.0.0.0" }] }', "port 80 is published on every interface"],
  ["container", '{ ports = [{ internal = 80, ip = "0:0::0" }] }', "every interface"],
  ["container", "{ publish_all_ports = true }", "every interface"],
  ["container", '{ volumes = [{ volume_name = "/" }] }', "the Docker engine"],
  ["container", '{ pid_mode = "host" }', "through pid_mode"],
  ["container", '{ volumes = [{ host_path = "/srv/../var/run/" }] }', "the Docker engine"],
  ["container", '{ volumes = [{ host_path = "/run/user/1000/docker.sock", read_only = true }] }', "the Docker engine"],
  ["container", '{ volumes = [{ host_path = sensitive("/") }] }', "Mounting (sensitive value)"],
  ["container", '{ mounts = [{ source = "/etc", read_only = true }] }', "can read the host's /etc"],
  ["container", '{ mounts = [{ source = "/etc/cron.d" }] }', "can change the host's /etc/cron.d"],
  ["container", '{ mounts = [{ source = "/home/dev/.aws", read_only = true }] }', "/home/dev/.aws"],
  [
    "container",
    '{ mounts = [{ volume_options = [{ driver_options = { device = "/root" } }] }] }',
    "change the host's /root",
  ],
  ["container", '{ capabilities = [{ add = ["cap_sys_admin"] }] }', "cap_sys_admin"],
  ["container", '{ security_opts = ["seccomp=unconfined"] }', "seccomp=unconfined"],
  ["container", '{ devices = [{ host_path = "/dev/sda" }] }', "/dev/sda"],
  ["volume", '{ driver_opts = { device = "/etc", o = "bind" } }', "/etc"],
  ["volume", '{ driver_opts = { device = "etc", o = "ro,bind" } }', "etc"],
  ["volume", '{ driver_opts = { type = "overlay", device = "overlay", o = "lowerdir=/srv/a:/etc" } }', "/etc"],
  ["service", service('{ mounts = [{ source = "/var/run/docker.sock" }] }'), "the Docker engine"],
  ["service", service('{ cap_add = ["CAP_NET_ADMIN"] }'), "NET_ADMIN"],
  ["service", "{ endpoint_spec = [{ ports = [{ target_port = 80 }] }] }", "every interface"],
])("a new %s with %s is exposed, and one that had it already is not", async (type, settings, message) => {
  expect(await said(exposure, [created(`docker_${type}.a`, settings)])).toContain(message);
  expect(await said(exposure, [replaced(`docker_${type}.a`, settings)])).toBe("");
});

test.each([
  '{ ports = [{ internal = 80, ip = "127.0.0.1" }, { internal = 80, ip = "::1" }], privileged = false, network_mode = "bridge" }',
  '{ volumes = [{ host_path = "/srv/site" }, { host_path = "/etc/localtime" }, { host_path = "/etcetera" }, { host_path = "/dev/shm" }] }',
  '{ volumes = [{ host_path = "/etc/nginx/conf.d", read_only = true }, { host_path = "/home/dev/site" }, { volume_name = "data" }] }',
  '{ capabilities = [{ drop = ["ALL"], add = ["NET_BIND_SERVICE", "CAP_CHOWN"] }], security_opts = ["no-new-privileges"] }',
  '{ volumes = [{ host_path = "/var/lib/docker/volumes/data/_data" }] }',
  "{ volumes = [{ host_path = later }], ports = [{ internal = 80, ip = later }] }",
])("%s is no exposure", async (settings) =>
  expect(await said(exposure, [created("docker_container.a", settings)])).toBe(""),
);

test.each([
  ['{ ports = [{ internal = 443, external = 443, ip = "0.0.0.0" }] }', "warning", "443"],
  ['{ ports = [{ internal = 80, external = 8080, ip = "0.0.0.0" }] }', "warning", "8080"],
  ['{ ports = [{ internal = 5432, external = later, ip = "0.0.0.0" }] }', "danger", "5432"],
  ["{ privileged = true }", "danger", undefined],
])("%s is a %s", async (settings, severity, port) => {
  const findings = await findProblems({ changes: [created("docker_container.a", settings)] }, [exposure]);
  expect(findings).toMatchObject([{ severity, port }]);
});

test("making a mount read-only exposes nothing, and making it writable does", async () => {
  const [ro, rw] = [true, false].map((flag) => `{ volumes = [{ host_path = "/etc", read_only = ${flag} }] }`);
  expect(await said(exposure, [replaced("docker_container.a", rw, ro)])).toBe("");
  expect(await said(exposure, [replaced("docker_container.a", ro, rw)])).toContain("can change");
});

test("a path is followed through volumes and other containers, of the plan or of the host", async () => {
  const changes = [
    kept("docker_volume.run", '{ name = "run", driver_opts = { device = "/run" } }'),
    kept("docker_container.agent", '{ name = "agent", volumes = [{ volume_name = "run" }, { from_container = "a" }] }'),
    created("docker_container.a", '{ name = "a", volumes = [{ from_container = "agent:rw" }] }'),
    created("docker_container.b", '{ mounts = [{ type = "volume", source = "theirs" }] }'),
  ];
  const host = hostWith({ paths: { theirs: [{ path: "/root", readOnly: false }] } });
  expect(await said(exposure, changes, { host })).toMatch(
    /^docker_container.a: Mounting \/run .*\n.*\.b: .* \/root\.$/,
  );
});

test("a secret is not quoted, even after nonsensitive", async () => {
  const changes = [created("docker_container.a", '{ volumes = [{ host_path = nonsensitive(sensitive("/root")) }] }')];
  expect(await said(exposure, changes)).toMatch(/host's \(sensitive value\)/);
});
