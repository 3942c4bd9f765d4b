import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { containerNames, docker, resetEngine } from "@/e2e/lab/engine";
import { folder } from "@/e2e/lab/folder";

beforeEach(resetEngine);

const project = (text) => folder({ "main.tf": `variable "v" { default = "good" }\n${text}` });
const container = (name, ...rest) =>
  `resource "docker_container" "${name}" {\n name = "${name}"\n image = "alpine:3.22"\n ${rest.join("\n")}\n}\n`;
const sleeps = 'command = ["sleep", "600"]';
const changes = 'env = ["V=${var.v}"]';
/** It outlives the check just after its start, so that only the watch can catch it. */
const breaks = (first = "true") =>
  `command = ["sh", "-c", "${first}; test \${var.v} = bad || exec sleep 600; echo no luck; sleep 1; exit 3"]`;
const WATCH = "-watch=20s";
const bad = (app, watch = "-watch=3s") => app.failedApply(watch, "-var", "v=bad");
const look = (...names) =>
  docker(
    "inspect",
    "--format",
    "{{.Id}} {{.Name}} {{.State.Running}} {{.HostConfig.RestartPolicy.Name}} {{.HostConfig.Memory}}",
    ...names,
  );
const stateOf = (app) => JSON.parse(readFileSync(join(app.path, "terraform.tfstate"), "utf8"));
const volumes = () => docker("volume", "ls", "--quiet").split("\n").filter(Boolean);

test("records, files, updates, moves and deleted containers all go back", async () => {
  const shared = `
    resource "random_password" "key" {
      length  = 12
      keepers = { v = var.v }
    }
    resource "terraform_data" "note" { input = var.v }
    resource "local_file" "settings" {
      filename = "settings.txt"
      content  = var.v
    }
    output "v" { value = terraform_data.note.output }
    ${container("limited", sleeps, 'memory = var.v == "good" ? 64 : 128')}
    ${container("app", breaks(), 'env = ["KEY=${random_password.key.result}"]')}`;
  const first = `${shared}${container("dropped", sleeps, 'restart = "always"')}resource "terraform_data" "a" {}`;
  const app = project(first);
  await app.apply();
  const [before, state] = [look("app", "limited", "dropped"), stateOf(app)];

  const second = `${shared}${container("added", sleeps)}resource "terraform_data" "b" {}
    moved {
      from = terraform_data.a
      to   = terraform_data.b
    }`;
  app.write({ "main.tf": `variable "v" {}\n${second}` });
  expect(await bad(app)).toMatch(
    /app ended with exit code 3.*no luck.*The apply was undone.*app is back after \d+ s, and is well/,
  );
  expect(look("app", "limited", "dropped")).toBe(before);
  expect(containerNames()).toEqual(["app", "dropped", "limited"]);
  expect(readFileSync(join(app.path, "settings.txt"), "utf8")).toBe("good");
  const records = ({ resources, outputs }) => [
    outputs,
    resources.map(({ name, instances }) => [
      name,
      instances.map(({ attributes }) => ({ ...attributes, network_data: null })),
    ]),
  ];
  expect(records(stateOf(app))).toEqual(records(state));
  app.write({ "main.tf": `variable "v" { default = "good" }\n${first}` });
  await app.plansNothing();
});

test("a replaced network is made again, and the old containers are on it", async () => {
  const on = (reference) => `networks_advanced { name = docker_network.back.${reference} }`;
  const app = project(`
    resource "docker_network" "back" {
      name     = "back"
      internal = var.v == "bad"
    }
    output "network" { value = docker_network.back.id }
    ${container("byname", sleeps, on("name"))}
    ${container("app", breaks(), on("id"))}
    ${container("sidecar", sleeps, 'network_mode = "container:${docker_container.app.name}"')}`);
  await app.apply();
  const before = look("app", "byname", "sidecar");
  expect(await bad(app)).toContain("docker_network.back was made again from its record");
  expect(look("app", "byname", "sidecar")).toBe(before);
  expect(docker("exec", "sidecar", "ping", "-c", "1", "byname")).toContain("1 packets received");
  expect(docker("network", "inspect", "--format", "{{.Internal}} {{.Id}}", "back")).toBe(
    `false ${stateOf(app).outputs.network.value}`,
  );
  await app.plansNothing();
});

