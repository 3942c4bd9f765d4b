import { readFileSync, symlinkSync } from "node:fs";
import { hashSync } from "bcryptjs";
import { beforeEach, expect, test } from "vitest";
import { docker, resetEngine, startInLab } from "@/e2e/lab/engine";
import { folder } from "@/e2e/lab/folder";

beforeEach(resetEngine);

const BASE = "FROM 127.0.0.1:5000/library/alpine:3.22";
const PRIVATE = "127.0.0.1:5001/team/app:1";
// Its Base64 has a "+" or a "/" wherever it stands.
const PASSWORD = "open???>>>???sesame";
const built = (options = "") =>
  `resource "docker_image" "app" {\n name = "app"\n build {\n context = "app"\n ${options}\n }\n}`;

test("a login pushes to a private registry, and one in config.json pulls and builds from it", async () => {
  const registry = folder({ users: `ada:${hashSync(PASSWORD, 4)}\n` });
  registry.write({
    config: JSON.stringify({
      version: "0.1",
      storage: { inmemory: {} },
      http: { addr: "127.0.0.1:5001" },
      auth: { htpasswd: { realm: "lab", path: `${registry.path}/users` } },
    }),
  });
  await startInLab(/listening on/, "exec", "docker-registry", "serve", `${registry.path}/config`);
  docker("pull", "alpine:3.22");
  docker("tag", "alpine:3.22", PRIVATE);
  const publisher = folder({
    "main.tf": `
      variable "password" {}
      provider "docker" {
        registry_auth {
          address  = "http://127.0.0.1:5001"
          username = "ada"
          password = var.password
        }
      }
      resource "docker_registry_image" "app" { name = "${PRIVATE}" }
      data "docker_registry_image_manifests" "app" { name = docker_registry_image.app.name }
      output "same" { value = one(data.docker_registry_image_manifests.app.manifests).sha256_digest == docker_registry_image.app.sha256_digest }`,
  });
  expect(await publisher.failedApply("-var=password=wrong")).toContain("Unable to push");
  expect(await publisher.apply(`-var=password=${PASSWORD}`)).toContain("same = true");

  resetEngine();
  const user = folder({
    "main.tf": `resource "docker_image" "app" { name = "${PRIVATE}" }`,
    "app/Dockerfile": `FROM ${PRIVATE}`,
  });
  expect(await user.failedApply()).toContain("needs a registry login");
  user.write({
    ".docker/config.json": JSON.stringify({ auths: { "127.0.0.1:5001": { auth: btoa(`ada:${PASSWORD}`) } } }),
  });
  await user.apply();
  for (const options of ["use_legacy_builder = true", ""]) {
    resetEngine();
    user.write({ "main.tf": built(options) });
    await user.apply();
  }
});

test("a build honours .dockerignore, has its secrets, and reports its steps", async () => {
  const project = folder({
    "main.tf": built('secrets {\n id = "token"\n src = "token.txt"\n}'),
    "token.txt": "opensesame",
    "app/Dockerfile": `${BASE}\nCOPY . /app\nRUN --mount=type=secret,id=token grep -q sesame /run/secrets/token`,
    "app/.dockerignore": "logs\n!logs/keep\n*.md\nDockerfile\n.dockerignore",
    ...{ "app/logs/keep": "", "app/logs/drop": "", "app/top.md": "", "app/docs/inner.md": "" },
  });
  expect(await project.apply()).toContain("COPY . /app");
  const files = docker("run", "--rm", "app", "find", "/app", "-type", "f", "!", "-name", "Dockerfile");
  expect(files.split("\n").sort()).toEqual(["/app/docs/inner.md", "/app/logs/keep"]);
});

test.each(["", "use_legacy_builder = true"])("a failed build is an error with its output (%s)", async (options) => {
  const project = folder({
    "main.tf": built(options),
    "app/Dockerfile": `${BASE}\nRUN echo $((6 * 7)) apples && false`,
  });
  expect(await project.failedApply()).toMatch(/Unable to build image app.*42 apples/);
});

test("a mistyped tag stops the apply before the running container is deleted", async () => {
  const project = folder({
    "main.tf": `
      variable "tag" {}
      resource "docker_image" "web" { name = "nginx:\${var.tag}" }
      resource "docker_container" "web" {
        name  = "web"
        image = docker_image.web.image_id
      }`,
  });
  await project.apply("-var=tag=1.27-alpine");
  const running = docker("ps", "--quiet");
  expect(await project.failedApply("-var=tag=1.28-alpnie")).toContain("Unable to pull image nginx:1.28-alpnie");
  expect(docker("ps", "--quiet")).toBe(running);
  await project.apply("-var=tag=1.28-alpine");
  expect(docker("images", "--format", "{{.Tag}}")).toBe("1.28-alpine");
});

const idOf = (name) => docker("image", "inspect", "--format", "{{.Id}}", name);
const shop = (image = "", rest = "") => `
  variable "release" { default = 1 }
  resource "docker_image" "shop" {
    name     = "shop"
    triggers = { release = var.release }
    ${image || 'build { context = "app" }'}
  }
  resource "docker_container" "shop" {
    name    = "shop"
    image   = docker_image.shop.image_id
    command = ["sleep", "600"]
  }
  ${rest}`;
