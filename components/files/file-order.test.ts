import { expect, test } from "vitest";
import { inReadingOrder } from "./file-order";

const paths = ["dev/main.tf", "lib/main.tf", "prod/a.txt", "prod/db.tf", "prod/main.tf", "z.md"];

test.each([
  ["prod", [], "prod/main.tf prod/db.tf prod/a.txt dev/main.tf lib/main.tf z.md"],
  ["prod", ["lib/main.tf", "prod/a.txt"], "prod/a.txt lib/main.tf prod/main.tf prod/db.tf dev/main.tf z.md"],
  ["lib", [], "lib/main.tf dev/main.tf prod/a.txt prod/db.tf prod/main.tf z.md"],
])("planned in %s, with %j changed", (root, changed, expected) => {
  const files = paths.map((path) => ({ path, change: changed.includes(path) ? "changed" : undefined }));
  expect(inReadingOrder(files, root).map(({ path }) => path)).toEqual(expected.split(" "));
});
