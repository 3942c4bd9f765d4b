import { createHash } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { revertTo } from "@/lib/server/history/revert";
import { resolveDrift } from "@/lib/server/state-edits/state-runs";
import { apply, approve } from "@/lib/server/testing";
import { docker, publish } from "./lab/engine";
import { folder } from "./lab/folder";
import { problems, withWorker } from "./with-worker";

const team = withWorker();
const { plan, applied, settled, changes } = team;
const planner = () => team.may("workspace.plan");

const releaseOf = (object) => docker("inspect", "--format", "{{.Config.Labels.release}}", object);
const running = (name, image, rest = "") => `
  resource "docker_container" "${name}" {
    name    = "${name}"
    image   = ${image}
    command = ["sleep", "infinity"]
    ${rest}
  }`;
const managed = (name, rest = "") =>
  `resource "docker_image" "app" {\n name = "${name}"\n ${rest}\n}${running("app", "docker_image.app.image_id")}`;
const notes = async (run) =>
  Object.fromEntries((await team.review(run)).changes.map(({ key, notes }) => [key, notes.join(" ")]));

test("the approved digest runs though the tag is published again, and a revert brings the old one back", async () => {
  const text = (trigger) => managed("shop:1", `pull_triggers = ["${trigger}"]`) + running("side", '"side:1"');
  const [shop, side] = [publish("shop:1", "one"), publish("side:1", "one")];
  const first = await plan(text("a"));
  expect(await notes(first)).toEqual({
    "docker_image.app": `Pulls shop:1@${shop}.`,
    "docker_container.app": "",
    "docker_container.side": `Pulls side:1@${side}.`,
  });
  expect(problems(first)).toBe("");
  await approve(team.admin, first);
  publish("shop:1", "two");
  publish("side:1", "two");
  await apply(team.admin, first);
  expect((await settled(first)).status).toBe("applied");
  expect(["app", "side", "shop:1", "side:1"].map(releaseOf)).toEqual(["one", "one", "one", "one"]);

  const second = await plan(text("b"));
  publish("shop:1", "three");
  await applied(second);
  expect(["app", "shop:1"].map(releaseOf)).toEqual(["two", "two"]);

  const revert = await settled(revertTo(await planner(), 1));
  expect((await notes(revert))["docker_image.app"]).toBe(`Pulls shop:1@${shop}. It is the image that was recorded.`);
  await applied(revert);
  expect(["app", "shop:1"].map(releaseOf)).toEqual(["one", "one"]);
  expect((await plan(text("a"))).status).toBe("unchanged");
});

test("putting the host back uses the recorded images, and says when one is lost", async () => {
  publish("back:1", "one");
  publish("named:1", "one");
  docker("commit", docker("create", "--name", "base", "alpine:3.22"), "local:1");
  await applied(plan(managed("back:1") + running("named", '"named:1"') + running("local", '"local:1"')));
  publish("back:1", "two");
  publish("named:1", "two");
  docker("pull", "back:1");
  docker("rm", "--force", "named", "local");
  docker("rmi", "named:1", "local:1");
  docker("tag", "alpine:3.22", "local:1");

  const repair = await settled(resolveDrift(await planner(), "repair"));
  expect(problems(repair)).toMatch(/^local:1 does not come back as it was: .*can no longer be had[^\n]*$/);
  expect(await changes(repair)).toMatchObject({ "docker_image.app": "replace" });
  await applied(repair);
  expect(["app", "named", "back:1", "named:1"].map(releaseOf)).toEqual(["one", "one", "one", "one"]);

  const revert = await settled(revertTo(await planner(), 1));
  expect(problems(revert)).toMatch(/local:1 does not come back as it was: .*The present one stays/);
});

