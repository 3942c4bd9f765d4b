import { expect, test } from "vitest";
import { compareAddresses, covers, formatAddress, parseAddress, parsePattern } from "./address";

test.each(["a.b", "data.a.b[0]", 'module.m["x.y"].module.n[2].a.b["say \\"$${hi}\\"\\n"]', 'a.b["ключ"]'])(
  "%s reads back as it is printed",
  (text) => expect(formatAddress(parseAddress(text))).toBe(text),
);

test.each(["", "a", "a.b.c", "a.b[x]", "a.b[0][1]", "a.b[1.5]", "module.m", "var.x", "a.b["])("%j is refused", (text) =>
  expect(() => parseAddress(text)).toThrow("Invalid address"),
);

test.each([
  ["a.b", "a.b[1]", true],
  ["a.b[0]", "a.b[1]", false],
  ["a.b", "a.bc", false],
  ["a.b", "data.a.b", false],
  ["module.m", 'module.m["x"].module.n.a.b', true],
  ["module.m.a.b", "module.m[0].a.b", false],
])("whether %s covers %s is %s", (pattern, address, expected) =>
  expect(covers(parsePattern(pattern), parseAddress(address))).toBe(expected),
);

test("addresses sort as Terraform lists them", () => {
  const sorted = ["data.z.z", "a.b", "a.b[2]", "a.b[10]", 'a.b["1"]', "module.z.a.b", "module.a.module.a.a.b"];
  const addresses = sorted.toReversed().map((text) => parseAddress(text));
  expect(addresses.sort(compareAddresses).map(formatAddress)).toEqual(sorted);
});