test("a container whose volume was replaced is made again, and a job and written data stay", async () => {
  const volume = (name, rest) => `resource "docker_volume" "${name}" {\n ${rest}\n}\n`;
  const mount = (name) => `volumes {\n volume_name = docker_volume.${name}.name\n container_path = "/${name}"\n}`;
  const app = project(
    volume("cache", 'name = "cache"\n labels {\n label = "v"\n value = var.v\n}') +
      volume("data", 'name = "data-${var.v}"') +
      volume("spare", 'name = "spare-${var.v}"') +
      volume("held", 'name = "held-${var.v}"') +
      container("job", 'command = ["true"]', changes, mount("held"), "must_run = false", "attach = true") +
      container(
        "app",
        breaks("echo $V > /data/file"),
        changes,
        ...["cache", "data", "spare"].map(mount),
        "depends_on = [docker_container.job]",
      ),
  );
  await app.apply();
  const output = await bad(app);
  expect(output).toContain("docker_container.app was made again from its record");
  expect(output).toContain("docker_container.job stays, as it is a job that has run");
  expect(output).toContain("docker_volume.data stays, as a container has written to it");
  expect(output).toContain("docker_volume.held stays, as a container still mounts it");
  expect(containerNames()).toEqual(["app", "job"]);
  expect(volumes()).toEqual(["cache", "data-bad", "data-good", "held-bad", "held-good", "spare-good"]);
  expect(docker("exec", "app", "cat", "/data/file")).toBe("good");

  // The mended release takes the kept volume over, and its old record does not take it away.
  app.write({
    "main.tf": readFileSync(join(app.path, "main.tf"), "utf8")
      .replace("= bad ||", "= worse ||")
      .replace("echo $V > /data/file", "true"),
  });
  await app.apply("-var", "v=bad");
  expect(docker("exec", "app", "cat", "/data/file")).toBe("bad");
  expect(volumes()).toEqual(["cache", "data-bad", "held-bad", "spare-bad"]);
});

test("a rebuilt image's name goes back to the old image", async () => {
  const app = project(`
    resource "docker_image" "own" {
      name = "own:latest"
      build {
        context    = "."
        build_args = { V = var.v }
      }
    }
    resource "docker_container" "app" {
      name  = "app"
      image = docker_image.own.name
      command = ["sh", "-c", "grep -q good /v && exec sleep 600; sleep 1; exit 3"]
    }`);
  app.write({ Dockerfile: "FROM alpine:3.22\nARG V\nRUN echo $V > /v\n" });
  await app.apply();
  const image = () => docker("image", "inspect", "--format", "{{.Id}}", "own:latest");
  const before = [look("app"), image()];
  await bad(app);
  expect([look("app"), image()]).toEqual(before);
  await app.plansNothing();
});

test("a container that is made again runs its old image, though its tag has moved", async () => {
  const commit = (label) => docker("commit", "--change", `LABEL v=${label}`, "base", "own:latest");
  docker("create", "--name", "base", "alpine:3.22");
  const old = commit("good");
  const app = project(container("app", breaks(), "rm = true").replace("alpine:3.22", "own:latest"));
  await app.apply();
  const moved = commit("bad");
  expect(await bad(app)).toContain("docker_container.app was made again from its record");
  expect(docker("inspect", "--format", "{{.Image}}", "app")).toBe(old);
  expect(docker("inspect", "--format", "{{.Id}}", "own:latest")).toBe(moved);
  await app.plansNothing();
});

test("outputs have the port that the engine picked for a container on its return", async () => {
  const app = project(`
    ${container("app", breaks(), "ports { internal = 80 }")}
    variable "same" { default = 0 }
    locals { port = docker_container.app.ports[0].external }
    output "encoded" { value = base64encode(local.port) }
    output "url" { value = "http://host:\${local.port}/\${var.v}" }
    output "same" { value = var.same }`);
  const port = () => Number(docker("port", "app", "80").match(/\d+$/m)[0]);
  await app.apply();
  const before = port();
  await app.apply("-var", `same=${before}`);
  await app.failedApply("-watch=3s", "-var", "v=bad", "-var", `same=${before}`);
  const { encoded, url, same } = stateOf(app).outputs;
  expect(port()).not.toBe(before);
  expect(atob(encoded.value)).toBe(String(port()));
  expect(url.value).toBe(`http://host:${port()}/good`);
  expect(Number(same.value)).toBe(before);
});

