import { expect, test } from "vitest";
import { boxBlock, failing, Project } from "@/lib/engine/testing";
import { toJson } from "@/lib/values/json";

const keepsToState = true;
const files = (version, ...more) =>
  [
    boxBlock("a", 'name = "a"', `note = "v${version}"`),
    boxBlock("b", `name = "b${version}"`, "uses = [fake_box.a.id]"),
    boxBlock("c", 'name = "c"', `note = "v${version}"`),
    `output "version" { value = ${version} }\noutput "a" { value = fake_box.a.id }\n`,
    ...more,
  ].join("");
const [old, added] = ["old", "added"].map((name) => boxBlock(name, `name = "${name}"`));
const boxes = ({ world }) => Object.fromEntries([...world.values()].map((box) => [box.name, box]));

test.each([
  ["-target", (project) => project.apply({ targets: ["fake_box.c"] })],
  ["-exclude", (project) => project.apply({ excludes: ["fake_box.a", "fake_box.old", "fake_box.added"] })],
  [
    "two targets in a row",
    async (project) => {
      project.texts = files(3, added);
      await project.apply({ targets: ["fake_box.c"] });
      project.texts = files(2, added);
      await project.apply({ targets: ["fake_box.c"] });
    },
  ],
])("after %s, a plan that keeps to state restores what state has, and nothing more", async (_, applyPart) => {
  const project = new Project(files(1, old));
  await project.apply();
  project.texts = files(2, added);
  await applyPart(project);
  expect((await project.plan({ keepsToState })).plan.applyable).toBe(false);

  const version = toJson(project.state.outputs.get("version"));
  project.world.delete(boxes(project).a.id);
  boxes(project).c.note = "by hand";
  expect(await project.apply({ keepsToState })).toEqual([]);
  expect(project.log.sort()).toEqual(["create a", "update b1", "update c"]);
  const { a, b1, c } = boxes(project);
  expect(a.note).toBe("v1");
  expect(b1.uses).toEqual([a.id]);
  expect(c.note).toBe("v2");
  expect(toJson(project.state.outputs.get("version"))).toBe(version);
  expect(toJson(project.state.outputs.get("a"))).toBe(a.id);
});

test("after a failed apply, it does not try the failed step again", async () => {
  const project = new Project(files(1));
  await project.apply();
  project.texts = files(2, added);
  project.hooks.before = (step) => ["update a", "create added"].forEach((label) => failing(label)(step));
  expect(await project.apply()).not.toEqual([]);
  project.hooks = {};
  project.world.delete(boxes(project).c.id);
  expect(await project.preview({ keepsToState })).toEqual(["create fake_box.c"]);
});
