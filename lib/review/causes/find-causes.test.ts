// What is expected comes from the table of origins in docs/review.md.
import { randomBytes } from "node:crypto";
import { afterEach, expect, test, vi } from "vitest";
import { boxBlock, Project } from "@/lib/engine/testing";
import { LazyEvaluator } from "@/lib/engine/walk/lazy-evaluator";
import { redactor } from "@/lib/secrets/redact";
import { findCauses } from "./find-causes";
import { objectsOf } from "./objects";

/** Applies the texts, lets `meanwhile` change the project, and explains the next plan, with its workings and without. */
async function explain(texts, { meanwhile = () => {}, root = "", isOnRecord = true, ...options } = {}) {
  const project = new Project(texts);
  const first = await project.plan();
  expect(first.diagnostics).toEqual([]);
  const applied = { ...project.environment, variables: first.plan.variables };
  await project.applyPlan(first.plan);
  meanwhile(project);
  const { state } = project;
  const { plan, diagnostics, environment, workings } = await project.plan({ ...options, keepsWorkings: true });
  expect(diagnostics).toEqual([]);
  const objects = await objectsOf(plan, state.records.values(), environment.providers);
  const earlier = () => (isOnRecord ? applied : undefined);
  const [causes, afresh] = [workings, undefined].map((kept) => {
    const now = new LazyEvaluator({ ...environment, variables: plan.variables }, objects.planned, plan.timestamp, kept);
    return findCauses({ plan, now, objects, earlier, root, redact: redactor(randomBytes(32)) });
  });
  expect(causes).toEqual(afresh);
  return causes;
}

afterEach(() => vi.useRealTimers());

const originsOf = (causes) => causes?.map(({ origin }) => origin).sort();
const edit = (texts) => ({ meanwhile: (project) => (project.texts = texts) });
const web = (...settings) => boxBlock("web", 'name = "web"', ...settings);

const VARIABLES = ["a", "b", "c"].map((name) => `variable "${name}" { default = "${name}1" }\n`).join("");
const A_AND_B = { variables: { a: "a2", b: "b2" } };
const LOCALS = "locals {\n pair = { x = var.a, y = var.b }\n list = [var.a, var.b]\n}\n";

test.each([
  ["var.a", ["var.a"]],
  ['"${var.a}-${var.b}-${var.c}"', ["var.a", "var.b"]],
  ["upper(var.b)", ["var.b"]],
  ["local.pair.x", ["var.a"]],
  ['local.pair["y"]', ["var.b"]],
  ["local.list[1]", ["var.b"]],
  ["element(local.list, 2)", ["var.a"]],
  ['lookup(local.pair, "y", var.a)', ["var.b"]],
  ["merge(local.pair, { x = var.b }).x", ["var.b"]],
  ["coalesce(var.a, var.b)", ["var.a"]],
  ['var.c == "c1" ? var.a : var.b', ["var.a"]],
  ['var.a == "a1" ? "was" : "is"', ["var.a"]],
  ['var.a == "a1" ? var.c : var.b', ["var.a", "var.b"]],
  ['{ a1 = "was", a2 = "is" }[var.a]', ["var.a"]],
  ["[for item in local.list : upper(item)][0]", ["var.a"]],
  ['{ for key, item in local.pair : "${key}!" => item }["y!"]', ["var.b"]],
  ['join(",", [for item in ["a1", "z"] : item if item != var.a])', ["var.a"]],
  ['join(",", [local.pair][*].y)', ["var.b"]],
  ['"%{for item in local.list}${item}%{endfor}"', ["var.a", "var.b"]],
  ["var.c", undefined],
  ["length(var.a)", undefined],
])("when a and b change, %s changes because of %j", async (expression, expected) => {
  const causes = await explain(VARIABLES + LOCALS + web(`note = ${expression}`), A_AND_B);
  expect(originsOf(causes["fake_box.web"])).toEqual(expected);
});

test("a cause gives both values, the declaration's place in the upload, and the path from it", async () => {
  const texts = VARIABLES + LOCALS + web("note = local.pair.y");
  expect(await explain(texts, { ...A_AND_B, root: "infra" })).toEqual({
    "fake_box.web": [
      {
        attribute: "note",
        kind: "variable",
        origin: "var.b",
        sentence: 'var.b changed: "b1" → "b2"',
        location: { file: "infra/main.tf", line: 2 },
        path: ["var.b", "local.pair", "fake_box.web"],
      },
    ],
  });
});

test("what forces a replacement comes first", async () => {
  const causes = await explain(VARIABLES + boxBlock("web", "env = [var.a]", "name = var.b"), A_AND_B);
  expect(causes["fake_box.web"].map(({ attribute }) => attribute)).toEqual(["name", "env"]);
});

