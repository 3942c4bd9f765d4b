import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { containerNames, docker } from "@/e2e/lab/engine";
import { container, problems, withWorker } from "@/e2e/with-worker";
import { convertUpload } from "@/lib/evaluation/jobs/convert";
import { authorize } from "@/lib/server/access/authorize";
import { listEvents } from "@/lib/server/runs/events";
import { planWithMoves } from "@/lib/server/runs/moves";
import { apply, approve, fileSet } from "@/lib/server/testing";
import { setWatchSettings } from "@/lib/server/workspaces/settings";

const team = withWorker();

const said = ({ findings }) => findings.map(({ code, address, message }) => `${code} ${address}: ${message}`);
const sentences = async (run, key) =>
  (await team.review(run)).causes[key].map(({ attribute, sentence }) => `${attribute}: ${sentence}`);
const given = (values) => ({ variables: Object.entries(values).map(([name, text]) => ({ name, text })) });
const grantFor = (permission, { id }) => authorize(team.admin, permission, { runId: id });
const sleeper = (name, ...options) =>
  docker("run", "--detach", "--name", name, ...options, "alpine:3.22", "sleep", "infinity");

test("causes reach through a dynamic block, and to an edit, a file and the host", async () => {
  const text = (tty) =>
    `variable "stage" { default = "dev" }\nvariable "unused" { default = 1 }\nlocals { labels = { app = "a", stage = var.stage } }\n` +
    container(
      "api",
      'dynamic "labels" {\n for_each = local.labels\n content {\n label = labels.key\n value = labels.value\n }\n }',
    ) +
    container("web", `env = [file("env")]\n tty = ${tty}`) +
    container("job", "cpu_shares = 512");
  await team.applied(team.plan(text(false), {}, { env: "A=1" }));
  docker("update", "--cpu-shares", "256", "job");
  const run = await team.plan(text(true), given({ stage: "prod", unused: "2" }), { env: "A=2" });
  expect(await sentences(run, "docker_container.api")).toEqual(['labels: var.stage changed: "dev" → "prod"']);
  expect(await sentences(run, "docker_container.web")).toEqual([
    "env: the file env changed",
    "tty: main.tf:21 was edited",
  ]);
  expect(await sentences(run, "docker_container.job")).toEqual([
    "cpu_shares: docker_container.job.cpu_shares changed outside Plandock: 512 → 256",
  ]);
  expect(run.findings).toEqual([]);
});

test("the host tells what a destroy erases, and what a volume leads to", async () => {
  sleeper("base");
  docker("commit", "--change", "VOLUME /cache", "base", "with-volume");
  docker("volume", "create", "--opt", "type=none", "--opt", "o=bind", "--opt", "device=/etc/ssh", "theirs");
  const mounting = (name) => `volumes {\n volume_name = ${name}\n container_path = "/data"\n }`;
  await team.applied(
    team.plan(
      `resource "docker_volume" "v" { name = "orders" }\n${container("db", mounting("docker_volume.v.name")).replace("alpine:3.22", "with-volume")}`,
    ),
  );
  docker("exec", "db", "dd", "if=/dev/zero", "of=/data/rows", "bs=1000", "count=1500", "status=none");
  expect(said(await team.plan(container("spy", mounting('"theirs"'))))).toEqual([
    "data-loss docker_container.db: The anonymous volume at /cache (0 B) will be erased with the container that mounts it.",
    "data-loss docker_volume.v: The volume orders (1.5 MB, mounted by docker_container.db) will be erased.",
    "exposure docker_container.spy: It can change the host's /etc/ssh.",
  ]);
});

test("what a converted project has written is not lost without consent, even if it writes as it stops", async () => {
  const script = "trap 'echo last > /a.conf; exit' TERM; sleep 600 & wait";
  const files = { "a.conf": "first", "site/index": "first" };
  const compose = `services: {app: {image: "alpine:3.22", container_name: app, network_mode: none,
    command: [sh, -c, "${script}"], volumes: ["./a.conf:/a.conf", "./site:/site"]}}`;
  const converted = convertUpload(fileSet({ ...files, "compose.yaml": compose }), "shop", {});
  const plan = (request?) => team.plan(new Map(converted.changes).get("main.tf"), request, files);
  const replace = () => plan({ options: { replaces: ["docker_container.app"] } });
  await team.applied(plan());
  docker("exec", "app", "sh", "-c", "echo new > /site/own");

  await setWatchSettings(await team.may("workspace.settings"), { watchSeconds: 1, leavesFailure: false });
  const unaware = await replace();
  expect(unaware.findings).toEqual([]);
  await approve(team.admin, unaware);
  await apply(team.admin, unaware);
  expect(problems(await team.settled(unaware))).toMatch(/An uploaded file has just changed: .* \/a\.conf/);
  expect(docker("exec", "app", "cat", "/a.conf")).toBe("last");

  docker("exec", "app", "sh", "-c", "echo FIRS > /site/index");
  docker("kill", "app");
  const run = await replace();
  expect(said(run)).toEqual([
    "data-loss docker_container.app: What has been written to /a.conf and /site/index since the upload will be lost.",
  ]);
  await expect(approve(team.admin, run)).rejects.toThrow("erases data");
  await approve(team.admin, run, { acceptsDataLoss: true });
  await apply(team.admin, run);
  expect((await team.settled(run)).status).toBe("applied");
  expect(docker("exec", "app", "cat", "/a.conf", "/site/index", "/site/own")).toBe("firstfirstnew");
});

