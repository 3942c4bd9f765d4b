import { expect, test } from "vitest";
import { created, hostWith, kept, replaced, replacedLate, said, updated } from "@/lib/review/findings/testing";
import { portConflict } from "./port-conflict";

const [a, b] = ["docker_container.a", "docker_container.b"];
const on = (ip, external = 80, rest = "", protocol = "tcp") =>
  `{ ports = [{ ip = "${ip}", external = ${external}, protocol = "${protocol}" }], ${rest} }`;
const host = hostWith({
  container: [{ id: "1", name: "web", ports: [{ ip: "127.0.0.1", port: 80, protocol: "tcp" }] }],
});
const service =
  '{ endpoint_spec = [{ ports = [{ published_port = 80, protocol = "tcp", publish_mode = "ingress" }] }] }';

test.each([
  ["the same address", [created(a, on("127.0.0.1"))], "The port 80/tcp is taken by the container web on the host"],
  ["every interface", [created(a, on("0.0.0.0"))], "on the host"],
  ["a service", [created("docker_service.a", service)], "on the host"],
  [
    "a container that is started again",
    [updated(a, on("127.0.0.1", 80, "must_run = false"), on("127.0.0.1"))],
    "on the host",
  ],
  ["two parts of the plan", [kept(b, on("0.0.0.0", 81)), created(a, on("10.0.0.1", 81))], "by docker_container.b"],
  ["a replacement that starts first", [replacedLate(a, on("127.0.0.1", 81))], "old object"],
])("a port clashes for %s", async (_what, changes, message) =>
  expect(await said(portConflict, changes, { host })).toContain(message),
);

test.each([
  ["another address", [created(a, on("127.0.0.2"))]],
  ["another family", [created(a, on("::"))]],
  ["another protocol", [created(a, on("127.0.0.1", 80, "", "udp"))]],
  [
    "one that Docker picks",
    [
      created(a, on("127.0.0.1", "later")),
      created(b, on("127.0.0.1", 0)),
      created("docker_container.c", on("127.0.0.1", 0)),
    ],
  ],
  ["a container that is not started", [created(a, on("127.0.0.1", 80, "start = false"))]],
  [
    "one that a stopped container had",
    [kept(b, on("127.0.0.1", 81, "must_run = false")), created(a, on("127.0.0.1", 81))],
  ],
  ["its own, when it stops first", [replaced(a, on("127.0.0.1", 80, 'id = "1"'))]],
  [
    "its own, in an update",
    [updated(a, on("127.0.0.1", 80, 'id = "1"'), on("127.0.0.1", 80, 'id = "1", memory = 64'))],
  ],
])("no port clashes for %s", async (_what, changes) => expect(await said(portConflict, changes, { host })).toBe(""));