test.each(["var.secret", "nonsensitive(upper(var.secret))", "{ hunter1 = 1, hunter2 = 2 }[var.secret]"])(
  "the cause of %s shows neither value",
  async (expression) => {
    const texts = 'variable "secret" {\n default = "hunter1"\n sensitive = true\n}\n' + web(`note = ${expression}`);
    const causes = await explain(texts, { variables: { secret: "hunter2" } });
    expect(originsOf(causes["fake_box.web"])).toEqual(["var.secret"]);
    expect(JSON.stringify(causes)).not.toMatch(/hunter/i);
  },
);

test("a cause is traced into a module's instances and out again", async () => {
  const texts = {
    "main.tf": `${VARIABLES + LOCALS}module "app" {\n source = "./app"\n for_each = local.pair\n text = each.value\n}\n${web('note = module.app["y"].text')}`,
    "app/main.tf": `variable "text" {}\noutput "text" { value = var.text }\n${web("note = var.text")}`,
  };
  const causes = await explain(texts, A_AND_B);
  expect(originsOf(causes['module.app["x"].fake_box.web'])).toEqual(["var.a"]);
  expect(originsOf(causes['module.app["y"].fake_box.web'])).toEqual(["var.b"]);
  expect(originsOf(causes["fake_box.web"])).toEqual(["var.b"]);
});

test("instances of one block each get their own causes, and an edit that changes nothing for one is not among them", async () => {
  const texts = (floor) =>
    `${VARIABLES}locals { floor = ${floor} }\n` +
    web("for_each = { low = 1, high = 9 }", "note = jsonencode([max(each.value, abs(local.floor)), var.a])");
  const causes = await explain(texts(2), { ...edit(texts(3)), ...A_AND_B });
  expect(originsOf(causes['fake_box.web["low"]'])).toEqual(["main.tf:4", "var.a"]);
  expect(originsOf(causes['fake_box.web["high"]'])).toEqual(["var.a"]);
});

test("a local that is written as it was still changes with the file that it reads", async () => {
  const main = (more) => `locals { page = upper(file("page")) }\n${web("note = local.page")}${more}`;
  const causes = await explain({ "main.tf": main(""), page: "old" }, edit({ "main.tf": main("# more"), page: "new" }));
  expect(originsOf(causes["fake_box.web"])).toEqual(["page"]);
});

test("a file and an edit that change one argument are both named, and so is a source file that is read", async () => {
  const main = (tag, path) =>
    `locals { tag = "${tag}" }\n${web(`note = templatefile("${path}", { tag = local.tag })`)}`;
  const both = edit({ "main.tf": main("b", "page"), page: "new ${tag}" });
  const causes = await explain({ "main.tf": main("a", "page"), page: "old ${tag}" }, both);
  expect(originsOf(causes["fake_box.web"])).toEqual(["main.tf:1", "page"]);

  const hashed = web('note = filesha1("main.tf")');
  expect(originsOf((await explain(hashed, edit(`${hashed}# more`)))["fake_box.web"])).toEqual(["main.tf"]);
});

test.each([
  ['count = var.a == "a1" ? 1 : 0', "fake_box.web[0]", ["var.a"]],
  ["for_each = { (var.b) = 1 }", 'fake_box.web["b1"]', ["var.b"]],
  ["for_each = toset([var.b, var.c])", 'fake_box.web["b1"]', ["var.b"]],
])("%s drops %s because of %j", async (repetition, key, expected) =>
  expect(originsOf((await explain(VARIABLES + web(repetition), A_AND_B))[key])).toEqual(expected),
);

test.each([
  ["a value is edited", web('note = "a"'), web('note = "b"'), ["main.tf:3"]],
  ["an argument is added", web(), web("", 'note = "b"'), ["main.tf:4"]],
  ["an argument is removed", web('note = "a"'), web(), ["main.tf:1"]],
  ["a list gets a line", web('uses = [\n"a",\n]'), web('uses = [\n"a",\n"b",\n]'), ["main.tf:5"]],
  [
    "a local is edited",
    `${web("note = local.x")}locals { x = 1 }`,
    `${web("note = local.x")}locals { x = 2 }`,
    ["main.tf:5"],
  ],
  [
    "an argument is expanded",
    web("note = length(concat([[1, 2]]))"),
    web("note = length(concat([[1, 2]]...))"),
    ["main.tf:3"],
  ],
  [
    "one line's indent changes that of a heredoc's others",
    web("note = <<-END\n  a\n  %{if true}b\n  c%{endif}\n  END"),
    web("note = <<-END\n a\n  %{if true}b\n  c%{endif}\n  END"),
    ["main.tf:4", "main.tf:5"],
  ],
  ["only the layout changes", web('note = "a"'), `\n\n${web('note   = "a"')}`, undefined],
])("when %s", async (_, before, after, expected) =>
  expect(originsOf((await explain(before, edit(after)))["fake_box.web"])).toEqual(expected),
);

