// STACKS=200 runs the long form, and SEED picks other stacks.
import { beforeAll, expect, test } from "vitest";
import { docker, resetEngine } from "@/e2e/lab/engine";
import { Project } from "@/lib/engine/testing";
import { localDockerAccess } from "@/lib/providers/docker/connection/local-access";
import { builtinProviders } from "@/lib/providers/registry";
import { BASE_IMAGES, dismissStranger, disturb, expectWorking, publish, snapshot } from "./host";
import { dangles, dice, edit, filesOf, randomStack } from "./stack";

const STACKS = Number(process.env.STACKS ?? 8);
const SEED = process.env.SEED ?? "1";
const ROUNDS = 2;

beforeAll(() => {
  resetEngine();
  for (const image of BASE_IMAGES) docker("pull", "--quiet", image);
});

const errorsIn = (diagnostics) =>
  diagnostics.flatMap(({ severity, summary, detail }) => (severity === "error" ? `${summary}: ${detail}` : []));

/** Resolves to the apply's errors. */
async function deploy(project, stack, options?) {
  project.texts = filesOf(stack);
  await publish(stack);
  const { plan, diagnostics } = await project.plan(options);
  expect(errorsIn(diagnostics)).toEqual([]);
  return errorsIn((await project.applyPlan(plan)).diagnostics);
}

async function expectSettled(project, stack) {
  await expectWorking(stack, project.state.outputs);
  expect(await project.preview()).toEqual([]);
}

async function trial(project, random, prefix, story) {
  let stack = randomStack(prefix, random);
  expect(await deploy(project, stack)).toEqual([]);
  await expectSettled(project, stack);
  for (let round = 0; round < ROUNDS; round++) {
    const disturbance = random.chance(0.5) ? await disturb(stack, random) : "nothing";
    const next = structuredClone(stack);
    // A configuration that names a network which neither it nor the host has is simply wrong.
    const mayDangle = !disturbance.startsWith("prune");
    const edits = Array.from({ length: random.pick([0, 1, 2, 3]) + Number(disturbance === "nothing") }, () =>
      edit(next, random, mayDangle),
    );
    story.push(`By hand: ${disturbance}. Edits: ${edits.join(", ")}.`);

    const before = await snapshot(stack);
    const errors = await deploy(project, next);
    if (errors.length > 0) {
      expect(errors.filter((error) => !/^The \w+ is in use/.test(error))).toEqual([]);
      expect(disturbance.startsWith("hold") || dangles(next), `${errors} has a reason`).toBe(true);
      expect(await snapshot(stack)).toEqual(before);
      story.push("Refused.");
    } else await expectSettled(project, next);
    await dismissStranger(stack);
    // A container works on without the one that lent it volumes, but could not be made again.
    if (errors.length === 0 && dangles(next)) return next;
    if (errors.length === 0) stack = next;
    else {
      expect(await deploy(project, stack)).toEqual([]);
      await expectSettled(project, stack);
    }
  }
  return stack;
}

test.concurrent.each(Array.from({ length: STACKS }, (_, number) => number))(
  "in random stack %i, each apply works and leaves nothing to do, or is refused before anything stops",
  async (number) => {
    const [project, story] = [new Project(""), []];
    project.extras = { providers: builtinProviders({ docker: localDockerAccess, localFiles: false }) };
    try {
      const stack = await trial(project, dice(`${SEED} ${number}`), `s${number}`, story);
      expect(await deploy(project, stack, { mode: "destroy" })).toEqual([]);
      expect(await snapshot(stack)).toEqual({});
    } catch (error) {
      error.message += `\n${JSON.stringify(error.actual)}\n${story.join("\n")}\n${project.texts["main.tf"]}`;
      throw error;
    }
  },
);