test("a pushed image keeps its old tag until a release has proved itself", async () => {
  const name = (tag) => `127.0.0.1:5000/undo/app:${tag}`;
  const app = project(`
    provider "docker" {
      registry_auth {
        address       = "http://127.0.0.1:5000"
        auth_disabled = true
      }
    }
    resource "docker_registry_image" "app" { name = "${name("${var.v}")}" }
    ${container("app", breaks(), changes, "depends_on = [docker_registry_image.app]")}`);
  docker("pull", "alpine:3.22");
  for (const tag of ["good", "bad", "better"]) docker("tag", "alpine:3.22", name(tag));
  await app.apply();
  await bad(app);
  expect(docker("pull", name("good"))).toContain("Digest");
  await app.apply("-watch=1s", "-var", "v=better");
  expect(docker("pull", name("better"))).toContain("Digest");
  for (const tag of ["good", "bad"]) expect(() => docker("pull", name(tag))).toThrow(/not found|unknown/);
});

test("a container that fails under create_before_destroy is taken away, and the old one never stops", async () => {
  const app = project(
    container(
      "app",
      sleeps,
      "wait = true",
      "lifecycle { create_before_destroy = true }",
      'healthcheck {\n test = ["CMD-SHELL", "echo saw ${var.v}; test ${var.v} = good"]\n interval = "200ms"\n retries = 1\n}',
    ).replace('name = "app"', 'name = "app-${var.v}"'),
  );
  await app.apply();
  const started = () => docker("inspect", "--format", "{{.State.StartedAt}}", "app-good");
  const before = started();
  expect(await bad(app, "-watch=1s")).toMatch(/fails its healthcheck.*Healthcheck, exit code 1: saw bad/);
  expect([containerNames(), started()]).toEqual([["app-good"], before]);

  app.write({ "main.tf": readFileSync(join(app.path, "main.tf"), "utf8").replace("= good", "!= bad") });
  expect(await app.apply("-watch=1s", "-var", "v=better")).toMatch(/app \(deposed object \w+\): Destroying/);
});

test("containers that left a network whose successor cannot be made get back on, by an undo or the next apply", async () => {
  const app = project(`
    resource "docker_network" "back" {
      name    = "back"
      options = var.v == "bad" ? { "com.docker.network.bridge.enable_icc" = "maybe" } : {}
    }
    ${container("block", sleeps, "networks_advanced { name = docker_network.back.name }")}
    ${container("mode", sleeps, "network_mode = docker_network.back.name")}
    output "address" { value = docker_container.block.network_data[0].ip_address }`);
  await app.apply();
  const before = look("block", "mode");
  const ping = () => docker("exec", "mode", "ping", "-c", "1", "block");
  expect(await bad(app, "-watch=1s")).toMatch(/The apply was undone.*block is back after \d+ s, and is well/);
  expect(ping()).toContain("1 packets received");

  await app.failedApply("-var", "v=bad");
  await app.apply("-target=docker_network.back");
  await app.apply();
  expect(look("block", "mode")).toBe(before);
  expect(ping()).toContain("1 packets received");
  await app.plansNothing();
});

