import { expect, test } from "vitest";
import { brief } from "@/lib/config/testing";
import { boxBlock, createFirst, failing, Project } from "@/lib/engine/testing";

const configuration = (release) =>
  boxBlock("plain", `name = "plain${release}"`) +
  boxBlock("first", "count = 2", `name = "first\${count.index}-${release}"`, createFirst) +
  boxBlock("updated", 'name = "updated"', "uses = fake_box.first[*].id") +
  boxBlock(`only${release}`, `name = "only${release}"`) +
  boxBlock(`moving${release}`, 'name = "moving"') +
  `moved {\n from = fake_box.moving${release - 1}\n to = fake_box.moving${release}\n}`;

/** What a crash would leave behind, around each journal entry and each change to the world. */
async function crashes(project) {
  const { state } = project;
  const [entries, found] = [[], []];
  const snapshot = () => found.push({ state, entries: [...entries], world: structuredClone(project.world) });
  async function append(entry) {
    entries.push(entry.slice(0, -9));
    snapshot();
    entries[entries.length - 1] = entry;
    snapshot();
  }
  project.hooks.after = snapshot;
  expect(await project.apply({}, { journal: { append } })).toEqual([]);
  return found;
}

const survivor = (texts, { state, world }) => Object.assign(new Project(texts), { state, world, made: 100 });

test.each([1, 10])(
  "after a crash at any moment, with %i calls at once, state is true and one apply converges",
  async (parallelism) => {
    const project = new Project(configuration(1));
    project.extras = { parallelism };
    await project.apply();
    project.texts = configuration(2);
    const moments = await crashes(project);
    expect(moments.length).toBeGreaterThan(20);
    for (const moment of moments) {
      const next = survivor(project.texts, moment);
      await next.settle(moment.entries);
      expect(next.recordedIds).toEqual(next.worldIds);
      expect((await next.settle(moment.entries)).state.records.size).toBe(next.world.size);
      expect(await next.apply()).toEqual([]);
      expect([await next.preview(), next.world.size]).toEqual([[], 6]);
    }
  },
);

test("an intent stays open until its object turns up, or its address is created again", async () => {
  const project = new Project(boxBlock("a", 'name = "a"'));
  const moment = (await crashes(project)).find(({ world }) => world.size === 1);
  const early = survivor(project.texts, { ...moment, world: new Map() });
  const { openEntries, state } = await early.settle(moment.entries);
  expect([openEntries.length, state.serial]).toEqual([1, 0]);

  const late = survivor(project.texts, moment);
  expect((await late.settle(openEntries)).openEntries).toEqual([]);
  expect([late.recordedIds, late.state.serial]).toEqual([["id1"], 1]);

  await early.apply();
  expect((await early.settle(openEntries)).openEntries).toEqual([]);
});

test("a connection that drops in mid-call leaves an intent to settle once it is back", async () => {
  const project = new Project(boxBlock("a", 'name = "a"'));
  Object.assign(project.hooks, {
    after: failing("create a"),
    settle: () => Promise.reject(new Error("No connection.")),
  });
  const { openEntries } = await project.applyPlan((await project.plan()).plan);
  const stillDown = await project.settle(openEntries);
  expect(stillDown.diagnostics.map(brief)).toEqual(["Interrupted change not yet settled"]);
  delete project.hooks.settle;
  await project.settle(stillDown.openEntries);
  expect(project.recordedIds).toEqual(["id1"]);
});