test("an image that cannot be resolved is named, and fails no plan", async () => {
  const run = await plan(
    managed("alpine:3.22") +
      '\nresource "terraform_data" "tag" { input = "1" }' +
      running("later", '"shop:${terraform_data.tag.output}"', "depends_on = [docker_container.app]") +
      running("secret", 'sensitive("hush:1")') +
      running("unlisted", '"127.0.0.1:5000/library/shop:1"'),
  );
  expect(run.status).toBe("planned");
  expect(problems(run).split("\n")).toEqual([
    expect.stringMatching(/^An approval does not cover this image: docker_container.later.*only during the apply/),
    expect.stringMatching(/docker_container.secret.*sensitive/),
    expect.stringMatching(/docker_container.unlisted.*does not contact/),
  ]);
  expect(JSON.stringify([run, await team.review(run)])).not.toContain("hush");
});

test("a saved plan pulls its digest, and is refused if the host's own tag has moved", async () => {
  const digest = publish("saved:1", "one");
  const project = folder({ "main.tf": `variable "n" {}${running("saved", '"saved:1"', 'env = ["N=${var.n}"]')}` });
  expect(await project.exits(0, "plan", "-var=n=1", "-out=plan")).not.toContain(digest);
  expect(await project.exits(0, "review", "plan")).toContain(`Pulls saved:1@${digest}`);
  publish("saved:1", "two");
  await project.exits(0, "apply", "plan");
  expect(["saved", "saved:1"].map(releaseOf)).toEqual(["one", "one"]);

  await project.exits(0, "plan", "-var=n=2", "-out=plan");
  const before = docker("ps", "--quiet");
  docker("pull", "saved:1");
  expect(await project.exits(1, "apply", "plan")).toContain("The image has changed since the plan");
  expect(docker("ps", "--quiet")).toBe(before);
});

test("an image that turns up after the plan, in its registry or on the host, is refused before any change", async () => {
  const project = folder({ "main.tf": running("first", '"alpine:3.22"') + running("late", '"late:1"') });
  await project.exits(0, "plan", "-out=plan");
  docker("tag", "alpine:3.22", "late:1");
  expect(await project.exits(1, "apply", "plan")).toContain("The image has appeared since the plan");

  docker("rmi", "late:1");
  await project.exits(0, "plan", "-out=plan");
  publish("late:1", "unseen");
  expect(await project.exits(1, "apply", "plan")).toContain("The image has appeared since the plan");
  expect(docker("ps", "--all", "--quiet")).toBe("");
});

test("every user of a tag gets the approved image, though the tag moves in mid-apply", async () => {
  publish("shared:1", "one");
  docker("pull", "shared:1");
  const project = folder({
    "main.tf": `
      resource "docker_container" "pause" {
        name       = "pause"
        image      = "alpine:3.22"
        command    = ["sh", "-c", "until test -e /go; do sleep 0.1; done"]
        attach     = true
        must_run   = false
        depends_on = [docker_container.first]
      }
      ${running("first", '"shared:1"')}
      ${running("second", '"shared:1"', "depends_on = [docker_container.pause]")}`,
  });
  await project.exits(0, "plan", "-out=plan");
  const applying = project.exits(0, "apply", "plan");
  await expect.poll(() => docker("ps", "--quiet", "--filter=name=pause"), { timeout: 60_000 }).not.toBe("");
  docker("tag", "alpine:3.22", "shared:1");
  docker("exec", "--detach", "pause", "touch", "/go");
  await applying;
  expect(["first", "second"].map(releaseOf)).toEqual(["one", "one"]);
});

test("a tag that a provisioner of the same apply moves is left to it", async () => {
  publish("made:2", "two");
  docker("pull", "made:2");
  docker("tag", "alpine:3.22", "made:1");
  const project = folder({
    "main.tf": `
      resource "terraform_data" "build" {
        provisioner "local-exec" { command = "docker tag made:2 made:1" }
      }${running("made", '"made:1"', "depends_on = [terraform_data.build]")}`,
  });
  await project.exits(0, "plan", "-out=plan");
  expect(await project.exits(0, "review", "plan")).toContain("A provisioner runs first");
  await project.exits(0, "apply", "plan");
  expect(releaseOf("made")).toBe("two");
});

