import { describe, expect, test, vi } from "vitest";
import { builtIns, builtInSource } from "@/lib/review/policies/built-in";
import { enterFolder, plandock, writeFiles } from "./testing";

const rule = (name, lines, level = "block") => `rule "${name}" {\n  level = "${level}"\n  ${lines}\n}\n`;
const onData = (name, require, message = '"Broken."', level?) =>
  rule(name, `types = ["terraform_data"]\n  require = ${require}\n  message = ${message}`, level);
const box = (name, input) => `resource "terraform_data" "${name}" { input = ${input} }\n`;

async function planned(files) {
  const folder = enterFolder(files);
  vi.stubEnv("DOCKER_HOST", `unix://${folder}/no-engine.sock`);
  await plan();
}
const plan = async () => expect(await plandock("plan -out=saved.plan")).toMatchObject({ code: 0, stderr: "" });

async function breaches(rules?) {
  if (rules) writeFiles({ "rules/all.hcl": rules });
  const { code, stdout, stderr } = await plandock("review -json -policy=rules saved.plan");
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  return JSON.parse(stdout).findings.filter(({ code }) => code === "policy");
}
const brief = async (rules?) =>
  (await breaches(rules)).map(({ severity, rule, address }) => `${severity} ${rule} ${address}`.trim());

describe("review -policy", () => {
  test("reads a folder of files, with a byte order mark or CRLF, and gives each finding its place", async () => {
    await planned({
      "main.tf": box("a", 1) + box("b", 2),
      "rules/one.hcl": `\ufeff${onData("one", "change.after.input == 1", '"${change.address} in ${run.workspace}"')}`,
      "rules/more/two.hcl": onData("two", "change.after.input == 2", '"No."', "warn").replaceAll("\n", "\r\n"),
      "rules/.hidden.hcl": "not HCL {",
      "rules/README.md": "not HCL {",
    });
    expect(await breaches()).toMatchObject([
      {
        rule: "one",
        severity: "error",
        message: "terraform_data.b in default",
        location: { file: "main.tf", line: 2 },
      },
      { rule: "two", severity: "warning", address: "terraform_data.a" },
    ]);
    expect((await plandock("review -policy=rules/one.hcl saved.plan")).stdout).toContain(
      "error policy one: terraform_data.b (main.tf:2)",
    );
  });

  test("refuses rules that it cannot read, and says where", async () => {
    await planned({ "main.tf": box("a", 1), "empty/README.md": "" });
    const fine = 'require = true\n  message = "x"';
    for (const [text, expected] of [
      [rule("a", "require = = true"), /bad.hcl line 3/],
      [rule("a", fine, "deny"), /line 2.*"block" or "warn"/s],
      [rule("a", 'message = "x"'), /Set "require"/],
      [rule("a", `${fine}\n  type = []`), /line 5.*Did you mean "types"/s],
      [rule("a", `${fine}\n  types = ["docker_contianer"]`), /Did you mean "docker_container"/],
      [rule("a", `${fine}\n  types = []`), /never be asked/],
      [rule("a", `${fine}\n  actions = ["destroy"]`), /"replace" or "delete"/],
      [rule("a", fine) + rule("a", fine), /line 6.*"a" is already in bad.hcl line 1/s],
      ["policy {}", /no block named "policy"/],
    ] as const) {
      writeFiles({ "bad.hcl": text });
      expect(await plandock("review -policy=bad.hcl saved.plan")).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(expected),
      });
    }
    expect((await plandock("review -policy=empty saved.plan")).stderr).toContain("has no .hcl file");
    expect((await plandock("review -policy=missing saved.plan")).stderr).toContain("no file or folder");
  });

  test("a rule that cannot be evaluated is broken, and one whose result is unknown warns", async () => {
    await planned({ "main.tf": box("a", 1) });
    const invalid = ["change.after.nope", "null", '"yes"', "nope(1)", "var.x", 'file("main.tf") != ""'];
    const found = await breaches(
      invalid.map((require, index) => onData(`r${index}`, require)).join("") +
        onData("later", 'change.after.id != "x"', '"It is ${change.after.id}."'),
    );
    expect(found.map(({ severity }) => severity)).toEqual([...invalid.map(() => "error"), "warning"]);
    expect(found[0].message).toMatch(/cannot be evaluated.*rules\/all.hcl line 4: .*no attribute "nope"/);
    expect(found.at(-1).message).toMatch(/unknown.*asked again.*It is \(known after apply\)\./);
    expect(await breaches(onData("bad_words", "false", '"a ${change.nope} b"'))).toMatchObject([
      { severity: "error", message: "a (cannot be evaluated) b" },
    ]);
  });

  test("a rule is asked about its actions, or once about the whole run, and never about what stays", async () => {
    const swapped = (value) => `resource "terraform_data" "swapped" { triggers_replace = ${value} }\n`;
    await planned({ "main.tf": box("kept", 1) + box("gone", 1) + box("edited", 1) + swapped(1) });
    await plandock("apply saved.plan");
    writeFiles({ "main.tf": box("kept", 1) + box("new", 1) + box("edited", 2) + swapped(2) });
    await plan();
    const never = 'require = false\n  message = "x"';
    expect(
      await brief(
        onData("usual", "false") +
          rule("deletes", `types = ["*"]\n  actions = ["delete"]\n  ${never}`) +
          rule("other", `types = ["random_id"]\n  ${never}`),
      ),
    ).toEqual([
      "error usual terraform_data.edited",
      "error usual terraform_data.new",
      "error usual terraform_data.swapped",
      "error deletes terraform_data.gone",
    ]);
    expect(
      await breaches(rule("whole", 'require = length(run.changes) < 4\n  message = join(" ", run.changes[*].action)')),
    ).toMatchObject([{ address: "", message: "update delete create replace" }]);
  });

  test("a rule sees a secret, and can put nothing of it into words", async () => {
    await planned({
      "main.tf": `variable "key" {\n sensitive = true\n default = "hunter2"\n}\n${box("a", '{ key = var.key, user = "ada" }')}`,
    });
    const key = "change.after.input.key";
    expect(await brief(onData("sees", `${key} == "hunter2"`))).toEqual([]);
    const tricks = [
      key,
      `nonsensitive(${key})`,
      `length(${key})`,
      "jsonencode(change)",
      "jsonencode(run)",
      `${key} == "hunter2" ? "right" : "wrong"`,
      `try({ hunter2 = "right" }[${key}], "wrong")`,
      `join("", [for letter in ["h", "x"] : letter if startswith(${key}, letter)])`,
    ];
    const found = await breaches(
      tricks
        .map((trick, index) => onData(`r${index}`, "false", `"\${change.after.input.user}: \${${trick}}"`))
        .join(""),
    );
    expect(found).toHaveLength(tricks.length);
    for (const { message } of found) expect(message).toMatch(/^ada: \((sensitive value|known after apply)\)$/);
    expect(await breaches(onData("fails", `tonumber(${key}) > 0`))).toMatchObject([
      { severity: "error", message: expect.stringMatching(/not shown, as it depends on a secret\.$/) },
    ]);
  });
});

