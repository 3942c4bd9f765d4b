import { readFileSync } from "node:fs";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { containerNames, docker, resetEngine } from "@/e2e/lab/engine";
import { folder } from "@/e2e/lab/folder";
import { startProxy } from "@/e2e/lab/proxy.mjs";

beforeEach(resetEngine);

/** Says that it listens, and on the signal takes a moment before it says that it has closed. */
const closing = (name, { signal = "TERM", first = "sleep 0.5" } = {}) =>
  `command = ["sh", "-c", "trap '${first}; echo ${name} >> /out/closed; exit' ${signal}; touch /out/${name}; sleep 600 & wait"]`;

const container = (name, ...rest) => `resource "docker_container" "${name}" {
  name  = "${name}"
  ${rest.some((line) => line.startsWith("image")) ? "" : 'image = "alpine:3.22"'}
  ${rest.join("\n")}
  volumes {
    host_path      = abspath("out")
    container_path = "/out"
  }
}
`;

function stack(...containers) {
  const project = folder({ "main.tf": containers.join(""), "out/closed": "" });
  const read = (name) => readFileSync(`${project.path}/${name}`, "utf8");
  return {
    ...project,
    read,
    listening: (...names) => vi.waitFor(() => names.forEach((name) => read(`out/${name}`)), 60_000),
    closed: () => read("out/closed").split("\n").filter(Boolean).sort(),
    destroy: (...args) => project.exits(0, "destroy", "-auto-approve", ...args),
  };
}

test("each container gets its stop signal and time to finish, unless destroy_grace_seconds is 0", async () => {
  docker("create", "--name", "base", "--stop-signal", "SIGQUIT", "alpine:3.22");
  docker("commit", "base", "quitting");
  docker("rm", "base");
  const project = stack(
    container("plain", closing("plain")),
    container("image", 'image = "quitting"', closing("image", { signal: "QUIT" })),
    container("init", "init = true", closing("init")),
    container("paused", closing("paused")),
    container("removing", "rm = true", closing("removing")),
    container("overdue", "stop_timeout = 1", closing("overdue", { first: "sleep 8" })),
    container("extended", "stop_timeout = 1", "destroy_grace_seconds = 60", closing("extended", { first: "sleep 2" })),
    container("killed", "destroy_grace_seconds = 0", closing("killed", { first: "sleep 8" })),
    container("restarting", 'restart = "always"', 'command = ["false"]'),
  );
  await project.apply();
  await project.listening("plain", "image", "init", "paused", "removing", "overdue", "extended", "killed");
  docker("pause", "paused");
  await project.destroy();
  expect(project.closed()).toEqual(["extended", "image", "init", "paused", "plain", "removing"]);
  expect(containerNames()).toEqual([]);
});

test("stops wait side by side, and not at all for a process that cannot hear the signal", async () => {
  const meeting = (name, other) =>
    closing(name, { first: `touch /out/${name}.told; until [ -e /out/${other}.told ]; do sleep 0.1; done` });
  const project = stack(
    container("one", meeting("one", "two")),
    container("two", meeting("two", "one")),
    container("deaf", 'command = ["sleep", "600"]'),
  );
  await project.apply();
  await project.listening("one", "two");
  const deaf = docker("inspect", "--format", "{{.Id}}", "deaf");
  const proxy = await startProxy();
  onTestFinished(proxy.stop);
  project.env.DOCKER_HOST = proxy.host;
  await project.destroy("-parallelism=1");
  expect(project.closed()).toEqual(["one", "two"]);
  expect(proxy.calls).toContain(`POST /containers/${deaf}/stop?t=0`);
});

test("a 0 that another tool left in state for a removed destroy_grace_seconds does not kill", async () => {
  const project = stack(container("db", closing("db")));
  await project.apply();
  await project.listening("db");
  const state = JSON.parse(project.read("terraform.tfstate"));
  state.resources[0].instances[0].attributes.destroy_grace_seconds = 0;
  project.write({ "terraform.tfstate": JSON.stringify(state) });
  await project.plansNothing();
  await project.destroy();
  expect(project.closed()).toEqual(["db"]);
});

test("a container with rm leaves its anonymous volume if remove_volumes is false", async () => {
  const keeping = ["rm = true", "remove_volumes = false", 'volumes { container_path = "/data" }'];
  const project = stack(container("db", ...keeping, closing("db")));
  await project.apply();
  await project.destroy();
  expect(docker("volume", "ls", "--quiet")).toMatch(/^[0-9a-f]{64}$/);
});