/** Fails release 2 before the new image's own step. */
const FAILING = `
  resource "terraform_data" "gate" {
    input = var.release
    lifecycle {
      postcondition {
        condition     = tonumber(self.output) != 2
        error_message = "Not this one."
      }
    }
  }`;

test.each(["", "use_legacy_builder = true"])("a build moves its tags only in its own step (%s)", async (options) => {
  const build = `depends_on = [terraform_data.gate]\n build {\n context = "app"\n tag = ["shop:extra"]\n ${options}\n }`;
  const project = folder({
    "main.tf": shop(build, FAILING),
    "app/Dockerfile": `${BASE}\nCOPY page /`,
    "app/page": "1",
  });
  await project.apply();
  const first = idOf("shop");
  project.write({ "app/page": "2" });
  expect(await project.failedApply("-var=release=2")).toMatch(/Building shop.*Not this one/);
  expect(idOf("shop")).toBe(first);
  expect(idOf("shop:extra")).toBe(first);

  await project.apply("-var=release=3");
  expect(docker("exec", "shop", "cat", "/page")).toBe("2");
  expect(idOf("shop:extra")).toBe(idOf("shop"));
  // With the same files, the cache gives the image that the replacement is about to remove.
  expect((await project.apply("-var=release=4")).match(/Building shop/g)).toHaveLength(1);
  const second = idOf("shop");
  project.write({ "app/page": "3" });
  await project.apply("-var=release=5");
  expect(docker("images", "--quiet", "--no-trunc")).not.toContain(second);
});

test("a new pull moves its tag only in its own step", async () => {
  const name = "127.0.0.1:5000/moving/shop";
  function publish(image) {
    docker("pull", image);
    docker("tag", image, name);
    docker("push", name);
    docker("rmi", name, image);
  }
  const pulled = shop("depends_on = [terraform_data.gate]\n pull_triggers = [var.release]", FAILING);
  const project = folder({ "main.tf": pulled.replace('"shop"\n', `"${name}"\n`) });
  publish("alpine:3.21");
  await project.apply();
  const first = idOf(name);
  publish("alpine:3.22");
  docker("tag", first, name);
  await project.failedApply("-var=release=2");
  expect(idOf(name)).toBe(first);
  await project.apply("-var=release=3");
  expect(docker("exec", "shop", "cat", "/etc/stand-in-for")).toBe("alpine:3.22");
});

test("a build waits for the files and the base image that the same apply makes", async () => {
  const project = folder({
    "main.tf": shop(
      'depends_on = [docker_image.base]\n build { context = "app" }',
      `resource "local_file" "recipe" {
        filename = "base/Dockerfile"
        content  = "${BASE}\\nRUN echo \${var.release} > /release"
      }
      resource "docker_image" "base" {
        name     = "base"
        triggers = { recipe = local_file.recipe.id }
        build { context = "base" }
      }`,
    ),
    "app/Dockerfile": "FROM base\nRUN cp /release /seen",
  });
  await project.apply();
  await project.apply("-var=release=2");
  expect(docker("exec", "shop", "cat", "/seen")).toBe("2");
});

test("resources that declare one build share its image, which stays while one of them does", async () => {
  const project = folder({
    "main.tf": `
      variable "sites" { type = set(string) }
      variable "differ" { default = false }
      resource "docker_image" "app" {
        for_each = var.sites
        name     = "app"
        build {
          context    = "app"
          no_cache   = true
          build_args = { SITE = var.differ ? each.key : "" }
        }
      }`,
    "app/Dockerfile": `${BASE}\nRUN cat /proc/sys/kernel/random/uuid > /id`,
  });
  expect(await project.failedApply('-var=sites=["a","b"]', "-var=differ=true")).toContain("Two builds have one name");
  await project.apply('-var=sites=["a","b"]');
  const id = idOf("app");
  const recorded = () => new Set(readFileSync(`${project.path}/terraform.tfstate`, "utf8").match(/sha256:\w{64}/g));
  expect(recorded()).toEqual(new Set([id]));
  await project.apply('-var=sites=["a","c"]');
  expect(await project.apply('-var=sites=["c"]')).toContain("The image stays on the host");
  expect(idOf("app")).toBe(id);
  await project.apply("-var=sites=[]");
  expect(docker("images", "--quiet", "app")).toBe("");
});

test("a context has no file from outside it, and none of Plandock's own", async () => {
  const project = folder({
    "main.tf": built().replace('context = "app"', 'context = "."'),
    Dockerfile: `${BASE}\nCOPY . /src`,
  });
  symlinkSync("../key.txt", `${project.path}/key`);
  symlinkSync("/etc", `${project.path}/etc`);
  await project.exits(0, "apply", "-auto-approve");
  await project.exits(0, "plan", "-replace=docker_image.app", "-out=next");
  await project.exits(0, "apply", "next");
  expect(docker("run", "--rm", "app", "ls", "-A", "/src").split("\n")).toEqual(["Dockerfile", "etc", "key", "main.tf"]);
  expect(docker("run", "--rm", "app", "readlink", "/src/key")).toBe("../key.txt");
});

test("what is not supported validates, and is refused only as an instance", async () => {
  const project = folder({
    "main.tf": 'variable "n" {}\nresource "docker_plugin" "a" {\n count = var.n\n name = "a"\n}',
  });
  await project.exits(0, "plan", "-var=n=0");
  expect(await project.exits(1, "plan", "-var=n=1")).toContain("docker_plugin is not supported");
});