test("a container that had to go with a volume that it had borrowed is not passed over", async () => {
  const app = project(`
    variable "lenders" { default = 1 }
    resource "docker_volume" "rows" {
      name        = "rows"
      driver_opts = var.v == "bad" ? { size = "much" } : null
    }
    ${container("lender", sleeps, "count = var.lenders", 'volumes {\n volume_name = "rows"\n container_path = "/rows"\n}')}
    ${container("borrower", sleeps, 'env = ["V=${docker_volume.rows.mountpoint}${var.v}"]', 'volumes { from_container = "lender" }')}`);
  await app.apply();
  await app.apply("-var", "lenders=0");
  app.write({ "main.tf": readFileSync(join(app.path, "main.tf"), "utf8").replace(/volumes { from.*/, "") });
  expect(await app.failedApply("-watch=1s", "-var", "lenders=0", "-var", "v=bad")).toMatch(
    /partly undone.*borrower could not be put back, and does not run/,
  );
});

test("an image and a volume that were on the host before stay there, and off the record", async () => {
  const app = project(`
    resource "docker_image" "own" { name = "own:\${var.v}" }
    resource "docker_volume" "found" {
      count = var.v == "bad" ? 1 : 0
      name  = "found"
    }
    ${container("app", breaks()).replace('"alpine:3.22"', "docker_image.own.image_id")}`);
  docker("pull", "alpine:3.22");
  for (const tag of ["own:good", "own:bad"]) docker("tag", "alpine:3.22", tag);
  docker("volume", "create", "found");
  await app.apply();
  expect(await bad(app)).toContain("docker_volume.found[0] stays, as it was there before this run");
  expect(docker("images", "--format", "{{.Tag}}", "own").split("\n").sort()).toEqual(["bad", "good"]);
  expect(volumes()).toEqual(["found"]);
  await app.plansNothing();
});

test("an old container that dies on its return is not called well", async () => {
  const app = project(
    container(
      "app",
      breaks("test -e /ran && exit 4; touch /ran"),
      "wait = true",
      'healthcheck {\n test = ["CMD", "true"]\n interval = "200ms"\n}',
    ),
  );
  await app.apply();
  expect(await bad(app)).toMatch(/app is back after \d+ s, but ended with exit code 4/);
});

test("a container is not stopped if its successor cannot be made, with or without a watch", async () => {
  const app = project(
    container("app", sleeps, 'upload {\n file = var.v == "bad" ? "/etc/passwd/x" : "/x"\n content = "x"\n}'),
  );
  await app.apply();
  const started = () => docker("inspect", "--format", "{{.Id}} {{.State.StartedAt}}", "app");
  const before = started();
  await app.failedApply("-var", "v=bad");
  await bad(app, "-watch=1s");
  expect([containerNames(), started()]).toEqual([["app"], before]);
  await app.plansNothing();
});

test("uploads into a volume go back before the old container starts, also if one of them fails", async () => {
  const app = project(
    container(
      "app",
      'command = ["sh", "-c", "grep good /conf/a && exec sleep 600"]',
      'volumes {\n volume_name = "conf"\n container_path = "/conf"\n}',
      'upload {\n file = "/conf/a"\n source = "${var.v}.txt"\n}',
      'upload {\n file = var.v == "worse" ? "/conf/good/x" : "/conf/${var.v}"\n content = "x"\n}',
    ),
  );
  app.write({ "good.txt": "good", "bad.txt": "bad", "worse.txt": "worse" });
  await app.apply();
  const before = look("app");
  expect(await bad(app)).toMatch(/and is well\. The release's upload of \/conf\/bad could not be taken back/);
  expect(await app.failedApply("-watch=1s", "-var", "v=worse")).toMatch(/Unable to upload.*app is back .* and is well/);
  expect([containerNames(), look("app"), docker("exec", "app", "cat", "/conf/a")]).toEqual([["app"], before, "good"]);
});

test("a container that ends at once is not taken for a job", async () => {
  const app = project(container("app", 'command = var.v == "bad" ? ["false"] : ["sleep", "600"]'));
  await app.apply();
  const before = look("app");
  await bad(app);
  expect([containerNames(), look("app")]).toEqual([["app"], before]);
});

test("a first apply is not undone: its failed container stays, tainted", async () => {
  const app = project(container("app", breaks()));
  expect(await bad(app, WATCH)).not.toContain("undone");
  expect(containerNames()).toEqual(["app"]);
  expect(await app.exits(0, "plan", "-var", "v=bad")).toContain("is tainted");
});

test("a container that was failing already causes no undo", async () => {
  const sick = 'healthcheck {\n test = ["CMD", "false"]\n interval = "200ms"\n retries = 1\n}';
  const app = project(container("sick", sleeps, changes, sick) + container("app", sleeps, changes));
  await app.apply();
  await expect
    .poll(() => docker("inspect", "--format", "{{.State.Health.Status}}", "sick"), { timeout: 60_000 })
    .toBe("unhealthy");
  expect(await bad(app, "-watch=1s")).toMatch(/Container still fails.*It was not well before this run either/);
  expect(docker("exec", "app", "sh", "-c", "echo $V")).toBe("bad");
  expect(containerNames()).toEqual(["app", "sick"]);
});

test("a Swarm service goes back to its old task and config", async () => {
  docker("swarm", "init", "--advertise-addr", "127.0.0.1");
  const app = project(`
    resource "docker_config" "settings" {
      name = "settings-\${var.v}"
      data = base64encode(var.v)
    }
    resource "docker_service" "app" {
      name = "app"
      task_spec {
        container_spec {
          image             = "alpine:3.22"
          command           = ["sh", "-c", "grep -q good /settings && exec sleep 600; exit 3"]
          stop_grace_period = "1s"
          configs {
            config_id = docker_config.settings.id
            file_name = "/settings"
          }
        }
      }
    }`);
  await app.apply("-watch=1s");
  const configs = () => docker("config", "ls", "--format", "{{.ID}} {{.Name}}");
  const before = configs();
  expect(await bad(app)).toMatch(/docker_service.app is back.*and is well/);
  expect(configs()).toBe(before);
  await app.plansNothing();
});

test("-watch takes a duration", async () =>
  expect(await project("").failedApply("-watch=soon")).toContain("Invalid -watch option"));
