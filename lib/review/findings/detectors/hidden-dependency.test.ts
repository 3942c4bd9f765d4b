import { expect, test } from "vitest";
import { created, kept, said } from "@/lib/review/findings/testing";
import { hiddenDependency } from "./hidden-dependency";

const unrelated = { dependenciesOf: () => [] };
const pair = (type, own, user, settings) => [
  created(`${type}.named`, `{ ${own} = "x" }`),
  created(`${user}.user`, settings),
];

test.each([
  ["docker_network", "name", "docker_container", '{ networks_advanced = [{ name = "x" }] }'],
  ["docker_network", "name", "docker_container", '{ network_mode = "x" }'],
  ["docker_volume", "name", "docker_container", '{ volumes = [{ volume_name = "x" }] }'],
  [
    "docker_volume",
    "name",
    "docker_service",
    '{ task_spec = [{ container_spec = [{ mounts = [{ source = "x" }] }] }] }',
  ],
  ["docker_image", "name", "docker_container", '{ image = "x" }'],
  ["docker_container", "name", "docker_container", '{ volumes = [{ from_container = "x" }] }'],
  ["docker_container", "name", "docker_container", '{ network_mode = "container:x" }'],
  ["openstack_compute_keypair_v2", "name", "openstack_compute_instance_v2", '{ key_pair = "x" }'],
  ["openstack_networking_secgroup_v2", "name", "openstack_compute_instance_v2", '{ security_groups = ["x"] }'],
  ["aws_key_pair", "key_name", "aws_instance", '{ key_name = "x" }'],
  ["aws_s3_bucket", "bucket", "aws_s3_object", '{ bucket = "x" }'],
  ["aws_iam_role", "name", "aws_iam_instance_profile", '{ role = "x" }'],
  ["azurerm_resource_group", "name", "azurerm_subnet", '{ resource_group_name = "x" }'],
])("a %s, by its %s, is named by a %s with %s", async (type, own, user, settings) => {
  const changes = pair(type, own, user, settings);
  expect(await said(hiddenDependency, changes, unrelated)).toMatch(
    new RegExp(`^${user}.user: [^\\n]* names ${type}.named [^\\n]*$`),
  );
  expect(
    await said(hiddenDependency, changes, {
      dependenciesOf: (block) => (block.endsWith("user") ? [`${type}.named`] : []),
    }),
  ).toBe("");
});

test.each([
  ["docker_network", "docker_container", '{ name = "x", hostname = "x", user = "x", command = ["x"], image = "x" }'],
  [
    "docker_network",
    "docker_container",
    '{ labels = [{ label = "network", value = "x" }], networks_advanced = [{ name = "y", aliases = ["x"] }] }',
  ],
  [
    "docker_container",
    "docker_container",
    '{ network_mode = "x", networks_advanced = [{ name = "x" }], volumes = [{ volume_name = "x" }] }',
  ],
  ["docker_volume", "docker_container", '{ networks_advanced = [{ name = "x" }] }'],
  ["aws_iam_role", "aws_instance", '{ tags = { role = "x" } }'],
  ["aws_iam_user", "aws_transfer_user", '{ user_name = "x" }'],
  ["aws_security_group", "aws_instance", '{ placement_group = "x" }'],
])("a %s only shares a word with a %s that has %s", async (type, user, settings) =>
  expect(await said(hiddenDependency, pair(type, "name", user, settings), unrelated)).toBe(""),
);

test("it is news only when one of the two changes", async () => {
  const [network, user] = [
    ["docker_network.a", '{ name = "x" }'],
    ["docker_container.a", '{ network_mode = "x" }'],
  ];
  expect(
    await said(hiddenDependency, [kept(...network), kept(...user), created("docker_volume.a", "{}")], unrelated),
  ).toBe("");
  expect(await said(hiddenDependency, [created(...network), kept(...user)], unrelated)).not.toBe("");
});

test("without the configuration it says that it cannot tell", async () => {
  expect(await said(hiddenDependency, pair("docker_image", "name", "docker_container", '{ image = "x" }'))).toContain(
    "Not checked",
  );
});
