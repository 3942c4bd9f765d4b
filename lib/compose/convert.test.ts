import { posix } from "node:path";
import { describe, expect, test } from "vitest";
import { positionAt } from "@/lib/hcl/source";
import { convertCompose } from "./convert";

const lineOf = ({ span, summary, detail }) =>
  `${span ? `${span.file.name}:${positionAt(span.file, span.start).line} ` : ""}${summary}: ${detail}`;

function convert(given, options = {}) {
  const all = new Map(
    Object.entries(typeof given === "string" ? { "compose.yaml": given } : given).map(([path, text]) => [
      posix.resolve("/shop", path),
      Buffer.from(text),
    ]),
  );
  const list = (folder) => {
    const inside = [...all.keys()].filter((path) => path.startsWith(`${folder}/`));
    return inside.length ? [...new Set(inside.map((path) => path.slice(folder.length + 1).split("/")[0]))] : undefined;
  };
  const { files, warnings } = convertCompose({
    source: { read: (path) => all.get(path), list },
    folder: "/shop",
    out: "/shop/tf",
    ...options,
  });
  const [main, variables, values] = ["main.tf", "variables.tf", "terraform.tfvars"].map((name) =>
    files.get(name)?.replace(/\s+/g, " ").trim(),
  );
  return { main, variables, values, warnings: warnings.map(lineOf) };
}

/** A project whose service `web` has these lines, from line 4 on. */
const web = (...lines) => `services:\n  web:\n    image: nginx\n${lines.map((line) => `    ${line}\n`).join("")}`;

function refusal(given, options) {
  try {
    convert(given, options);
  } catch (cause) {
    return cause.diagnostics.map(lineOf).join();
  }
}

test("names things as Compose does, and refers from one to another", () => {
  const { main, warnings } = convert(`${web("volumes: [data:/data]")}volumes:\n  data:\n`);
  expect(main).toContain('resource "docker_network" "default" { name = "shop_default" }');
  expect(main).toContain('resource "docker_volume" "data" { name = "shop_data" }');
  expect(main).toContain(
    'name = "shop-web-1" image = docker_image.web.image_id volumes { volume_name = docker_volume.data.name',
  );
  expect(main).toContain('networks_advanced { name = docker_network.default.name aliases = ["web"] }');
  expect(warnings).toEqual([]);
});

test.each([
  ['ports: ["[::1]:53:53/udp"]', 'ports { internal = 53 external = 53 ip = "::1" protocol = "udp" }'],
  ['ports: ["127.0.0.1::80"]', 'ports { internal = 80 ip = "127.0.0.1" }'],
  ['ports: ["${PORT:-80}:80"]', "external = var.port }"],
  ["ports: [22:22]", "internal = 22 external = 22"],
  [
    'volumes: ["./a:/a:ro,Z"]',
    'host_path = abspath("${path.module}/../a") container_path = "/a" read_only = true selinux_relabel = "Z"',
  ],
  ['volumes: ["~/a:/a"]', 'host_path = pathexpand("~/a")'],
  ['volumes: ["${PWD}/a:/a"]', 'host_path = "${abspath("${path.module}/..")}/a"'],
  ['volumes: ["/a:/a:rslave"]', 'bind_options { propagation = "rslave" }'],
  ['command: a \'b c\' "d\\"" $$E', 'command = ["a", "b c", "d\\"", "$E"]'],
  ["command: a ${FLAGS:-}", 'command = compact(["a", var.flags])'],
  ["user: '$${a} %{b} $$${C:-c}'", 'user = "$${a} %%{b} ${"$"}${var.c}"'],
  ["environment: [DEBUG]", 'env = compact([var.debug == null ? "" : "DEBUG=${var.debug}"])'],
  ["mem_limit: 1.5g", "memory = 1536"],
  ["scale: 3", 'count = 3 name = "shop-web-${count.index + 1}"'],
  [
    "profiles: [debug]",
    'count = contains(var.profiles, "debug") ? 1 : 0 name = "shop-web-1" image = docker_image.web[0].image_id',
  ],
  ["pull_policy: always", "pull_triggers = [data.docker_registry_image.web.sha256_digest]"],
  ["build: ./app", 'build { context = "${path.module}/../app" }'],
  ["build: {dockerfile_inline: FROM a}", 'dockerfile = abspath("${path.module}/web.Dockerfile")'],
  ["gpus: all", 'gpus = "all"'],
])("converts %s", (line, expected) => expect(convert(web(line)).main).toContain(expected));

