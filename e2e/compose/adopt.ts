// Starts each project with Docker Compose, and takes it over: with `convert -adopt`, and as the Adopt page does.
import { beforeEach, describe, expect, test } from "vitest";
import { docker, resetEngine } from "@/e2e/lab/engine";
import { withWorker } from "@/e2e/with-worker";
import { adoptUnmanaged, listUnmanaged } from "@/lib/server/adoption/adopt";
import { createRun, newRunSchema } from "@/lib/server/runs/create";
import { readSource } from "@/lib/server/uploads/sources";
import { copyOf, inspect, PROJECTS } from "./projects";

const DATA = { "data-db-1": "/var/db/mark", "data-web-1": "/cache/mark", "data-web-2": "/cache/mark" };

const starts = () =>
  Object.fromEntries(inspect("container", "--all").map(({ Name, Id, State }) => [Name, [Id, State.StartedAt]]));

function writeMarks() {
  for (const [name, path] of Object.entries(DATA)) docker("exec", name, "sh", "-c", `echo ${name} > ${path}`);
}

function expectReplacedWithMarks(before) {
  const after = starts();
  for (const [name, path] of Object.entries(DATA)) {
    expect(after[`/${name}`][0]).not.toBe(before[`/${name}`][0]);
    expect(docker("exec", name, "cat", path)).toBe(name);
  }
}

beforeEach(resetEngine);

describe("convert", () => {
  const replacing = ["image.db", "container.web[0]", "container.web[1]"].map((name) => `-replace=docker_${name}`);

  test.each(PROJECTS)("-adopt restarts nothing of %s", (project) => {
    const { compose, plandock } = copyOf(project);
    compose("up", "--detach");
    const before = starts();
    plandock("convert", "-adopt", "-out=terraform");
    plandock("-chdir=terraform", "apply", "-auto-approve");
    expect(starts()).toEqual(before);
    plandock("-chdir=terraform", "plan", "-detailed-exitcode");

    if (project !== "data") return;
    writeMarks();
    // A new image replaces the container that runs the old one.
    plandock("-chdir=terraform", "apply", "-auto-approve", ...replacing);
    expectReplacedWithMarks(before);
    plandock("-chdir=terraform", "plan", "-detailed-exitcode");
  });

  test("keeps an anonymous volume's data for the next container", () => {
    const { plandock } = copyOf("data");
    plandock("convert", "-out=terraform");
    plandock("-chdir=terraform", "apply", "-auto-approve");
    writeMarks();
    plandock("-chdir=terraform", "apply", "-auto-approve", "-replace=docker_container.web[1]");
    expect(docker("exec", "data-web-2", "cat", "/cache/mark")).toBe("data-web-2");
  });
});

describe("the Adopt page", () => {
  const team = withWorker();

  test.each(PROJECTS)("restarts nothing of %s", async (project) => {
    const { compose } = copyOf(project);
    compose("up", "--detach");
    // From now on Compose mounts the anonymous volumes of these by name.
    if (project === "data") compose("up", "--detach", "--force-recreate", "--no-deps", "web");
    const before = starts();
    const adopter = await team.may("workspace.adopt");
    const listed = await listUnmanaged(adopter);
    expect(listed.filter(({ compose }) => compose?.project !== project)).toEqual([]);
    const ids = listed.map(({ objectId }) => objectId);
    const { uploadId, path } = await adoptUnmanaged(adopter, ids);
    const { text } = await readSource(await team.may("workspace.read"), uploadId, path);
    expect(text).not.toMatch(/com\.docker\.compose|hunter2/);
    if (project === "keys") expect(text).toContain("to = docker_container.limits[1]");
    if (project === "order") expect(text).toContain("depends_on = [docker_container.migrate]");

    const plan = async (options = {}) =>
      team.settled(createRun(await team.may("workspace.plan"), newRunSchema.parse({ uploadId, options })));
    await team.applied(plan());
    expect(starts()).toEqual(before);
    expect((await plan()).status).toBe("unchanged");

    if (project !== "data") return;
    writeMarks();
    await team.applied(plan({ replaces: ["db", "web", "web_2"].map((name) => `docker_container.${name}`) }));
    expectReplacedWithMarks(before);
  });
});
