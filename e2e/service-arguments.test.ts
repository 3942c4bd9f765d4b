import { readFileSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { docker, resetEngine } from "@/e2e/lab/engine";
import { folder } from "@/e2e/lab/folder";

beforeEach(() => {
  resetEngine();
  docker("swarm", "init", "--advertise-addr", "127.0.0.1");
});

/** Where a setting is written, with `§` for the part that varies, where `docker service inspect` shows it, and two values. */
type Row = [place: string, text: string, path: string, first: string, second: string];
const inContainer = (text, path, first, second): Row => [
  "task_spec container_spec",
  text,
  `TaskTemplate.ContainerSpec.${path}`,
  first,
  second,
];

// prettier-ignore
const rows: Row[] = [
  inContainer('command = ["§"]', "Command", "sleep", "time"),
  inContainer('args = ["§"]', "Args", "600", "700"),
  inContainer('hostname = "§"', "Hostname", "north", "south"),
  inContainer('env = { MODE = "§" }', "Env", "blue", "green"),
  inContainer('dir = "§"', "Dir", "/tmp", "/etc"),
  inContainer('user = "§"', "User", "1001", "1002"),
  inContainer('groups = ["§"]', "Groups", "1400", "1500"),
  inContainer('stop_signal = "§"', "StopSignal", "SIGQUIT", "SIGINT"),
  inContainer('stop_grace_period = "§s"', "StopGracePeriod", "7", "8"),
  inContainer('sysctl = { "net.core.somaxconn" = "§" }', "Sysctls", "512", "256"),
  inContainer('cap_add = ["§"]', "CapabilityAdd", "CAP_CHOWN", "CAP_KILL"),
  inContainer('cap_drop = ["§"]', "CapabilityDrop", "CAP_MKNOD", "CAP_SETUID"),
  inContainer('labels {; label = "team"; value = "§"; }', "Labels", "web", "ops"),
  inContainer('mounts {; type = "volume"; source = "§"; target = "/a"; }', "Mounts", "one", "two"),
  inContainer('healthcheck {; test = ["CMD", "§"]; }', "Healthcheck", "true", "date"),
  inContainer('hosts {; host = "db"; ip = "§"; }', "Hosts", "192.0.2.1", "192.0.2.2"),
  inContainer('dns_config { nameservers = ["§"] }', "DNSConfig", "192.0.2.1", "192.0.2.2"),
  ["task_spec resources", "limits { memory_bytes = § }", "TaskTemplate.Resources.Limits", "67108864", "33554432"],
  ["task_spec resources", "reservation { nano_cpus = § }", "TaskTemplate.Resources.Reservations", "2000000", "3000000"],
  ["task_spec restart_policy", 'condition = "§"', "TaskTemplate.RestartPolicy.Condition", "on-failure", "none"],
  ["task_spec restart_policy", 'delay = "§s"', "TaskTemplate.RestartPolicy.Delay", "7", "8"],
  ["task_spec restart_policy", 'window = "§s"', "TaskTemplate.RestartPolicy.Window", "7", "8"],
  ["task_spec restart_policy", "max_attempts = §", "TaskTemplate.RestartPolicy.MaxAttempts", "7", "8"],
  ["task_spec placement", 'prefs = ["node.labels.§"]', "TaskTemplate.Placement.Preferences", "rack", "zone"],
  ["task_spec placement", "max_replicas = §", "TaskTemplate.Placement.MaxReplicas", "7", "8"],
  ["task_spec placement", 'platforms {; architecture = "§"; os = "linux"; }', "TaskTemplate.Placement.Platforms", "arm64", "s390x"],
  ["task_spec", 'log_driver { name = "§" }', "TaskTemplate.LogDriver", "local", "none"],
  ["", 'labels {; label = "team"; value = "§"; }', "Labels", "web", "ops"],
  ["update_config", "parallelism = §", "UpdateConfig.Parallelism", "7", "8"],
  ["rollback_config", 'delay = "§s"', "RollbackConfig.Delay", "7", "8"],
  ["endpoint_spec", "ports {; target_port = 80; published_port = §; }", "EndpointSpec.Ports", "8091", "8092"],
];

/** No node meets the constraint, so no task starts. */
const always = [
  ["task_spec container_spec", 'image = "alpine:3.22"'],
  ["task_spec placement", 'constraints = ["node.hostname==nowhere"]'],
];

function body(settings: string[][], prefix = "") {
  const own = settings.filter(([place]) => place === prefix.trim()).map(([, text]) => text.replaceAll("; ", "\n"));
  const inner = settings.flatMap(
    ([place]) => (place.startsWith(prefix) && place.slice(prefix.length).split(" ")[0]) || [],
  );
  return [...own, ...Array.from(new Set(inner), (name) => `${name} {\n${body(settings, `${prefix}${name} `)}\n}`)].join(
    "\n",
  );
}

const service = (settings: string[][]) => ({
  "main.tf": `resource "docker_service" "queue" {\n name = "queue"\n${body([...always, ...settings])}\n}\n`,
});
const written = (chosen: Row[], step) => chosen.map((row) => [row[0], row[1].replace("§", row[step])]);
const specification = () => JSON.parse(docker("service", "inspect", "queue"))[0].Spec;
const at = (spec, path) => String(JSON.stringify(path.split(".").reduce((inner, step) => inner?.[step], spec)));

test("each argument of a service reaches Swarm, plans nothing afterwards, and can be changed and removed", async () => {
  const project = folder();
  const halves = [0, 1].map((half) => rows.filter((_, index) => index % 2 === half));
  // Removing half leaves most blocks in place, which is another case than removing them whole.
  for (const [chosen, step] of [
    [rows, 3],
    [halves[0], 4],
    [rows, 4],
    [halves[1], 3],
    [[], 3],
  ] as [Row[], number][]) {
    project.write(service(written(chosen, step)));
    await project.apply();
    await project.plansNothing();
    const spec = specification();
    for (const row of rows) {
      const found = row.slice(3).filter((value) => at(spec, row[2]).includes(value));
      expect.soft(found, row[1]).toEqual(chosen.includes(row) ? [row[step]] : []);
    }
  }
});

test("the platforms that another client took from the image are no change", async () => {
  const project = folder(
    service(
      written(
        rows.filter(([, text]) => text.startsWith("platforms")),
        3,
      ),
    ),
  );
  await project.apply();
  const state = readFileSync(`${project.path}/terraform.tfstate`, "utf8");
  project.write({ ...service([]), "terraform.tfstate": state.replace(/"private": "[^"]*"/, '"private": "bnVsbA=="') });
  await project.plansNothing();
});