test("waits for health and for completion", () => {
  const needs = "depends_on: {db: {condition: service_healthy}, job: {condition: service_completed_successfully}}";
  const { main } = convert(
    `${web(needs)}  db: {image: db, healthcheck: {test: ok, interval: 10s, timeout: 5s, retries: 10}}\n  job: {image: db}`,
  );
  expect(main).toContain("depends_on = [docker_container.db, docker_container.job]");
  expect(main).toContain("wait = true wait_timeout = 150");
  expect(main).toMatch(/attach = true must_run = false .* condition = self.exit_code == 0/);
});

describe("variables", () => {
  test("keep their defaults, and take their values from .env", () => {
    const { variables, values } = convert({
      "compose.yaml": web("user: ${A:-1}${B:-2}${COUNT:?say how many}"),
      ".env": "A=5\nB=\nCOUNT=3\nUNUSED=1",
    });
    expect(variables).toContain('variable "a" { type = string default = "1" }');
    expect(variables).toContain('variable "count_2" { description = "say how many" type = string validation {');
    expect(values).toBe('a = "5" count_2 = "3"');
  });

  test("that look like secrets are sensitive, and only the .tfvars file has their values", () => {
    const { main, variables, values } = convert({
      "compose.yaml": web("env_file: app.env", "environment: {DB_PASSWORD: hush1, API_KEY: $K, PASSWORD_FILE: /run/x}"),
      "app.env": "URL=postgres://me:hush2@db/x\nMODE=fast",
      ".env": "K=hush3",
    });
    expect(main + variables).not.toContain("hush");
    expect(values.match(/hush\d/g)).toHaveLength(3);
    expect(variables.match(/\w+(?=" \{ type = string sensitive)/g).sort()).toEqual(["db_password", "k", "url"]);
    expect(main).toContain('"PASSWORD_FILE=/run/x"');
  });

  test("of one name in two files stay apart", () => {
    const files = {
      "compose.yaml": `${web("env_file: a.env")}  db: {image: db, env_file: b.env}`,
      "a.env": "X=1",
      "b.env": "X=2",
    };
    expect(convert(files).values).toBe('x = "1" x_2 = "2"');
  });
});

test("names each key that it leaves out, with its file and line", () => {
  const { warnings } = convert({
    "compose.yaml": web("pids_limit: 5", "x-note: mine", "extends: {file: base.yaml, service: base}"),
    "base.yaml": "services:\n  base:\n    healthcheck:\n      intervall: 1s\n",
    "compose.override.yaml": "volumes:\n  idle:\n",
  });
  expect(warnings.map((line) => line.split(" ", 5).join(" "))).toEqual([
    "base.yaml:4 Not carried over: services.web.healthcheck.intervall",
    "compose.override.yaml:2 Not carried over: volumes.idle",
    "compose.yaml:4 Not carried over: services.web.pids_limit",
  ]);
});

test("merges files in order, whichever syntax each uses", () => {
  const files = {
    "a.yaml": web("environment: [A=1, B=1]", "command: [one]", "dns: 1.1.1.1", "ports: [80]", "volumes: [/a:/x]"),
    "b.yaml": web(
      "environment: {B: 2}",
      "command: [two]",
      "dns: !reset []",
      "ports: !override [81]",
      "volumes: [/b:/x]",
    ),
  };
  const { main } = convert(files, { files: ["a.yaml", "b.yaml"] });
  expect(main).toContain(
    'command = ["two"] env = [ "A=1", "B=2", ] volumes { host_path = "/b" container_path = "/x" } ports { internal = 81 } networks',
  );
});

test("reads a byte order mark and CRLF as any other file", () => {
  const files = { "compose.yaml": web("user: $A", "command: |", "  one", "  two"), ".env": 'A="1\n2"\n' };
  const windows = Object.fromEntries(
    Object.entries(files).map(([name, text]) => [name, `\ufeff${text.replaceAll("\n", "\r\n")}`]),
  );
  expect(convert(windows)).toEqual(convert(files));
});

test("copies the files of relative bind mounts when asked to", () => {
  const files = { "compose.yaml": web('volumes: ["./site:/srv:ro", "/var/log:/log"]'), "site/a/run.sh": "#!/bin/sh" };
  const { main } = convert(files, { uploads: true, out: "/shop" });
  expect(main).toContain(
    'upload { file = "/srv/a/run.sh" source = "${path.module}/site/a/run.sh" source_hash = filesha256("${path.module}/site/a/run.sh") permissions = "0755" }',
  );
  expect(main).toContain('host_path = "/var/log"');
  expect(refusal(web('volumes: ["./data:/data"]'), { uploads: true })).toContain("has no files to copy");
});

const bomb = Array.from({ length: 9 }, (_, n) => `x-${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join("\n");

test.each([
  ["services:\n\tweb: {}", "compose.yaml:2 Invalid YAML: YAML is indented with spaces"],
  ["", "must be a mapping"],
  ["services: {}", "has no services"],
  ["services: {web: {}}", "needs image or build"],
  [web("user: ${A"), "compose.yaml:4 Invalid interpolation"],
  [web("image: twice"), "compose.yaml:4 Invalid YAML: The key image is there twice"],
  [web("ports: [1-99999]"), "ports from 0 to 65535"],
  [web("depends_on: [db]"), "names the service db"],
  [web("depends_on: [web]"), "web → web"],
  [web("networks: [back]"), "not among the project's networks"],
  [web("extends: web"), "goes round in a circle"],
  ["include: [compose.yaml]", "include itself"],
  [web("env_file: gone.env"), "compose.yaml:4 No such file"],
  [{ "compose.yaml": web(), ".env": 'A=1\nB="open' }, ".env:2: Write NAME=value"],
  [{ "compose.yaml": web("command: run $PASSWORD"), ".env": "PASSWORD=a b" }, "A secret cannot be converted here"],
  [`x-0: &a0 a\n${bomb}\nservices: *a9`, "too large"],
  [{}, "No Compose file"],
])("refuses bad input %#", (given, expected) => expect(refusal(given)).toContain(expected));

test("a password that is written out beside a variable leaves main.tf", () => {
  const { main, variables, values } = convert(
    web("environment:", "  DB_URL: postgres://app:hunter2@${HOST:-db}/app", "  API_TOKEN: pre-${REST:-x}"),
  );
  expect(main).toContain("postgres://app:${var.db_url_password}@${var.host}/app");
  expect(values).toBe('db_url_password = "hunter2"');
  expect(variables.match(/"\w+"(?= \{[^}]*sensitive)/g).sort()).toEqual(['"db_url_password"', '"rest"']);
});

test("a variable in the project's name is read from the shell too, and must have a value", () => {
  const named = (name) => `name: ${name}\n${web()}`;
  expect(convert(named("shop-${STAGE:-dev}"), { environment: { STAGE: "prod" } }).main).toContain(
    '"shop-prod_default"',
  );
  expect(refusal(named("${STACK:?}"))).toContain("It needs STACK");
});

test("an anonymous volume is not erased, and it and a folder that is not made are warned of", () => {
  const { main, warnings } = convert(web("volumes: [/data, '/srv:/srv:rshared']"));
  expect(main).toContain("remove_volumes = false");
  expect(warnings).toEqual([expect.stringContaining("Volume has no name"), expect.stringContaining("is not made")]);
});
