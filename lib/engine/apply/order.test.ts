import fc from "fast-check";
import { expect, test } from "vitest";
import { boxBlock, createFirst, errorsOf, Project } from "@/lib/engine/testing";

const NAMES = ["a", "b", "c", "d", "e", "f"];

/** Each block may use those before it, and the order of the blocks differs from one edit to the next. */
const configuration = fc
  .tuple(
    fc.shuffledSubarray(NAMES, { minLength: 3 }),
    fc.array(
      fc.record({
        count: fc.nat(2),
        release: fc.nat(1),
        uses: fc.subarray(NAMES),
        follows: fc.boolean(),
        first: fc.nat(3),
      }),
      { minLength: NAMES.length, maxLength: NAMES.length },
    ),
  )
  .map(([names, blocks]) =>
    names
      .map((name, index) => {
        const { count, release, uses, follows, first } = blocks[index];
        const ids = `flatten([${uses.filter((other) => names.indexOf(other) in names.slice(0, index)).map((other) => `fake_box.${other}[*].id`)}])`;
        const suffix = follows ? `\${join("", ${ids})}` : "";
        return boxBlock(
          name,
          `count = ${count}`,
          `name = "${name}${release}${suffix}"`,
          `uses = ${ids}`,
          first ? "" : createFirst,
        );
      })
      .join(""),
  );

const edit = fc.record({ text: configuration, failsAt: fc.option(fc.nat(6), { freq: 2 }) });

test("after any edits and failures the order has no cycle, state is true, and an apply leaves nothing to plan", async () => {
  const property = fc.asyncProperty(fc.array(edit, { minLength: 2, maxLength: 4 }), async (edits) => {
    const project = new Project("");
    for (const { text, failsAt } of edits) {
      project.texts = text;
      let steps = 0;
      project.hooks.before = () => (steps++ === failsAt ? Promise.reject(new Error("Out of luck.")) : undefined);
      const { plan } = await project.plan();
      const earlier = new Set();
      for (const { name, after } of plan.order) {
        expect(after.filter((other) => !earlier.has(other))).toEqual([]);
        earlier.add(name);
      }
      const errors = errorsOf((await project.applyPlan(plan)).diagnostics);
      expect(errors).toHaveLength(failsAt !== null && steps > failsAt ? 1 : 0);
      expect(project.recordedIds).toEqual(project.worldIds);
      if (errors.length === 0) expect((await project.plan()).plan.applyable).toBe(false);
    }
  });
  await fc.assert(property, { seed: 4, numRuns: 200 });
});

test("a destroy deletes nothing that is still in use", async () => {
  const property = fc.asyncProperty(configuration, configuration, async (first, second) => {
    const project = new Project(first);
    await project.apply();
    project.texts = second;
    await project.apply();
    project.hooks.after = () =>
      expect([...project.world.values()].flatMap(({ uses }) => uses).filter((id) => !project.world.has(id))).toEqual(
        [],
      );
    project.texts = first;
    expect([await project.apply({ mode: "destroy" }), project.worldIds]).toEqual([[], []]);
  });
  await fc.assert(property, { seed: 4, numRuns: 200 });
});

test.each([
  ["", ["delete b1", "delete a1", "create a2", "create b2", "update c"]],
  [createFirst, ["create a2", "create b2", "update c", "delete b1", "delete a1"]],
])("with %j in the middle, a chain is replaced as %j", async (lifecycle, expected) => {
  const chain = (release) =>
    boxBlock("a", `name = "a${release}"`) +
    boxBlock("b", `name = "b${release}"`, "uses = [fake_box.a.id]", lifecycle) +
    boxBlock("c", 'name = "c"', "uses = [fake_box.b.id]");
  const project = new Project(chain(1));
  await project.apply();
  project.texts = chain(2);
  await project.apply();
  expect(project.log).toEqual(expected);
});

// Terraform finds a cycle in both of these.
test.each([
  [
    boxBlock("a", 'name = "a1"') + boxBlock("b", 'name = "b"', "uses = [fake_box.a.id]", createFirst),
    boxBlock("a", 'name = "a2"'),
    ["create a2", "delete b", "delete a1"],
  ],
  [
    boxBlock("a", 'name = "a1"') + boxBlock("b", 'name = "b1"', "uses = [fake_box.a.id]"),
    boxBlock("a", 'name = "a2"', "uses = [fake_box.b.id]") + boxBlock("b", 'name = "b2"'),
    ["delete b1", "delete a1", "create b2", "create a2"],
  ],
])("deletes follow state where the configuration has changed (%#)", async (before, after, expected) => {
  const project = new Project(before);
  await project.apply();
  project.texts = after;
  await project.apply();
  expect(project.log).toEqual(expected);
});

test("an object that takes the name of another block's waits for that to be deleted", async () => {
  const project = new Project(boxBlock("old", 'name = "x"'));
  await project.apply();
  project.texts = boxBlock("new", 'name = "x"') + boxBlock("other", 'name = "y"');
  const { plan } = await project.plan();
  const waiting = plan.order.filter(({ after }) => after.includes("delete fake_box.old"));
  expect(waiting.map(({ name }) => name)).toEqual(["fake_box.new"]);
});

test("with one name on two hosts and both blocks renamed, each create waits for the delete on its host", async () => {
  const onBoth = (label) =>
    ["one", "two"]
      .map(
        (host) =>
          `provider "fake" {\n alias = "${host}"\n host = "${host}"\n}\n${boxBlock(`${label}_${host}`, 'name = "web"', `provider = fake.${host}`)}`,
      )
      .join("");
  const project = new Project(onBoth("old"));
  await project.apply();
  project.texts = onBoth("new");
  const { plan } = await project.plan();
  for (const host of ["one", "two"])
    expect(plan.order.find(({ name }) => name === `fake_box.new_${host}`).after).toContain(
      `delete fake_box.old_${host}`,
    );
});
