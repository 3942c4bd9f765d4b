// The format is that of SSH_KNOWN_HOSTS in sshd(8).
import { expect, test } from "vitest";
import { knownKeys } from "./known-hosts";

test.each([
  ["a.test,b.test", "b.test", true],
  ["A.test", "a.test", true],
  ["a.test", "aXtest", false],
  ["a.test", "[a.test]:2222", false],
  ["[a.test]:2222", "[a.test]:2222", true],
  ["*.test", "a.b.test", true],
  ["node?", "node1", true],
  ["node?", "node12", false],
  ["*.test,!a.test", "a.test", false],
  ["!a.test", "b.test", false],
  ["# a.test", "a.test", false],
  ["@cert-authority a.test", "a.test", false],
  // Made by ssh-keygen -H.
  ["|1|FW2q5QFB9NPjpa+04D3Vsf89XWE=|Pdmy5XWe1GqM81pfIDsJhqREnF8=", "a.test", true],
  ["|1|FW2q5QFB9NPjpa+04D3Vsf89XWE=|Pdmy5XWe1GqM81pfIDsJhqREnF8=", "b.test", false],
])("a line for %s applies to %s: %s", (hosts, name, applies) =>
  expect(knownKeys(`${hosts} ssh-ed25519 AAAA a comment\r\n`, name)).toEqual(
    applies ? [{ type: "ssh-ed25519", key: "AAAA", isRevoked: false }] : [],
  ),
);

test("a revoked key is marked", () =>
  expect(knownKeys("@revoked * ssh-rsa AAAA", "a.test")).toEqual([{ type: "ssh-rsa", key: "AAAA", isRevoked: true }]));
