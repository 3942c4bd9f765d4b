import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { enterFolder, plandock, writeFiles } from "./testing";

async function succeed(line) {
  const { code, stdout, stderr } = await plandock(line);
  expect([code, stderr]).toEqual([0, ""]);
  return stdout;
}
async function review(flags = "") {
  expect((await plandock(`plan -out=saved.plan ${flags}`)).code).toBe(0);
  return JSON.parse(await succeed("review -json saved.plan"));
}
const filesOf = (texts) => (typeof texts === "string" ? { "main.tf": texts } : texts);
async function applied(texts, flags = "") {
  enterFolder(filesOf(texts));
  expect(await plandock(`apply -auto-approve ${flags}`)).toMatchObject({ code: 0 });
}
const sentences = ({ causes }, key = "terraform_data.a") => causes[key]?.map(({ sentence }) => sentence);
const box = (name, ...lines) => `resource "terraform_data" "${name}" {\n${lines.join("\n")}\n}\n`;
const variables = (defaults) =>
  Object.entries(defaults)
    .map(([name, value]) => `variable "${name}" { default = ${JSON.stringify(value)} }\n`)
    .join("");
const xy = variables({ x: "1", y: "1" });

describe("causes", () => {
  test.each([
    ["a template", 'input = "${var.x}-${local.all.fixed}"'],
    ["one part of a local", "input = local.all.x"],
    ["a merge", "input = merge(local.all, { y = 0 }).x"],
    ["a lookup", 'input = lookup(local.all, "x", var.y)'],
    ["the branch that is taken", "input = true ? var.x : var.y"],
    ["a condition", 'input = var.x == "1" ? "a" : "b"'],
    ["a loop", 'input = [for name, value in local.all : value if name != "y"]'],
    ["a splat", "input = [local.all][*].x"],
    ["an argument that matters", "input = max(var.x + 10, var.y)"],
  ])("of two changed variables, %s leads to the one that counts", async (_what, line) => {
    await applied(`${xy}locals { all = { x = var.x, y = var.y, fixed = 1 } }\n${box("a", line)}`);
    expect(sentences(await review("-var x=2 -var y=2"))).toEqual(['var.x changed: "1" → "2"']);
  });

  test("a number that is given again as text is no cause, beside one that is", async () => {
    await applied(variables({ port: 80, x: "1" }) + box("a", 'input = "${var.port}-${var.x}"'));
    expect(sentences(await review("-var port=80 -var x=2"))).toEqual(['var.x changed: "1" → "2"']);
  });

  test("a cause has its place, and its path through modules", async () => {
    await applied({
      "main.tf": `${xy}locals { x = upper(var.x) }\nmodule "m" {\nfor_each = { k = local.x }\nsource = "./m"\nin = each.value\nother = var.y\n}\n${box("a", 'input = module.m["k"].out')}`,
      "m/main.tf": `variable "in" {}\nvariable "other" {}\noutput "out" { value = var.in }\n${box("b", "triggers_replace = var.in")}`,
    });
    const { causes } = await review("-var x=2 -var y=2");
    expect(causes['module.m["k"].terraform_data.b']).toMatchObject([
      {
        attribute: "triggers_replace",
        origin: "var.x",
        location: { file: "main.tf", line: 1 },
        path: ["var.x", "local.x", "module.m", "module.m.var.in", "module.m.terraform_data.b"],
      },
    ]);
    expect(causes["terraform_data.a"]).toMatchObject([{ origin: "var.x" }]);
  });

  test("an edit is named by its line, and a comment above it is none", async () => {
    const text = (size) =>
      `locals {\n  all = {\n    name = "a"\n    size = ${size}\n  }\n}\n${box("a", "input = local.all")}`;
    await applied(text(1));
    writeFiles({ "main.tf": `# A comment.\n${text(2)}` });
    expect((await review()).causes["terraform_data.a"]).toMatchObject([{ origin: "main.tf:5", kind: "edit" }]);
  });

  test("an edit and a variable are told apart, and so is an argument that is added or removed", async () => {
    await applied(xy + box("a", "input = [var.x, 1]") + box("b") + box("c", "input = 1"));
    writeFiles({ "main.tf": xy + box("a", "input = [var.x, 2]") + box("b", "input = 1") + box("c") });
    const found = await review("-var x=2");
    expect(sentences(found)).toEqual(['var.x changed: "1" → "2"', "main.tf:4 was edited"]);
    expect(sentences(found, "terraform_data.b")).toEqual(["input was added at main.tf:7"]);
    expect(sentences(found, "terraform_data.c")).toEqual(["input was removed from the block at main.tf:9"]);
  });

  test("only the files that changed are named, however large", async () => {
    const large = "x".repeat(2 ** 19);
    await applied({
      "main.tf":
        box("a", 'input = [templatefile("a.tftpl", {}), file("b"), filesha1("large"), filesha1("same")]') +
        box("b", 'input = [for name in fileset("src", "*") : filesha1("src/${name}")]'),
      ...{ "a.tftpl": "1", b: "1", large, same: large, "src/one": "1", "src/two": "1" },
    });
    writeFiles({ "a.tftpl": "2", large: `${large}!`, "src/zero": "1" });
    const found = await review();
    expect(sentences(found)).toEqual(["the file a.tftpl changed", "the file large changed"]);
    expect(sentences(found, "terraform_data.b")).toEqual(["the file src/zero was added"]);
  });

  test("a data source's new result is the origin, unless it was asked something else", async () => {
    await applied({
      "main.tf": `${variables({ name: "one" })}data "local_file" "f" { filename = var.name }\n${box("a", "input = data.local_file.f.content")}`,
      one: "1",
      two: "2",
    });
    expect(sentences(await review("-var name=two"))).toEqual(['var.name changed: "one" → "two"']);
    writeFiles({ one: "3" });
    expect(sentences(await review())).toEqual(['data.local_file.f.content has a new result: "1" → "3"']);
  });

  test("a replacement upstream is named with its own reason, and so are a trigger, a request and a taint", async () => {
    await applied(
      xy +
        box("up", "triggers_replace = var.x") +
        box("a", "input = terraform_data.up.id") +
        box("b", "lifecycle { replace_triggered_by = [terraform_data.up] }"),
    );
    const found = await review("-var x=2");
    expect(sentences(found)).toEqual(['terraform_data.up is replaced (var.x changed: "1" → "2")']);
    expect(found.causes["terraform_data.b"]).toMatchObject([
      { kind: "trigger", origin: "terraform_data.up", path: ["var.x", "terraform_data.up", "terraform_data.b"] },
    ]);
    expect((await review("-replace=terraform_data.up")).causes["terraform_data.up"]).toMatchObject([
      { origin: "-replace" },
    ]);
    await succeed("taint terraform_data.up");
    expect((await review()).causes["terraform_data.up"]).toMatchObject([{ origin: "taint" }]);
  });

  test.each(["timestamp", "uuid"])("%s() is an origin", async (name) => {
    await applied(`locals { now = ${name}() }\n${box("a", "triggers_replace = local.now")}`);
    expect((await review()).causes["terraform_data.a"]).toMatchObject([{ origin: `${name}()`, location: { line: 1 } }]);
  });

  test("an object that was deleted outside is the origin for what follows from it", async () => {
    await applied(
      `resource "local_file" "f" {\nfilename = "f"\ncontent = "1"\n}\n${box("a", "input = local_file.f.id")}`,
    );
    rmSync("f");
    const found = await review();
    expect(found.causes["local_file.f"]).toMatchObject([{ origin: "drift" }]);
    expect(sentences(found)).toEqual(["local_file.f is made anew (local_file.f was deleted outside Plandock)"]);
  });

  test("an unknown value of a new object is traced, and so is an instance that goes", async () => {
    const text = variables({ n: 2 }) + box("b", "count = var.n");
    await applied(text);
    writeFiles({ "main.tf": text + box("up") + box("a", "input = terraform_data.up.id") });
    const found = await review("-var n=1");
    expect(sentences(found)).toEqual(["terraform_data.up is still to be created"]);
    expect(found.causes["terraform_data.b[1]"]).toMatchObject([{ origin: "var.n" }]);
  });

  test("each object is compared with the apply that last covered it, also across a move", async () => {
    await applied(xy + box("a", "input = [var.x, var.y]") + box("b", "input = [var.x, var.y]"));
    await plandock("apply -auto-approve -target=terraform_data.b -var x=2");
    writeFiles({
      "main.tf": `${xy + box("a", "input = [var.x, var.y]") + box("c", "input = [var.x, var.y]")}moved {\nfrom = terraform_data.b\nto = terraform_data.c\n}`,
    });
    const { causes } = await review("-var x=2 -var y=2");
    expect(causes).toMatchObject({
      "terraform_data.a": [{ origin: "var.x" }, { origin: "var.y" }],
      "terraform_data.c": [{ origin: "var.y" }],
    });
  });

  test("a block that leaves its module gets another path.module", async () => {
    const block = box("a", "input = path.module");
    await applied({ "main.tf": 'module "m" { source = "./m" }', "m/main.tf": block });
    writeFiles({ "main.tf": `${block}moved {\nfrom = module.m.terraform_data.a\nto = terraform_data.a\n}` });
    expect(sentences(await review())).toEqual(["it has moved out of its module"]);
  });

  test("a secret is in no sentence, and the inputs are kept private", async () => {
    await applied(`variable "key" { sensitive = true }\n${box("a", "input = nonsensitive(var.key)")}`, "-var key=old");
    expect(sentences(await review("-var key=new"))).toEqual(["var.key changed (sensitive value)"]);
    expect(statSync(".plandock/terraform.tfstate.inputs").mode & 0o777).toBe(0o600);
    expect(readFileSync(".plandock/.gitignore", "utf8")).toBe("*\n");
  });

  test.each(["", "{", "null"])("with the kept inputs damaged to %j, the origin is unknown", async (text) => {
    await applied(xy + box("a", "input = var.x"));
    writeFileSync(".plandock/terraform.tfstate.inputs", text);
    expect((await review("-var x=2")).causes["terraform_data.a"]).toMatchObject([{ origin: "unknown" }]);
    await succeed("apply -auto-approve");
  });
});