test("a file in a volume is looked at after the stop, and only then overwritten", async () => {
  const script = "trap 'test -e /flush && echo last >> /conf/key; exit' TERM; sleep 600 & wait";
  const plan = (length) =>
    team.plan(`resource "random_password" "key" { length = ${length} }
      resource "docker_volume" "conf" { name = "uploaded" }
      resource "docker_container" "app" {
        count        = 2
        name         = "app-\${count.index}"
        image        = "alpine:3.22"
        network_mode = "none"
        command      = ["sh", "-c", "${script}"]
        volumes {
          volume_name    = docker_volume.conf.name
          container_path = "/conf"
        }
        upload {
          file    = "/conf/key"
          content = random_password.key.result
        }
      }`);
  await team.applied(plan(8));
  await setWatchSettings(await team.may("workspace.settings"), { watchSeconds: 1, leavesFailure: false });
  await team.applied(plan(9));
  expect(docker("exec", "app-0", "stat", "-c%s", "/conf/key")).toBe("9");

  for (const name of containerNames()) docker("exec", name, "touch", "/flush");
  const run = await plan(10);
  expect(run.findings).toEqual([]);
  await approve(team.admin, run);
  await apply(team.admin, run);
  expect(problems(await team.settled(run))).toContain("An uploaded file has just changed");
  expect(docker("exec", "app-0", "cat", "/conf/key")).toMatch(/^.{9}last/);
});

test("the server warns of a mount from the upload, and asks no registry that is not listed", async () => {
  const images = { hub: "alpine:3.21", typo: "alpine:0.0", unlisted: "127.0.0.1:5000/library/alpine:0.0" };
  const run = await team.plan(
    Object.entries(images)
      .map(([label, name]) => `resource "docker_image" "${label}" { name = "${name}" }\n`)
      .join("") + container("api", 'volumes {\n host_path = abspath("html")\n container_path = "/html"\n }'),
  );
  expect(said(run)).toEqual([
    expect.stringMatching(/^image-missing docker_image.typo/),
    expect.stringMatching(/^upload-not-on-host docker_container.api: \/workspace\/html/),
    expect.stringMatching(/^not-checked docker_image.unlisted: .*image-missing.*does not contact 127.0.0.1:5000/),
  ]);
});

test("a run is stale if the host changes under it, and not for a change that is none of its business", async () => {
  const network = 'resource "docker_network" "n" { name = "back" }\n';
  await team.applied(team.plan(network + container("api") + container("web")));
  const text =
    network +
    container("api", "cpu_shares = 512") +
    container("web") +
    container("new", "networks_advanced { name = docker_network.n.name }");
  async function applyAfter(meanwhile) {
    const run = await team.plan(text);
    await approve(team.admin, run);
    meanwhile();
    await apply(team.admin, run);
    const { status } = await team.settled(run);
    return `${status}: ${(await listEvents(await grantFor("run.read", run))).at(-1).note}`;
  }
  expect(await applyAfter(() => docker("update", "--restart", "always", "api"))).toMatch(
    /^stale: .*docker_container.api has changed \(restart\)/,
  );
  expect(await applyAfter(() => docker("network", "rm", "back"))).toMatch(/^stale: .*docker_network.n is gone/);
  expect(await applyAfter(() => sleeper("new"))).toMatch(/^stale: .*docker_container.new has a new name-conflict/);
  expect(docker("inspect", "--format", "{{.HostConfig.CpuShares}}", "api")).toBe("0");
  docker("rm", "--force", "new");
  expect(await applyAfter(() => [docker("update", "--restart", "always", "web"), sleeper("other")])).toMatch(
    /^applied/,
  );
  expect(containerNames()).toEqual(["api", "new", "other", "web"]);
});

test("a rename is planned again as a move, also with a setting that changes in place", async () => {
  await team.applied(team.plan(container("api") + container("web")));
  const run = await team.plan(
    container("api", "cpu_shares = 512", "new_api") + container("web", "tty = true", "new_web"),
    {},
    { "moved.tf": "" },
  );
  expect(run.findings).toMatchObject([{ code: "rename", address: "docker_container.new_api" }]);
  const grant = await grantFor("run.plan-again", run);
  await expect(planWithMoves(grant, "docker_container.new_web")).rejects.toThrow("no such rename");
  expect(await team.changes(await team.settled(planWithMoves(grant)))).toEqual({
    "docker_container.new_api": "update",
    "docker_container.web": "destroy",
    "docker_container.new_web": "create",
  });
});

test.each(readdirSync("examples").filter((name) => name !== "cloud"))(
  "the %s example has no findings",
  async (name) => {
    const paths = readdirSync(`examples/${name}`, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => `${entry.parentPath}/${entry.name}`);
    const files = Object.fromEntries(
      paths.map((path) => [path.slice(`examples/${name}/`.length), readFileSync(path, "utf8")]),
    );
    const run = await team.plan("", given(name === "three-tiers" ? { store_password: "any text" } : {}), files);
    expect(run).toMatchObject({ status: "planned", findings: [] });
  },
);
