import { hashSync } from "bcryptjs";
import { beforeEach, expect, test } from "vitest";
import { docker, resetEngine, startInLab } from "@/e2e/lab/engine";
import { folder } from "@/e2e/lab/folder";

beforeEach(resetEngine);

const BASE = "FROM 127.0.0.1:5000/library/alpine:3.22";
const PRIVATE = "127.0.0.1:5001/team/app:1";
const built = (options = "") =>
  `resource "docker_image" "app" {\n name = "app"\n build {\n context = "app"\n ${options}\n }\n}`;

test("a login pushes to a private registry, and one in config.json pulls and builds from it", async () => {
  const registry = folder({ users: `ada:${hashSync("opensesame", 4)}\n` });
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
  expect(await publisher.apply("-var=password=opensesame")).toContain("same = true");

  resetEngine();
  const user = folder({
    "main.tf": `resource "docker_image" "app" { name = "${PRIVATE}" }`,
    "app/Dockerfile": `FROM ${PRIVATE}`,
  });
  expect(await user.failedApply()).toContain("needs a registry login");
  user.write({
    ".docker/config.json": JSON.stringify({ auths: { "127.0.0.1:5001": { auth: btoa("ada:opensesame") } } }),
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

test("what is not supported validates, and is refused only as an instance", async () => {
  const project = folder({
    "main.tf": 'variable "n" {}\nresource "docker_plugin" "a" {\n count = var.n\n name = "a"\n}',
  });
  await project.exits(0, "plan", "-var=n=0");
  expect(await project.exits(1, "plan", "-var=n=1")).toContain("docker_plugin is not supported");
});
