import { readFileSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { containerSchema } from "@/lib/providers/docker/container/schema";
import { docker, resetEngine } from "./lab/engine";
import { folder } from "./lab/folder";

beforeEach(resetEngine);

/** An argument's text with `§` for the part that varies, where `docker inspect` shows it, and two values with what each shows as. */
type Row = [text: string, path: string, first: string | [string, string], second: string | [string, string]];
const on = (name, path): Row => [`${name} = §`, path, "true", "false"];
const megabytes = (count): [string, string] => [`${count}`, `${count * 2 ** 20}`];

// prettier-ignore
const running: Row[] = [
  ['command = ["sleep", "§"]', "Config.Cmd", "600", "700"],
  ['entrypoint = ["/bin/§"]', "Config.Entrypoint", "env", "time"],
  ['env = ["MODE=§"]', "Config.Env", "blue", "green"],
  ['hostname = "§"', "Config.Hostname", "north", "south"],
  ['domainname = "§"', "Config.Domainname", "a.test", "b.test"],
  ['user = "§"', "Config.User", "1001", "1002"],
  ['working_dir = "§"', "Config.WorkingDir", "/tmp", "/etc"],
  ['stop_signal = "§"', "Config.StopSignal", "SIGQUIT", "SIGINT"],
  ["stop_timeout = §", "Config.StopTimeout", "7", "8"],
  on("tty", "Config.Tty"),
  on("stdin_open", "Config.OpenStdin"),
  ['labels { label = "team"; value = "§" }', "Config.Labels", "web", "ops"],
  ['healthcheck { test = ["CMD", "true"]; interval = "§" }', "Config.Healthcheck", ["90s", "90000000000"], ["2m", "120000000000"]],
  on("init", "HostConfig.Init"),
  on("publish_all_ports", "HostConfig.PublishAllPorts"),
  on("read_only", "HostConfig.ReadonlyRootfs"),
  ['ipc_mode = "§"', "HostConfig.IpcMode", "shareable", "none"],
  ['log_opts = { max-size = "§" }', "HostConfig.LogConfig", "1m", "2m"],
  ['security_opts = ["no-new-privileges:§"]', "HostConfig.SecurityOpt", "true", "false"],
  ["shm_size = §", "HostConfig.ShmSize", megabytes(16), megabytes(32)],
  ['dns = ["§"]', "HostConfig.Dns", "192.0.2.1", "192.0.2.2"],
  ['dns_opts = ["§"]', "HostConfig.DnsOptions", "rotate", "debug"],
  ['dns_search = ["§"]', "HostConfig.DnsSearch", "a.test", "b.test"],
  ['group_add = ["§"]', "HostConfig.GroupAdd", "1400", "1500"],
  ['sysctls = { "net.core.somaxconn" = "§" }', "HostConfig.Sysctls", "512", "256"],
  ['tmpfs = { "/run" = "size=§" }', "HostConfig.Tmpfs", "1m", "2m"],
  ['capabilities { add = ["§"] }', "HostConfig.CapAdd", "CHOWN", "KILL"],
  ['host { host = "db"; ip = "§" }', "HostConfig.ExtraHosts", "192.0.2.1", "2001:db8::1"],
  ['ulimit { name = "nofile"; soft = §; hard = 900 }', "HostConfig.Ulimits", "512", "256"],
  ['devices { host_path = "/dev/null"; container_path = "§" }', "HostConfig.Devices", "/dev/one", "/dev/two"],
  ['ports { internal = 80; ip = "127.0.0.1"; external = § }', "HostConfig.PortBindings", "8081", "8082"],
  ['mounts { type = "volume"; source = "§"; target = "/a" }', "HostConfig.Mounts", "one", "two"],
  ['volumes { volume_name = "§"; container_path = "/b" }', "HostConfig.Binds", "three", "four"],
  ['networks_advanced { name = "side"; aliases = ["§"] }', "NetworkSettings.Networks", "north", "west"],
  ['restart = "§"', "HostConfig.RestartPolicy", "always", "unless-stopped"],
  ["memory = §", "HostConfig.Memory", megabytes(64), megabytes(96)],
  ["memory_swap = §", "HostConfig.MemorySwap", megabytes(100), megabytes(200)],
  ["memory_reservation = §", "HostConfig.MemoryReservation", megabytes(32), megabytes(48)],
  ["cpu_shares = §", "HostConfig.CpuShares", "256", "512"],
  ['cpu_set = "§"', "HostConfig.CpusetCpus", "0", "0-0"],
  ['cpus = "§"', "HostConfig.NanoCpus", ["0.50", "500000000"], ["0.25", "250000000"]],
];

// These clash with the above, or need hardware, so their containers are created and never started.
// prettier-ignore
const created: Row[] = [
  on("privileged", "HostConfig.Privileged"),
  on("rm", "HostConfig.AutoRemove"),
  ['pid_mode = "§"', "HostConfig.PidMode", "host", ["", '""']],
  ['userns_mode = "§"', "HostConfig.UsernsMode", "host", ["", '""']],
  ['network_mode = "§"', "HostConfig.NetworkMode", "none", "side"],
  ['log_driver = "§"', "HostConfig.LogConfig", "local", "none"],
  ['runtime = "§"', "HostConfig.Runtime", "io.containerd.runc.v2", ["runc", '"runc"']],
  ['cgroup_parent = "§"', "HostConfig.CgroupParent", "one", "two"],
  ["cpu_period = §", "HostConfig.CpuPeriod", "50000", "60000"],
  ["cpu_quota = §", "HostConfig.CpuQuota", "25000", "30000"],
  ['device_requests { device_ids = ["§"] }', "HostConfig.DeviceRequests", "a.test/gpu=0", "a.test/gpu=1"],
  ['device_read_bps { path = "/dev/null"; rate = § }', "HostConfig.BlkioDeviceReadBps", "100", "200"],
  ['device_read_iops { path = "/dev/null"; rate = § }', "HostConfig.BlkioDeviceReadIOps", "100", "200"],
  ['device_write_bps { path = "/dev/null"; rate = § }', "HostConfig.BlkioDeviceWriteBps", "100", "200"],
  ['device_write_iops { path = "/dev/null"; rate = § }', "HostConfig.BlkioDeviceWriteIOps", "100", "200"],
];

// prettier-ignore
const others: Row[] = [
  ['gpus = "§"', "HostConfig.DeviceRequests", ["all", "gpu"], ["device=0,2", '["0","2"]']],
  ['restart = "on-failure"; max_retry_count = §', "HostConfig.RestartPolicy", "3", "4"],
];

const lines = (text) => text.replaceAll("; ", "\n").replace(/^(\w+) \{ ([^]*) \}$/, "$1 {\n$2\n}");
const container = (name, ...parts) =>
  `resource "docker_container" "${name}" {\n name = "${name}"\n image = "nginx:1.28-alpine"\n ${parts.map(lines).join("\n")}\n}\n`;
const inspect = (name) => JSON.parse(docker("inspect", name))[0];
const at = (info, path) => String(JSON.stringify(path.split(".").reduce((inner, step) => inner[step], info)));
const written = (row: Row, step) => row[0].replace("§", [row[step]].flat()[0]);
const shown = (row: Row, step) => [row[step]].flat().at(-1);

const groups = { running, created, others };
const configuration = (textOf: (row: Row) => string) =>
  Object.entries(groups)
    .map(([name, rows]) => container(name, `start = ${rows === running}`, ...rows.map(textOf)))
    .join("");

test("each argument reaches Docker, plans nothing afterwards, and can be changed and removed", async () => {
  docker("network", "create", "side");
  const project = folder();
  for (const step of [2, 3, undefined]) {
    project.write({ "main.tf": configuration((row) => (step ? written(row, step) : "")) });
    await project.apply();
    await project.exits(0, "plan", "-refresh-only", "-detailed-exitcode");
    await project.plansNothing();
    for (const [name, rows] of Object.entries(groups)) {
      const info = inspect(name);
      for (const row of rows) {
        if (step) expect.soft(at(info, row[1]), row[0]).toContain(shown(row, step));
        else expect.soft(at(info, row[1]), row[0]).not.toContain(shown(row, 2));
      }
    }
  }
});

test("changing or removing any one argument is a change, and an import of them all is none", async () => {
  docker("network", "create", "side");
  const project = folder({ "main.tf": configuration((row) => written(row, 2)) });
  await project.apply();

  // Each edit is planned against its own copy of the container's record, so one plan judges them all.
  const state = JSON.parse(readFileSync(`${project.path}/terraform.tfstate`, "utf8"));
  const edits = Object.entries(groups).flatMap(([name, rows]) =>
    rows.flatMap((edited) =>
      [written(edited, 3), ""].map((text) => ({
        label: text || `without ${edited[0]}`,
        record: state.resources.find((resource) => resource.name === name),
        text: container(
          name,
          `start = ${rows === running}`,
          ...rows
            .map((row) => (row === edited ? text : written(row, 2)))
            // A swap limit needs a memory limit.
            .filter((line) => text || edited[0] !== "memory = §" || !line.startsWith("memory_swap")),
        ),
      })),
    ),
  );
  const copies = folder({
    "main.tf": edits.map(({ text }, index) => text.replace(/"\w+" \{/, `"edit${index}" {`)).join(""),
    "terraform.tfstate": JSON.stringify({
      ...state,
      resources: edits.map(({ record }, index) => ({ ...record, name: `edit${index}` })),
    }),
  });
  const plan = await copies.exits(2, "plan", "-detailed-exitcode");
  expect(
    edits.filter((_, index) => !plan.includes(`# docker_container.edit${index} `)).map(({ label }) => label),
  ).toEqual([]);

  const imports = Object.keys(groups).map((name) => `import {\n to = docker_container.${name}\n id = "${name}"\n}\n`);
  const adopter = folder({ "main.tf": configuration((row) => written(row, 2)) + imports.join("") });
  expect(await adopter.exits(0, "plan")).toMatch(/3 to import, 0 to add, \d to change, 0 to destroy/);
});

test("the table leaves out only what docker inspect does not show, or the lab cannot vary", () => {
  const covered = Object.values(groups).flatMap((rows) => rows.flatMap(([text]) => text.match(/\w+/g)!));
  const settable = Object.entries(containerSchema).filter(([, field]) => "optional" in field || "fields" in field);
  expect(
    settable
      .map(([name]) => name)
      .filter((name) => !covered.includes(name))
      .sort()
      .join(" "),
  ).toBe(
    "attach cgroupns_mode container_read_refresh_timeout_milliseconds destroy_grace_seconds id logs must_run platform " +
      "remove_volumes start storage_opts timeouts upload wait wait_timeout",
  );
});

test("the order of ports is no change, but giving up a fixed one is", async () => {
  const [fixed, picked] = ["ports { internal = 80; external = 8083 }", "ports { internal = 443 }"];
  const project = folder({ "main.tf": container("web", fixed, picked) });
  await project.apply();
  project.write({ "main.tf": container("web", picked, fixed) });
  await project.plansNothing();
  project.write({ "main.tf": container("web", "ports { internal = 80 }", picked) });
  expect(await project.exits(0, "plan")).toContain("must be replaced");
});

test("a network joined by hand is drift", async () => {
  const project = folder({ "main.tf": container("web") });
  await project.apply();
  docker("network", "create", "side");
  docker("network", "connect", "side", "web");
  await project.apply();
  expect(Object.keys(inspect("web").NetworkSettings.Networks)).toEqual(["bridge"]);
});

test("a device's path in the container is its own unless it is given", async () => {
  const project = folder({
    "main.tf": container("web", 'devices { host_path = "/dev/null"; container_path = "/dev/one" }'),
  });
  await project.apply();
  project.write({ "main.tf": container("web", 'devices { host_path = "/dev/null" }') });
  await project.apply();
  expect(inspect("web").HostConfig.Devices).toMatchObject([{ PathInContainer: "/dev/null" }]);
  project.write({ "main.tf": container("web", 'devices { host_path = "/dev/null"; container_path = "/dev/null" }') });
  await project.plansNothing();
});