test.each([
  ['file("site/a")', { "site/a": "new" }, "the file site/a changed"],
  ['templatefile("site/a", {})', { "site/a": "new" }, "the file site/a changed"],
  ['fileexists("site/b")', { "site/a": "old", "site/b": "" }, "the file site/b was added"],
  ['fileexists("site/a")', {}, "the file site/a was removed"],
  ['length(fileset("site", "*"))', { "site/a": "old", "site/b": "" }, "the file site/b was added"],
  ['length(fileset("site", "*"))', {}, "the file site/a was removed"],
  ['file(sensitive("site/a"))', { "site/a": "new" }, "a file with a sensitive name changed"],
])("%s with the files %j: %s", async (expression, files, expected) => {
  const kept = { "main.tf": web(`note = ${expression}`), "site/kept": "" };
  const causes = await explain({ ...kept, "site/a": "old" }, edit({ ...kept, ...files }));
  expect(causes["fake_box.web"].map(({ sentence }) => sentence)).toEqual([expected]);
});

const taint = ({ state }) => state.records.set("fake_box.web", { ...state.records.get("fake_box.web"), tainted: true });

test.each([
  ["timestamp()", web("note = timestamp()"), {}],
  ["plantimestamp()", web("note = plantimestamp()"), { meanwhile: () => vi.setSystemTime(Date.now() + 60_000) }],
  ["uuid()", web("note = uuid()"), {}],
  ["taint", web(), { meanwhile: taint }],
  ["-replace", web(), { replaces: ["fake_box.web"] }],
  ["drift", web('note = "a"'), { meanwhile: ({ world }) => (world.get("id1").note = "by hand") }],
  ["drift", web(), { meanwhile: ({ world }) => world.clear() }],
  ["unknown", VARIABLES + web("note = var.a"), { ...A_AND_B, isOnRecord: false }],
])("the origin %s", async (origin, texts, options) =>
  expect(originsOf((await explain(texts, options))["fake_box.web"])).toEqual([origin]),
);

test.each([
  ["note = fake_box.base.id", "fake_box.base", "replacement"],
  ["lifecycle { replace_triggered_by = [fake_box.base] }", "fake_box.base", "trigger"],
  ["note = fake_box.base.name", "var.a", "variable"],
])("when another resource is replaced, %s has the origin %s", async (setting, origin, kind) => {
  const causes = await explain(VARIABLES + boxBlock("base", "name = var.a") + web(setting), A_AND_B);
  expect(causes["fake_box.web"]).toMatchObject([{ origin, kind, path: ["var.a", "fake_box.base", "fake_box.web"] }]);
  expect(causes["fake_box.web"][0].sentence).toContain('var.a changed: "a1" → "a2"');
});

test("an attribute lists at most 20 causes", async () => {
  const names = Array.from({ length: 25 }, (_, at) => `v${at}`);
  const declarations = names.map((name) => `variable "${name}" { default = "old" }\n`).join("");
  const texts = declarations + web(`uses = [${names.map((name) => `var.${name}`)}]`);
  const variables = Object.fromEntries(names.map((name) => [name, "new"]));
  expect((await explain(texts, { variables }))["fake_box.web"]).toHaveLength(20);
});

test("a destroy has no causes", async () => expect(await explain(web(), { mode: "destroy" })).toEqual({}));

test("what makes enabled false is the cause of the delete, and of the change in what refers to the block", async () => {
  const lifecycle = 'lifecycle { enabled = var.a == "a1" }';
  const causes = await explain(
    {
      "main.tf": `${VARIABLES}${boxBlock("extra", 'name = "extra"', lifecycle)}module "m" {\nsource = "./m"\n${lifecycle}\n}
        ${web('note = try(fake_box.extra.name, "none")')}${boxBlock("user", 'name = "user"', 'note = module.m != null ? module.m.o : "none"')}`,
      "m/main.tf": `${boxBlock("x", 'name = "x"')}output "o" { value = "o" }`,
    },
    A_AND_B,
  );
  for (const key of ["fake_box.extra", "module.m.fake_box.x", "fake_box.web", "fake_box.user"])
    expect([key, originsOf(causes[key])]).toEqual([key, ["var.a"]]);
});
