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
  const [main, variables, values, imports] = ["main.tf", "variables.tf", "terraform.tfvars", "imports.tf"].map((name) =>
    files.get(name)?.replace(/\s+/g, " ").trim(),
  );
  return { main, variables, values, imports, warnings: warnings.map(lineOf) };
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
    'name = "shop-web-1" image = docker_image.web.image_id remove_volumes = false volumes { volume_name = docker_volume.data.name',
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

  test("that are made from a secret are sensitive, however far from it", () => {
    const { variables } = convert({
      "compose.yaml": web(
        "env_file: app.env",
        "user: $ARGS $MORE $PLAIN $LATE",
        "environment: {OWN: $MORE, API_KEY: $K}",
      ),
      ".env": "REDIS_PASSWORD=hush\nARGS=--requirepass ${REDIS_PASSWORD}\nMORE=$ARGS -v\nK=k\nLATE=-$K\nN=1\nPLAIN=$N",
      "app.env":
        "TOKEN=hush\nHEADER=Bearer $TOKEN\nOUTER=$ARGS\nVIA=$OWN\nFALLBACK=${DB_PASSWORD:-hush}\nFLAG=${TOKEN:+on}",
    });
    expect(variables.match(/\w+(?=" \{ type = string \})/g).sort()).toEqual(["flag", "plain"]);
    expect(variables.match(/sensitive/g)).toHaveLength(9);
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
    'command = ["two"] env = [ "A=1", "B=2", ] remove_volumes = false volumes { host_path = "/b" container_path = "/x" } ports { internal = 81 } networks',
  );
});

test("reads a byte order mark and CRLF as any other file", () => {
  const files = { "compose.yaml": web("user: $A", "command: |", "  one", "  two"), ".env": 'A="1\n2"\n' };
  const windows = Object.fromEntries(
    Object.entries(files).map(([name, text]) => [name, `\ufeff${text.replaceAll("\n", "\r\n")}`]),
  );
  expect(convert(windows)).toEqual(convert(files));
});

describe("for a host that lacks the files", () => {
  const copying = (files) => convert(files, { uploads: true, out: "/shop" });

  test.each(["./site", "${PWD}/site"])("copies %s in", (source) => {
    const { main } = copying({
      "compose.yaml": web(`volumes: ["${source}:/srv:ro", "/var/log:/log"]`),
      "site/a/run.sh": "#!/bin/sh",
    });
    expect(main).toContain(
      'upload { file = "/srv/a/run.sh" source = "${path.module}/site/a/run.sh" source_hash = filesha256("${path.module}/site/a/run.sh") permissions = "0755" }',
    );
    expect(main).toContain('host_path = "/var/log"');
  });

  test("makes a volume of a folder that is written to, which its readers share", () => {
    const { main, warnings } = copying({
      "compose.yaml": `${web('volumes: ["./data:/app", "./db:/db"]')}  reader: {image: a, volumes: ["./data:/in:ro"]}`,
      "data/seed.py": "",
      "db/.gitkeep": "",
    });
    expect(main).toContain('resource "docker_volume" "db" { name = "shop_db" }');
    expect(main).toContain('volume_name = docker_volume.data.name container_path = "/in" read_only = true');
    expect(main.match(/(?<=upload \{ file = )\S+/g)).toEqual(['"/app/seed.py"']);
    expect(warnings).toEqual([expect.stringContaining("copied in"), expect.stringContaining("starts empty")]);
  });

  test("gives each copy of a writable mount the digest by which a plan tells that it has changed", () => {
    const { main } = copying({
      "compose.yaml": web('volumes: ["./acme.json:/acme.json", "./conf:/config"]'),
      "acme.json": "{}",
      "conf/app.conf": "",
    });
    expect(main.match(/(?<=source_hash = filesha256\("\$\{path.module\}\/)[^"]+/g)).toEqual([
      "acme.json",
      "conf/app.conf",
    ]);
  });

  test.each([
    ["./nginx.conf:/etc/nginx.conf", "compose.yaml:4 Invalid Compose file: services.web.volumes[0] needs nginx.conf"],
    ["./site:/srv:ro", "needs site, which is not among the files"],
    ["~/a:/a", "is in a home folder"],
    ["$HOME/a:/a", "is in a home folder"],
  ])("refuses %s", (mount, expected) =>
    expect(refusal(web(`volumes: ["${mount}"]`), { uploads: true })).toContain(expected),
  );
});

describe("adopting", () => {
  const container = (key, replica, more = {}) => ({
    ...{ type: "docker_container", id: `${key}${replica}`, name: `shop_${key}_${replica}` },
    ...{ compose: { project: "shop", key, replica }, ...more },
  });
  const network = { type: "docker_network", id: "net", name: "shop_default" };

  test("imports what runs under the names that it has, and turns its profiles on", () => {
    const { main, imports, values, warnings } = convert(
      `${web("scale: 2")}  debug: {image: a, profiles: [debug]}\n  off: {image: a, profiles: [off]}`,
      { existing: [network, container("web", 2), container("web", 3), container("debug", 4, { isDone: true })] },
    );
    expect(imports.match(/to = \S+ id = \S+/g)).toEqual([
      'to = docker_network.default id = "net"',
      'to = docker_container.web[1] id = "web2"',
      'to = docker_container.debug[0] id = "debug4"',
    ]);
    expect(main).toContain('name = "shop_web_${count.index + 1}" image = docker_image.web.name');
    expect(main).toMatch(/name = "shop_debug_4" image = \S+ must_run = false/);
    expect(values).toBe('profiles = ["debug"]');
    expect(warnings).toEqual([expect.stringContaining("Not adopted: The container shop_web_3")]);
  });

  test("never replaces a volume for its driver, and says when to stop ignoring a link's networks", () => {
    const { main } = convert(
      `${web("volumes: [old:/old, new:/new]")}  app: {image: a, links: ["web:site"]}\nvolumes: {old: {driver: nfs}, new}`,
      { existing: [{ type: "docker_volume", id: "shop_old", name: "shop_old" }, container("web", 1)] },
    );
    expect(main).toMatch(/driver = "nfs" lifecycle \{ [^}]* ignore_changes = \[driver, driver_opts\] \}/);
    expect(main).toContain('"new" { name = "shop_new" }');
    expect(main).toContain("delete networks_advanced here");
  });

  test("refuses a host that has nothing of the project", () =>
    expect(refusal(web(), { existing: [] })).toContain("nothing of the project shop"));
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
  [`x-a: &a ${"a".repeat(500_000)}\n${web(`dns: [${Array(9).fill("*a")}]`)}`, "too large"],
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

test("an anonymous volume gets a name that no other has, and it and a folder that is not made are warned of", () => {
  const { main, warnings } = convert(
    `${web("volumes: [/data, 'web_data:/other', '/srv:/srv:rshared']")}volumes: {web_data}`,
  );
  expect(main).toContain('resource "docker_volume" "web_data_2" { name = "shop_web_data_2" }');
  expect(main).toContain('volume_name = docker_volume.web_data_2.name container_path = "/data"');
  expect(warnings).toEqual([expect.stringContaining("Volume named"), expect.stringContaining("is not made")]);
});

test.each([
  ["image: 'postgres:17.2-alpine'", ["/var/lib/postgresql/data"]],
  ["image: docker.io/library/postgres", ["/var/lib/postgresql"]],
  ["image: postgres, volumes: ['/srv:/var/lib/postgresql/data']", ["/var/lib/postgresql/data"]],
  ["image: redis, volumes: ['./redis.conf:/data/redis.conf']", ["/data/redis.conf", "/data"]],
  ["image: mysql, tmpfs: /var/lib/mysql", null],
  ["image: acme/mysql", null],
])("a service with %s has volumes at %j", (keys, expected) =>
  expect(convert(`services: {db: {${keys}}}`).main.match(/(?<=container_path = ")[^"]+/g)).toEqual(expected),
);
