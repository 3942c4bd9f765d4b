import { expect, test } from "vitest";
import { findListed, formatAddress, parseAddress } from "./addresses";

test.each([
  ["https://Example.com:443/team/", "https://example.com/team"],
  ["https://example.com", "https://example.com"],
  ["git@example.com:team", "ssh://git@example.com/team"],
  ["git@example.com:", "ssh://git@example.com"],
  ["ssh://example.com:2222/team", "ssh://git@example.com:2222/team"],
])("%s is %s", (text, expected) => expect(formatAddress(parseAddress(text))).toBe(expected));

test.each([
  "file:///srv/modules",
  "/srv/modules",
  "ext::command",
  "https://user:secret@example.com/team",
  "https://example.com/team/../other",
  "https://example.com/team/%2E%2e/other",
  "https://example.com/team/..;/other",
  "https://example.com/team/a%2f..%2f..%2fother",
  "https://example.com/team?token=1",
])("%s is no address", (text) => expect(parseAddress(text)).toBeUndefined());

const listed = ["https://example.com/team", "https://example.com/team/net.git", "ssh://git@example.com/ops"];

test.each([
  ["https://example.com/team/db.git", listed[0]],
  ["https://example.com/team/net", listed[1]],
  ["https://example.com/team/net.git", listed[1]],
  ["https://example.com/team/network.git", listed[0]],
  ["git@example.com:ops/db.git", listed[2]],
  ["https://example.com/teams/db.git", undefined],
  ["https://example.com/team.git/db.git", undefined],
  ["https://example.com", undefined],
  ["https://example.com.example.org/team/db.git", undefined],
  ["https://example.com:8443/team/db.git", undefined],
  ["http://example.com/team/db.git", undefined],
  ["root@example.com:ops/db.git", undefined],
])("%s is under %s", (wanted, expected) => {
  const sources = listed.map((address) => ({ address }));
  expect(findListed(sources, parseAddress(wanted))?.address).toBe(expected);
});