/** Publishes the release that a tag has for two processors. */
async function publishForBoth(repository, tag) {
  const [url, type] = [
    `http://127.0.0.1:5000/v2/library/${repository}`,
    "application/vnd.docker.distribution.manifest",
  ];
  const read = async (path) => (await fetch(`${url}/${path}`, { headers: { accept: `${type}.v2+json` } })).json();
  async function put(json, mediaType, address) {
    const body = JSON.stringify(json);
    const digest = `sha256:${createHash("sha256").update(body).digest("hex")}`;
    const answer = await fetch(address(digest), { method: "PUT", body, headers: { "content-type": mediaType } });
    expect(answer.status).toBe(201);
    return { mediaType, size: Buffer.byteLength(body), digest };
  }
  const manifest = await read(`manifests/${tag}`);
  const settings = await read(`blobs/${manifest.config.digest}`);
  const manifests = [];
  for (const architecture of ["amd64", "arm64"]) {
    const upload = (await fetch(`${url}/blobs/uploads/`, { method: "POST" })).headers.get("location");
    const config = await put(
      { ...settings, architecture },
      manifest.config.mediaType,
      (id) => `${upload}&digest=${id}`,
    );
    const entry = await put({ ...manifest, config }, manifest.mediaType, (id) => `${url}/manifests/${id}`);
    manifests.push({ ...entry, platform: { os: "linux", architecture } });
  }
  const mediaType = `${type}.list.v2+json`;
  await put({ schemaVersion: 2, mediaType, manifests }, mediaType, () => `${url}/manifests/${tag}`);
}

test("a digest is pulled for the platform that is asked for, though the host has it for another", async () => {
  publish("both:1", "one");
  await publishForBoth("both", "1");
  docker("pull", "--platform=linux/amd64", "both:1");
  const project = folder({
    "main.tf": 'resource "docker_image" "a" {\n name = "both:1"\n platform = "linux/arm64"\n}',
  });
  await project.exits(0, "plan", "-out=plan");
  await project.exits(0, "apply", "plan");
  expect(docker("inspect", "--format", "{{.Architecture}} {{.Config.Labels.release}}", "both:1")).toBe("arm64 one");
});

test("a service runs its digest, and keeps it through an update and an undo", async () => {
  docker("swarm", "init", "--advertise-addr=127.0.0.1");
  onTestFinished(() => void docker("swarm", "leave", "--force"));
  const digest = publish("swarm:1", "one");
  const project = folder({
    "main.tf": `
      variable "tag" { default = 1 }
      variable "label" { default = "a" }
      resource "docker_service" "app" {
        name = "app"
        labels {
          label = "note"
          value = var.label
        }
        task_spec {
          container_spec {
            image             = "swarm:\${var.tag}"
            command           = ["sleep", "infinity"]
            stop_grace_period = "1s"
          }
        }
        converge_config {
          delay   = "1s"
          timeout = tostring(var.tag) == "1" ? "2m" : "2s"
        }
      }`,
  });
  const image = () => docker("service", "inspect", "--format", "{{.Spec.TaskTemplate.ContainerSpec.Image}}", "app");
  await project.exits(0, "plan", "-out=plan");
  publish("swarm:1", "two");
  await project.exits(0, "apply", "plan");
  expect(image()).toBe(`swarm:1@${digest}`);
  expect(await project.exits(0, "plan", "-refresh-only")).not.toContain(digest);
  await project.apply("-var=label=b");
  expect(image()).toBe(`swarm:1@${digest}`);
  expect(await project.failedApply("-watch=1s", "-var=tag=missing")).toContain("undone");
  expect(image()).toBe(`swarm:1@${digest}`);
});
