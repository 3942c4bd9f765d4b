import { expect, test } from "vitest";
import { clientAddress } from "./headers";

test.each([
  ["192.0.2.7", undefined, "192.0.2.7"],
  ["192.0.2.7", "198.51.100.1", "192.0.2.7"],
  ["127.0.0.1", "198.51.100.1", "127.0.0.1"],
  ["10.0.0.1", undefined, "10.0.0.1"],
  ["::ffff:10.0.0.1", "192.0.2.7", "192.0.2.7"],
  ["::1", "2001:db8::7", "2001:db8::7"],
  ["10.0.0.1", "198.51.100.1, 192.0.2.7,10.0.0.2", "192.0.2.7"],
  ["10.0.0.1", "10.0.0.9", "10.0.0.9"],
])("a request from %s, forwarded for %s, is from %s", (remoteAddress, forwarded, expected) => {
  const request = { socket: { remoteAddress }, headersDistinct: { "x-forwarded-for": forwarded && [forwarded] } };
  expect(clientAddress(request, ["10.0.0.0/8", "::1/128"])).toBe(expected);
});
