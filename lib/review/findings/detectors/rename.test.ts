import { expect, test } from "vitest";
import { created, deleted, findingsOf } from "@/lib/review/findings/testing";
import { rename } from "./rename";

const movesIn = async (changes, subject?) =>
  (await findingsOf(rename, changes, subject)).flatMap(({ moves }) => moves.map(({ from, to }) => `${from} ${to}`));
const [old, made] = [
  '{ cidr = "10.0.0.0/16", id = "1", tags = null }',
  '{ cidr = "10.0.0.0/16", id = later, tags = {} }',
];

test("the fix is the moved block itself", async () => {
  expect(
    await findingsOf(rename, [deleted("aws_vpc.old", old), created("module.net.aws_vpc.this", made)]),
  ).toMatchObject([
    { address: "module.net.aws_vpc.this", fix: "moved {\n  from = aws_vpc.old\n  to   = module.net.aws_vpc.this\n}\n" },
  ]);
});

test("equal objects go by their keys, however many there are", async () => {
  const keys = Array.from({ length: 100 }, (_, at) => `[${at}]`);
  const changes = keys.flatMap((key) => [deleted(`aws_vpc.old${key}`, old), created(`aws_vpc.new${key}`, made)]);
  expect(await movesIn(changes)).toEqual(keys.map((key) => `aws_vpc.old${key} aws_vpc.new${key}`));
});

test("with every value unknown, only its name in a renamed module tells", async () => {
  const changes = (name) => [
    deleted("module.a.aws_route.r", '{ table = "1" }'),
    created(`module.b.aws_route.${name}`, "{ table = later }"),
  ];
  expect(await movesIn(changes("r"))).toHaveLength(1);
  expect(await movesIn(changes("other"))).toEqual([]);
});

test("one of the same name but other settings is the same object if it would survive the move", async () => {
  const changes = [
    deleted("aws_vpc.old", '{ name = "a", size = 1 }'),
    created("aws_vpc.new", '{ name = "a", size = 2 }'),
  ];
  expect(await movesIn(changes, { survives: async () => true })).toHaveLength(1);
  expect(await movesIn(changes, { survives: async () => false })).toEqual([]);
});

test.each([
  ["other values", [deleted("aws_vpc.old", old), created("aws_vpc.new", made.replace("16", "24"))]],
  ["another type", [deleted("aws_vpc.old", old), created("aws_subnet.new", made)]],
  ["another provider block", [deleted("aws_vpc.old", old), created("aws_vpc.new", made, { provider: "far" })]],
  ["two that it could be", [deleted("aws_vpc.a", old), deleted("aws_vpc.b", old), created("aws_vpc.new", made)]],
  ["two that it could become", [deleted("aws_vpc.old", old), created("aws_vpc.a", made), created("aws_vpc.b", made)]],
  ["a deposed object", [deleted("aws_vpc.old", old, { deposed: "1" }), created("aws_vpc.new", made)]],
  [
    "one user's password and another's",
    [deleted('random_password.a["x"]', "{ length = 16 }"), created('random_password.a["y"]', "{ length = 16 }")],
  ],
])("there is no rename with %s", async (_what, changes) => expect(await movesIn(changes)).toEqual([]));
