import { expect, test } from "vitest";
import { changeOf, redact } from "@/lib/review/testing";
import { summarize, viewChange } from "./changes";

function shown(before, after, rest = {}) {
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

test("an env entry whose value is not yet known keeps its name", () =>
  expect(shown('{ env = ["A=1", "URL=a"] }', '{ env = ["A=1", later] }', { configured: ["env"] })).toEqual([
    'env["URL"]: a > (known after apply)',
  ]));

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

test("a concealed value is masked, and no hash goes with it", () => {
  const after = '{ url = nonsensitive("db://me:${sensitive("hunter2")}@db"), pin = nonsensitive(sensitive(4711)) }';
  const { rows } = viewChange(changeOf("docker_container.a", "update", "{}", after), redact);
  expect(rows.map(({ after }) => after.kind)).toEqual(["secret", "secret"]);
  expect(JSON.stringify(rows)).not.toMatch(/hunter|4711|hash/);
});

test("a value that only looks like a secret shows", () => {
  expect(shown("{}", '{ image = "postgres:16", user = "postgres", key = sensitive("postgres") }')).toEqual([
    "image: - > postgres:16",
    "key: - > (sensitive value)",
    "user: - > postgres",
  ]);
});

test("a secret that moves in a list stays masked on the side that does not flag it", () => {
  const [row] = shown('{ args = ["hunter2"] }', '{ args = ["-p", sensitive("hunter2")] }');
  expect(row).toBe('args: [(sensitive value)] > ["-p", (sensitive value)]');
});

test("the start of a secret is not taken for the name of an environment variable", () => {
  expect(shown("{}", '{ env = [sensitive("x9Tq=Lm4")] }')).toEqual(["env[0]: - > (sensitive value)"]);
});

test("a concealed import id is not quoted", () => {
  const change = changeOf("a_b.c", "no-op", "{}", "{}", { importId: "hunter2", isImportIdConcealed: true });
  expect(viewChange(change, redact).notes).toEqual(["Imports (sensitive value)."]);
});

test("a check block's data source says why it is read again", () => {
  const change = changeOf("data.a_b.c", "read", "null", "{}", { reason: "read_because_check_nested" });
  expect(viewChange(change, redact).notes).toEqual(["It is read again during the apply, for its check block."]);
});

test("a replacement counts as Terraform counts it", () => {
  const changes = ["create", "delete-create", "update", "no-op"].map((action) =>
    changeOf("docker_container.a", action, "{}", "{}"),
  );
  expect(summarize(changes)).toMatchObject({ add: 2, change: 1, destroy: 1 });
});

test("a change that follows from others says once what is done about them", () => {
  const follows = ["a", "b"].map((name) => ({ need: "reconnect", key: `docker_network.${name}` }));
  const { notes } = viewChange(changeOf("docker_container.a", "update", "{}", "{}", { follows }), redact);
  expect(notes).toEqual(["It is connected to the new network."]);
});
