import { expect, test } from "vitest";
import { summarize, viewChange } from "./changes";
import { secretAttributes } from "./redact";
import { changeOf, redacting } from "./testing";

function shown(before, after, rest = {}, redact = redacting()) {
  const { rows } = viewChange(changeOf("docker_container.a", "update", before, after, rest), redact);
  return rows
    .filter(({ folded }) => !folded)
    .map(
      (row) =>
        `${row.path}: ${row.before?.text ?? "-"} > ${row.after?.text ?? "-"}${row.forcesReplacement ? " !" : ""}`,
    );
}

test.each([
  ['{ a = 1, b = "x" }', '{ a = 2, b = "x" }', ["a: 1 > 2"]],
  [
    '{ env = toset(["A=1", "B=2"]) }',
    '{ env = toset(["B=3", "C="]) }',
    ['env["B"]: 2 > 3', 'env["C"]: - > ', 'env["A"]: 1 > -'],
  ],
  [
    '{ labels = toset([{ label = "a", value = "1" }]) }',
    '{ labels = toset([{ label = "a", value = "2" }]) }',
    ['labels["a"]: 1 > 2'],
  ],
  [
    "{ ports = [{ external = 1, internal = 80 }] }",
    "{ ports = [{ external = 2, internal = 80 }] }",
    ['ports["80/tcp"].external: 1 > 2'],
  ],
  [
    "{ ports = [{ external = 1, internal = 80 }] }",
    "{ ports = [{ external = 2, internal = 53 }, { external = 1, internal = 80 }] }",
    ['ports["53/tcp"].external: - > 2', 'ports["53/tcp"].internal: - > 53'],
  ],
  ['{ command = ["a"] }', '{ command = ["a", "b"] }', ['command: ["a"] > ["a", "b"]']],
  [
    "{ rule = [{ port = 2 }, { port = 3 }] }",
    "{ rule = [{ port = 1 }, { port = 2 }, { port = 3 }] }",
    ["rule[0].port: - > 1"],
  ],
  ["{ rule = toset([{ port = 1 }, { port = 2 }]) }", "{ rule = toset([{ port = 2 }]) }", ["rule[was 0].port: 1 > -"]],
  [
    "{ rule = [{ port = 1 }, { port = 2 }] }",
    "{ rule = [{ port = 0.5 }, { port = 1 }, { port = 3 }] }",
    ["rule[0].port: - > 0.5", "rule[2].port: 2 > 3"],
  ],
  [
    "{ rule = [{ port = 1 }, { port = 2 }] }",
    "{ rule = [{ port = 2 }, { port = 1 }] }",
    ["rule[1].port: - > 1", "rule[was 0].port: 1 > -"],
  ],
  [
    '{ a = toset([{ label = "a", value = 1, on = 1 }]) }',
    '{ a = toset([{ label = "a", value = 1, on = 2 }]) }',
    ['a["a"].on: 1 > 2'],
  ],
  [
    '{ auth = { users = toset([{ name = "a", key = sensitive("1") }]) } }',
    '{ auth = { users = toset([{ name = "a", key = sensitive("2") }]) } }',
    ['auth.users["a"].key: (sensitive value) > (sensitive value)'],
  ],
  ['{ dns = ["a"] }', "{ dns = [] }", ['dns: ["a"] > []']],
  ['{ id = "1", memory = 0, dns = [] }', "{ id = later, memory = null, dns = null }", []],
  ['{ key = sensitive("a") }', '{ key = sensitive("b") }', ["key: (sensitive value) > (sensitive value)"]],
  ['{ key = sensitive("a") }', '{ key = "a" }', []],
  [
    '{ env = sensitive(["A=1", "B=2"]) }',
    '{ env = ["A=1", sensitive("B=3")] }',
    ['env["B"]: (sensitive value) > (sensitive value)'],
  ],
  ["{}", '{ env = [sensitive("c2VjcmV0cw==")] }', ["env[0]: - > (sensitive value)"]],
])("%s to %s shows %j", (before, after, rows) => expect(shown(before, after)).toEqual(rows));

test("what the author wrote shows even if unknown, and defaults fold", () => {
  expect(shown("null", '{ image = later, id = later, restart = "no" }', { configured: ["image"] })).toEqual([
    "image: - > (known after apply)",
  ]);
});

test("only the value that changed is said to force the replacement", () => {
  const rows = shown("{ ports = [{ a = 1, b = 1 }] }", "{ ports = [{ a = 2, b = 2 }] }", {
    replacePaths: [["ports", 0, "a"]],
  });
  expect(rows).toEqual(["ports[0].a: 1 > 2 !", "ports[0].b: 1 > 2"]);
});

test("a known secret is masked where it has lost its flag, and no hash goes with it", () => {
  const change = changeOf(
    "docker_container.a",
    "update",
    "{}",
    '{ url = "db://me:hunter2222@db", env = ["PIN=4711"], pin = 4711, tags = { hunter2222 = 1 } }',
  );
  expect(JSON.stringify(viewChange(change, redacting("hunter2222", "4711")))).not.toMatch(/hunter|4711|hash/);
});

test.each([0, 100])("a nested secret is masked where it is repeated, among %i others", (others) => {
  const change = changeOf(
    "a_b.c",
    "create",
    "null",
    '{ auth = [{ key = sensitive("hunter2222") }], url = "a://hunter2222@b" }',
  );
  const secrets = [
    ...secretAttributes("a_b", change.after),
    ...Array.from({ length: others }, (_, at) => `hunter22-${at}`),
  ];
  expect(viewChange(change, redacting(...secrets)).rows.map(({ after }) => after.kind)).toEqual(["secret", "secret"]);
});

test("an imported container's env shows only its names", () => {
  expect(shown('{ env = ["KEY=hunter2"] }', "{ env = [] }", { importId: "1" })).toEqual([
    'env["KEY"]: (sensitive value) > -',
  ]);
});

test("a replacement counts as Terraform counts it", () => {
  const changes = ["create", "delete-create", "update", "no-op"].map((action) =>
    changeOf("docker_container.a", action, "{}", "{}"),
  );
  expect(summarize(changes)).toMatchObject({ add: 2, change: 1, destroy: 1, stoppedContainers: 1 });
});
