import { expect, test } from "vitest";
import { formatAddress } from "@/lib/config/addresses/address";
import { readChanges } from "./changes";
import { toolOf } from "./plan-json";
import { entryOf, planOf, recordedPlan } from "./testing";

const read = (...resource_changes) => readChanges(planOf({ resource_changes })).changes;

test.each([
  [["no-op"], "no-op"],
  [["create"], "create"],
  [["read"], "read"],
  [["update"], "update"],
  [["delete"], "delete"],
  [["forget"], "forget"],
  [["delete", "create"], "delete-create"],
  [["create", "delete"], "create-delete"],
])("the actions %j are a %s", (actions, expected) => expect(read(entryOf("a.b", actions))[0].action).toBe(expected));

test.each(["explode", "constructor"])("the action %s is refused, and not passed over", (action) =>
  expect(() => read(entryOf("a.b", [action]))).toThrow(`"${action}" a.b`),
);

test("a reason from a later Terraform is ignored, as its format asks", () =>
  expect(read({ ...entryOf("a.b", ["delete"]), action_reason: "something_new" })[0].reason).toBeUndefined());

test("an ephemeral resource is no change", () =>
  expect(read({ ...entryOf("ephemeral.a.b", ["open"]), mode: "ephemeral" })).toEqual([]));

test.each(["terraform", "tofu"])("the moves, imports, deposed objects and reasons of %s are read", (tool) => {
  const { changes } = readChanges(recordedPlan(`aws-after.${tool}`));
  const at = (address) => changes.filter((change) => formatAddress(change.address) === address);
  expect(formatAddress(at("aws_iam_user.auditor")[0].previousAddress)).toBe("aws_iam_user.reader");
  expect(at("aws_iam_user.outsider")[0].importId).toBe("outsider");
  expect(at("aws_iam_role.app").map(({ deposed }) => deposed)).toEqual([undefined, "00c0ffee"]);
  expect(at("aws_key_pair.team[2]")[0].reason).toBe("delete_because_count_index");
  expect(at("aws_key_pair.team[0]")[0].replacePaths).toEqual([["key_name"]]);
  expect(at("aws_iam_user.deployer")[0].configured).toEqual(["name"]);
});

test.each([
  ["aws-after.terraform", "Terraform 1.15.5"],
  ["aws-after.tofu", "OpenTofu 1.11.5"],
  ["unchanged.terraform", "Terraform 1.15.5"],
])("%s was made by %s", (name, expected) => expect(toolOf(recordedPlan(name))).toBe(expected));
