import { expect, test } from "vitest";
import { redactor } from "@/lib/secrets/redact";
import { markSensitive } from "@/lib/values/flags";
import { fromJson } from "@/lib/values/json";
import { t } from "@/lib/values/type";
import { segmentsOf } from "./services";

const redact = redactor(Buffer.from("key"));
const resource = (key, attributes, secrets = []) => ({
  key,
  block: key,
  mode: "managed",
  attributes: redact.value(markSensitive(fromJson(attributes, t.dynamic), secrets)),
});
const container = (name, networks, more = {}, secrets = []) =>
  resource(
    `module.app.docker_container.${name}`,
    { id: `${name}-id`, name, network_mode: "bridge", networks_advanced: networks.map((name) => ({ name })), ...more },
    secrets,
  );
const shared = [
  resource("docker_network.edge", { id: "edge-id", name: "edge" }),
  resource("docker_network.back", { id: "back-id", name: "backend" }),
  resource("docker_volume.data", { id: "data", name: "data" }),
];
const place = (...services) =>
  segmentsOf(
    [...shared, ...services],
    services.map(({ key }) => key),
  );
const drawn = (...services) =>
  place(...services).map(
    ({ networks, services }) =>
      `${networks.map(({ name }) => name).join("+")}: ${services.map(({ key }) => key.split(".").pop())}`,
  );

test("a container is drawn once, between the networks that it joins by name or by id", () => {
  expect(
    drawn(
      container("proxy", ["edge"]),
      container("db", ["back-id"]),
      container("alone", []),
      container("web", ["edge-id", "backend"]),
      container("worker", ["backend"]),
    ),
  ).toEqual(["edge: proxy", "backend+edge: web", "backend: db,worker", "bridge: alone"]);
});

test("a sidecar is drawn with the container whose network it runs in, and a service by its task's networks", () => {
  const service = resource("docker_service.api", { task_spec: [{ networks_advanced: [{ id: "edge-id", name: "" }] }] });
  const sidecar = container("tunnel", [], { network_mode: "container:web-id" });
  expect(drawn(container("web", ["edge"]), sidecar, service, container("agent", [], { network_mode: "host" }))).toEqual(
    ["edge: web,tunnel,api", "host: agent"],
  );
  expect(place(container("web", ["edge"]), sidecar)[0].services[1].inside).toBe("web");
});

test("mounts name their volume or their path, and a secret one stays secret", () => {
  const volumes = [
    { volume_name: "data", container_path: "/data" },
    { volume_name: "hunter2", container_path: "/hidden" },
    { container_path: "/anonymous" },
  ];
  const db = container("db", [], { volumes, mounts: [{ source: "/etc/ssl", target: "/ssl" }] }, [
    ["volumes", 1, "volume_name"],
  ]);
  expect(place(db)[0].services[0].mounts).toEqual([
    { kind: "volume", name: "data", key: "docker_volume.data", target: "/data" },
    { kind: "volume", name: "(sensitive value)", target: "/hidden" },
    { kind: "path", name: "/etc/ssl", target: "/ssl" },
  ]);
});