describe("findings, with the source at hand", () => {
  test("a slip is found where it was typed, and only for a name that is declared", async () => {
    enterFolder({
      "main.tf": `${xy}locals { a = "#{var.x} #{var.none}" }\n${box("a", "count = 2", "input = local.a")}output "a" { value = local.a }\noutput "b" { value = "#{var.y}" }`,
    });
    expect((await review()).findings).toMatchObject([
      { code: "literal-interpolation", address: "terraform_data.a", location: { line: 3 } },
      { code: "literal-interpolation", address: "output.b" },
    ]);
  });

  test("a list shifts, and arithmetic on the index does not", async () => {
    await applied(
      variables({ from: 0 }) +
        box("a", "count = 2", 'triggers_replace = ["a", "b", "c"][count.index + var.from]') +
        box("b", "count = 2", "triggers_replace = count.index + var.from"),
    );
    expect((await review("-var from=1")).findings).toMatchObject([
      { code: "index-shift", address: "terraform_data.a" },
    ]);
  });

  test("the moved blocks for a renamed module leave nothing to do", async () => {
    const call = (name) => `module "${name}" {\nsource = "./m"\ncount = 2\n}`;
    await applied({
      "main.tf": call("old"),
      "m/main.tf": `resource "random_password" "p" { length = 8 }\n${box("a", "input = random_password.p.result")}`,
    });
    writeFiles({ "main.tf": call("new") });
    writeFiles({ "moved.tf": (await review()).findings.map(({ fix }) => fix).join("\n") });
    expect(await succeed("plan")).toContain("0 to add, 0 to change, 0 to destroy");
  });
});

test("the text says why, and what to do", async () => {
  await applied(xy + box("a", "input = var.x"));
  await review("-var x=2");
  expect(await succeed("review saved.plan")).toBe(
    `Updates terraform_data.a, because var.x changed: "1" → "2".
No data is erased.
Nothing becomes public.
Not undone if it fails: it changes no container that is running well.

terraform_data.a
  input: because var.x changed: "1" → "2" (main.tf:1)

No findings.
`,
  );
  await review("-var x=#{var.y}");
  expect(await succeed("review saved.plan")).toMatch(
    /warning literal-interpolation: terraform_data.a \(main.tf:4\)\n.*\n {2}Write/s,
  );
  expect(await plandock("review main.tf")).toMatchObject({ code: 1, stderr: expect.stringContaining("not a plan") });
});
