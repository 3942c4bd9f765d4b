import { expect, test } from "vitest";
import { db } from "@/lib/server/database/client";
import { Prisma } from "@/lib/server/database/generated/client";
import { newProject, promoteTo } from "@/lib/server/projects/testing";
import { docker, publish } from "./lab/engine";
import { problems, withWorker } from "./with-worker";

const team = withWorker();

const running = (image) => `
  variable "stage" {}
  resource "docker_container" "app" {
    for_each = toset([var.stage])
    name     = each.key
    image    = "${image}"
    command  = ["sleep", "infinity"]
  }`;

async function forgetImages() {
  await db().resourceRevision.updateMany({ data: { image: Prisma.DbNull } });
  await db().run.updateMany({ data: { artifacts: Prisma.DbNull } });
}

test("a promotion replaces what runs another digest of the same tag, and fails if the image cannot be had", async () => {
  const { staging, prod } = await newProject(team.admin);
  function ship(workspace, stage, image) {
    team.workspace = workspace;
    return team.applied(team.plan(running(image), {}, { "terraform.tfvars": `stage = "${stage}"` }));
  }
  publish("promoted:1", "one");
  await ship(prod, "prod", "promoted:1");
  const digest = publish("promoted:1", "two");
  docker("pull", "promoted:1");
  await ship(staging, "staging", "promoted:1");
  publish("promoted:1", "three");
  // Release 0.1.0 recorded no images, so only the host knows what staging runs.
  await forgetImages();
  const read = await team.settled(promoteTo(team.admin, prod));
  expect((await team.review(read)).changes).toMatchObject([
    { kind: "replace", notes: expect.arrayContaining([expect.stringContaining(digest.slice(7, 19))]) },
  ]);
  // As if prod had a host of its own, which must pull the image.
  docker("rm", "--force", "staging");
  docker("rmi", "promoted:1");

  const run = await team.settled(promoteTo(team.admin, prod));
  expect((await team.review(run)).changes).toMatchObject([
    {
      key: 'docker_container.app["prod"]',
      kind: "replace",
      notes: expect.arrayContaining([expect.stringContaining(`Pulls promoted:1@${digest}`)]),
    },
  ]);

  await forgetImages();
  const unknown = await team.settled(promoteTo(team.admin, prod));
  expect(problems(unknown)).toMatch(/^The promoted image is not known: .* behind promoted:1/);

  // No registry has an image that was built by hand.
  docker("commit", "prod", "handmade:1");
  await ship(staging, "staging", "handmade:1");
  docker("rm", "--force", "staging");
  docker("rmi", "handmade:1");
  docker("tag", "alpine:3.22", "handmade:1");
  const failed = await team.settled(promoteTo(team.admin, prod));
  expect(failed.status).toBe("failed");
  expect(problems(failed)).toMatch(/^The promoted image cannot be had: .* That image came from no registry/);
});
