import { expect, test } from "vitest";
import { deleted, forgotten, hostWith, kept, replaced, said } from "@/lib/review/findings/testing";
import { dataLoss } from "./data-loss";
import { volumeLeftBehind } from "./volume-left-behind";

const generated = "a".repeat(64);
const mounting = (id, name) => ({ id, name: id, volumes: [{ name, target: "/data" }] });

test("an erased volume comes with its size and who mounts it", async () => {
  const host = hostWith({
    sizes: { orders: 1_234_000_000 },
    container: [mounting("db", "orders"), mounting("backup", "orders")],
  });
  expect(
    await said(
      dataLoss,
      [replaced("docker_volume.a", '{ name = "orders" }'), kept("docker_container.db", '{ id = "db" }')],
      { host },
    ),
  ).toBe(
    "docker_volume.a: The volume orders (1.2 GB, mounted by docker_container.db and the container backup) will be erased.",
  );
});

test("a volume that only the image asks for is erased too, unless another container keeps it", async () => {
  const changes = [replaced("docker_container.db", '{ id = "db" }')];
  const alone = hostWith({ sizes: { [generated]: 0 }, container: [mounting("db", generated)] });
  expect(await said(dataLoss, changes, { host: alone })).toContain("anonymous volume at /data (0 B)");
  const shared = hostWith({ container: [mounting("db", generated), mounting("other", generated)] });
  expect(await said(dataLoss, changes, { host: shared })).toBe("");
});

test("an anonymous volume that is kept is named, unless the new container mounts it", async () => {
  const host = hostWith({ container: [mounting("db", generated)] });
  const before = '{ id = "db", remove_volumes = false }';
  const after = `{ volumes = [{ container_path = "/data", volume_name = "${generated}" }] }`;
  expect(await said(volumeLeftBehind, [replaced("docker_container.db", before)], { host })).toContain(
    `at /data. The data stays behind in the volume ${generated}.`,
  );
  expect(await said(volumeLeftBehind, [replaced("docker_container.db", before, after)], { host })).toBe("");
  expect(await said(volumeLeftBehind, [replaced("docker_container.db", '{ id = "db" }')], { host })).toBe("");
});

test("with no host, what is declared is found, and the rest is said to be unchecked", async () => {
  const changes = [deleted("docker_container.a", '{ volumes = [{ container_path = "/data" }] }')];
  expect(await said(dataLoss, changes, { host: null })).toMatch(
    /at \/data \(size unknown\).*\n.*Not checked for data-loss/,
  );
});

test.each([
  forgotten("docker_volume.a", '{ name = "orders" }'),
  deleted("docker_volume.a", '{ name = "nfs", driver = "local", driver_opts = { device = ":/export" } }'),
  deleted("docker_container.a", '{ volumes = [{ container_path = "/data", volume_name = "orders" }] }'),
  deleted(
    "docker_container.a",
    `{ id = "db", volumes = [{ container_path = "/data", volume_name = "${generated}" }] }`,
  ),
  deleted("docker_container.a", '{ id = "db", volumes = [{ container_path = "/data" }], remove_volumes = false }'),
])("data that stays is no loss, case %#", async (change) =>
  expect(await said(dataLoss, [change], { host: hostWith({ container: [mounting("db", generated)] }) })).toBe(""),
);