describe("the built-in rules", () => {
  const container = (body, image = '"ghcr.io/acme/app:1"') => [
    "docker_container",
    `name = "NAME"\nimage = ${image}\n${body}`,
  ];
  const image = (name, body = "") => ["docker_image", `name = ${JSON.stringify(name)}\n${body}`];
  const service = ({ spec = "", task = "", rest = "", image = "ghcr.io/acme/app:1" } = {}) => [
    "docker_service",
    `name = "NAME"\ntask_spec {\ncontainer_spec {\nimage = "${image}"\n${spec}\n}\n${task}\n}\n${rest}`,
  ];
  const block = (name, ...lines) => `${name} {\n${lines.join("\n")}\n}`;
  const digest = `sha256:${"a".repeat(64)}`;
  const socket = (path) => block("mounts", 'type = "bind"', `source = "${path}"`, 'target = "/s"');
  const port = (ip?) => block("ports", "internal = 80", ip ? `ip = "${ip}"` : "");
  const check = (test) => block("healthcheck", `test = ["${test}", "true"]`);

  const cases = {
    pinned_images: {
      broken: [
        image("alpine:latest"),
        image("alpine"),
        image("localhost:5000/app"),
        container("", '"nginx"'),
        container("", "var.image"),
        container("", "var.secret_image"),
        service({ image: "nginx:latest" }),
      ],
      kept: [
        image("alpine:3.22"),
        image("localhost:5000/app:1"),
        image(`alpine:latest@${digest}`),
        image(`alpine@${digest}`),
        image("built", block("build", 'context = "."')),
        container("", '"built:latest"'),
        container("", `"${digest}"`),
        container("", "docker_image.broken0.image_id"),
        service(),
      ],
      unknown: [container("", "terraform_data.later.id")],
    },
    listed_registries: {
      broken: [
        image("ghcr.io/acme-evil/app:1"),
        image("ghcr.io.evil.example/acme/app:1"),
        image("someone/alpine:1"),
        image("localhost:5001/app:1"),
        container("", `"${digest}"`),
        service({ image: "quay.io/app:1" }),
        ["docker_tag", 'source_image = "quay.io/own:1"\ntarget_image = "quay.io/own:1"'],
      ],
      kept: [
        image("ghcr.io/acme/team/app:1"),
        image("alpine:3.22"),
        image("index.docker.io/library/alpine:3.22"),
        image(`localhost:5000/app@${digest}`),
        container("", "docker_image.kept0.image_id"),
        ["docker_tag", 'source_image = docker_image.kept0.image_id\ntarget_image = "app:2"'],
        container("", '"app:2"'),
        service(),
      ],
    },
    unprivileged: {
      broken: [
        container("privileged = true"),
        container(socket("/var/run/docker.sock")),
        container(block("volumes", 'host_path = "/var/lib/../run/"', 'container_path = "/r"', "read_only = true")),
        ["docker_volume", 'driver_opts = { type = "none", o = "bind", device = "/run" }'],
        service({ spec: socket("/run/docker.sock") }),
      ],
      kept: [container("privileged = false"), container(socket("/srv/site")), ["docker_volume", ""], service()],
      unknown: [container(socket("/${terraform_data.later.id}"))],
    },
    private_ports: {
      broken: [
        container(port()),
        container(`${port("127.0.0.1")}\n${port("::")}`),
        container("publish_all_ports = true"),
        container('network_mode = "host"'),
        service({ rest: block("endpoint_spec", block("ports", "target_port = 80")) }),
      ],
      kept: [
        container(""),
        container(port("10.0.0.1")),
        container(port("::1")),
        service(),
        service({ rest: block("endpoint_spec", 'mode = "dnsrr"') }),
      ],
    },
    memory_limit: {
      broken: [
        container(""),
        container("memory = 0"),
        service(),
        service({ task: block("resources", block("limits", "nano_cpus = 1000000")) }),
      ],
      kept: [
        container("memory = 64"),
        service({ task: block("resources", block("limits", "memory_bytes = 67108864")) }),
      ],
    },
    healthcheck: {
      broken: [container(""), container(block("healthcheck", 'test = ["NONE"]')), service()],
      kept: [container(check("CMD")), container("must_run = false"), service({ spec: check("CMD") })],
    },
    restart_policy: {
      broken: [container(""), service({ task: block("restart_policy", 'condition = "none"') })],
      kept: [
        container('restart = "always"'),
        container("must_run = false"),
        service(),
        service({ task: block("restart_policy", "max_attempts = 3") }),
      ],
    },
  };

  test.each(Object.entries(cases))("%s", async (name, groups) => {
    const resources = Object.entries(groups).flatMap(([group, list]) =>
      list.map(([type, body], index) => ({ group, type, body, label: group + index })),
    );
    await planned({
      Dockerfile: "FROM scratch",
      "main.tf": [
        block("terraform", block("required_providers", 'docker = { source = "kreuzwerker/docker" }')),
        'variable "image" { default = "nginx:latest" }',
        block('variable "secret_image"', 'default = "nginx:latest"', "sensitive = true"),
        'resource "terraform_data" "later" {}',
        ...resources.map(({ type, label, body }) =>
          block(`resource "${type}" "${label}"`, body.replace("NAME", label)),
        ),
      ].join("\n"),
    });
    const found = await breaches(
      builtInSource(name as never, "block", ["ghcr.io/acme", "docker.io/library", "localhost:5000"]),
    );
    expect(found.map(({ message }) => message).join()).not.toContain("cannot be evaluated");
    expect(found.map(({ severity, address }) => `${severity} ${address}`).sort()).toEqual(
      resources
        .filter(({ group }) => group !== "kept")
        .map(({ group, type, label }) => `${group === "broken" ? "error" : "warning"} ${type}.${label}`)
        .sort(),
    );
  });

  test("each has cases here, but for the one that needs a state", () =>
    expect(Object.keys(builtIns)).toEqual([...Object.keys(cases), "keep_data"]));
});
