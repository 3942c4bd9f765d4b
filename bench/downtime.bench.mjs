// How long a page is away while a release replaces its container and its database. See docs/performance.md.
import { execFile, execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { LAB, labName, startLab, stopLab } from "../scripts/lab.mjs";

const [RELEASES, PORT, PROBE_MS] = [5, 8400, 10];
const TOOLS = resolve("e2e/lab/reference-tools");
const DATABASE = ["sh", "-c", "trap exit TERM; sleep 3; touch /ready; sleep 600 & wait"];

const terraform = (release) => `
terraform {
  required_providers {
    docker = { source = "kreuzwerker/docker" }
  }
}
resource "docker_image" "db" {
  name         = "alpine:3.22"
  keep_locally = true
}
resource "docker_image" "web" {
  name         = "nginx:1.28-alpine"
  keep_locally = true
}
resource "docker_network" "main" { name = "shop" }
resource "docker_container" "db" {
  name         = "db"
  image        = docker_image.db.image_id
  env          = ["RELEASE=${release}"]
  command      = ${JSON.stringify(DATABASE)}
  network_mode = docker_network.main.name
  wait         = true
  healthcheck {
    test         = ["CMD", "test", "-f", "/ready"]
    interval     = "500ms"
    start_period = "20s"
  }
}
resource "docker_container" "web" {
  name         = "web"
  image        = docker_image.web.image_id
  env          = ["RELEASE=${release}", "DB=\${docker_container.db.name}"]
  network_mode = docker_network.main.name
  ports {
    internal = 80
    external = ${PORT}
    ip       = "127.0.0.1"
  }
}`;

const compose = (release) =>
  JSON.stringify({
    name: "shop",
    services: {
      db: {
        image: "alpine:3.22",
        environment: [`RELEASE=${release}`],
        command: DATABASE,
        healthcheck: { test: ["CMD", "test", "-f", "/ready"], interval: "500ms", start_period: "20s" },
      },
      web: {
        image: "nginx:1.28-alpine",
        container_name: "web",
        environment: [`RELEASE=${release}`],
        ports: [`127.0.0.1:${PORT}:80`],
        depends_on: { db: { condition: "service_healthy" } },
      },
    },
  });

const isServed = () =>
  new Promise((done) => {
    const request = get({ host: "127.0.0.1", port: PORT, agent: false, timeout: 100 }, (response) =>
      done(response.resume().statusCode === 200),
    );
    request.on("error", () => done(false)).on("timeout", () => request.destroy());
  });

/** The longest time between two answers, from the start of `work` until the page is there after its end. */
async function longestGap(work) {
  while (!(await isServed())) await sleep(PROBE_MS);
  let [last, longest, isOver] = [performance.now(), 0, false];
  const working = work().finally(() => (isOver = true));
  for (let isUp = true; !isOver || !isUp; await sleep(PROBE_MS)) {
    isUp = await Promise.race([isServed(), working.then(() => new Promise(() => {}))]);
    if (isUp) [longest, last] = [Math.max(longest, performance.now() - last), performance.now()];
  }
  return longest / 1000;
}

async function medianGap(work) {
  const gaps = [];
  for (let release = 1; release <= RELEASES; release++) gaps.push(await longestGap(() => work(release)));
  return gaps.sort((one, other) => one - other)[RELEASES >> 1];
}

async function measure(lab) {
  const cwd = mkdtempSync(join(tmpdir(), "plandock-bench-"));
  const run = (program, ...words) => promisify(execFile)(program, words, { cwd });
  async function releasesWith(file, text, command, init) {
    execFileSync(LAB, ["reset", lab]);
    rmSync(join(cwd, "terraform.tfstate"), { force: true });
    const ship = (release) => (writeFileSync(join(cwd, file), text(release)), run(...command));
    writeFileSync(join(cwd, file), text(0));
    if (init) await run(...init);
    await ship(0);
    return medianGap(ship);
  }
  const plandock = [process.execPath, resolve("bin/plandock.js"), "apply", "-auto-approve", "-watch=1s"];
  const ours = await releasesWith("main.tf", terraform, plandock);
  const gaps = {
    Plandock: ours,
    "`docker stop`, then `docker start`": await medianGap(() => run("sh", "-c", "docker stop web && docker start web")),
    "Docker Compose": await releasesWith("compose.yaml", compose, ["docker-compose", "up", "--detach", "--wait"]),
    OpenTofu: await releasesWith("main.tf", terraform, ["tofu", "apply", "-auto-approve"], ["tofu", "init"]),
  };
  rmSync(cwd, { recursive: true });
  console.log("| release made by | the page is away for | Plandock's time against it |\n| --- | --- | --- |");
  for (const [name, gap] of Object.entries(gaps))
    console.log(`| ${name} | ${gap.toFixed(2)} s | ${(ours / gap).toFixed(2)} |`);
}

// The published port is inside the engine's network namespace, and the downloads are outside it.
if (process.env.PLANDOCK_LAB) await measure(process.env.PLANDOCK_LAB);
else {
  const lab = labName("bench");
  const env = { ...process.env, PLANDOCK_LAB: lab, DOCKER_HOST: startLab(lab) };
  process.on("exit", () => stopLab(lab)).on("SIGINT", () => process.exit(130));
  execFileSync(TOOLS, ["--compose", LAB, "exec", lab, process.execPath, import.meta.filename], {
    env,
    stdio: "inherit",
  });
}
