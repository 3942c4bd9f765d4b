import { expect, test, vi } from "vitest";
import { convertUpload } from "./convert";

function convert(texts, choices = {}) {
  const files = new Map(
    Object.entries<string>(texts).map(([path, text]) => [path, { content: Buffer.from(text), mode: 0o644 }]),
  );
  const { report, changes } = convertUpload(files, "team", choices);
  return { report, changes: changes && Object.fromEntries(changes) };
}

const web = (more = "") => `services:\n  web: {image: nginx, ${more}}\n`;

test.each([
  [["compose.yaml", "compose.override.yaml", "compose.prod.yaml"], "team", ["compose.yaml", "compose.override.yaml"]],
  [["Shop/docker-compose.yml", "Shop/tests/compose.yaml"], "shop", ["Shop/docker-compose.yml"]],
  [["stack.prod.yml", "stack.yml"], "team", ["stack.yml"]],
])("of %j, the project %s merges %j", (paths, name, files) => {
  const { report } = convert(Object.fromEntries(paths.map((path) => [path, web()])));
  expect(report).toMatchObject({ name, files });
  expect(report.candidates.toSorted()).toEqual(paths.toSorted());
});

test("takes the name and the files that were chosen", () => {
  const { changes } = convert(
    { "compose.yaml": web("user: a"), "compose.prod.yaml": web("user: b") },
    { name: "mine", files: ["compose.prod.yaml", "compose.yaml"] },
  );
  expect(changes["main.tf"]).toMatch(/"mine-web-1"[^]*user += "a"/);
});

test("leaves secrets in the values file alone, and that out of builds", () => {
  const { changes } = convert({
    "compose.yaml": `${web('build: ., secrets: [key], environment: [PASSWORD], volumes: ["./app.env:/app.env:ro"]')}secrets: {key: {file: key.txt}}`,
    "compose.prod.yaml": web("environment: [PASSWORD=hush4]"),
    ".env": "PASSWORD=hush1",
    "key.txt": "hush2\n",
    "app.env": "A=hush3",
    ".dockerignore": "node_modules",
  });
  expect(
    Object.keys(changes)
      .filter((path) => changes[path] === null)
      .sort(),
  ).toEqual([".env", "app.env", "compose.prod.yaml", "compose.yaml", "key.txt"]);
  expect(changes["main.tf"] + changes["variables.tf"]).not.toContain("hush");
  expect(changes["terraform.tfvars"].match(/hush\d/g)).toHaveLength(3);
  expect(changes["variables.tf"].match(/sensitive/g)).toHaveLength(3);
  expect(changes[".dockerignore"]).toBe("node_modules\nterraform.tfvars\n");
});

test("leaves no secret in a mounted folder, behind a link, or in a Compose file that is not merged", () => {
  const texts = {
    "compose.yaml": `${web('volumes: ["./conf:/conf:ro"]')}  db: {image: a, env_file: conf/vars, secrets: [key]}\nsecrets: {key: {file: conf/key}}`,
    "conf/vars": "PASSWORD=hush1",
    "conf/key": "hush2",
    "conf/compose.old.yaml": web("user: hush3"),
    "conf/site": "plain",
    // A link comes with the content of its target.
    ".env": "PASSWORD=hush4",
    ".env.production": "PASSWORD=hush4",
    "stack.prod.yaml": web("user: hush5"),
    "localstack.yaml": "port: 1",
  };
  const { changes } = convert(texts);
  expect(Object.keys(texts).filter((path) => changes[path] !== null)).toEqual(["conf/site", "localstack.yaml"]);
  expect(changes["main.tf"].match(/(?<=source += )"\$.*/g)).toEqual(['"${path.module}/conf/site"']);
  expect(changes["main.tf"] + changes["variables.tf"]).not.toContain("hush");
});

test("keeps a secret's file that a build reads, though a service has it too", () => {
  const { changes } = convert({
    "compose.yaml": `${web("build: {secrets: [key]}, secrets: [key]")}secrets: {key: {file: key.txt}}`,
    "key.txt": "hush",
  });
  expect(changes["main.tf"]).toMatch(/Secret stays a file[^]*src += "\$\{path.module\}\/key.txt"/);
  expect(changes).not.toHaveProperty(["key.txt"]);
});

test("a warning has its place in the upload, and stays one comment in main.tf", () => {
  const { report, changes } = convert({ "shop/compose.yaml": web('"a\\nb": 1') });
  expect(report.diagnostics).toMatchObject([{ location: { file: "shop/compose.yaml", line: 2 } }]);
  expect(changes["shop/main.tf"]).toMatch(/^# compose.yaml:2: Not carried over: services.web.a b .*\n\nterraform/);
});

test("knows of no file and no variable but the upload's", () => {
  vi.stubEnv("STAGE", "of-the-server");
  expect(JSON.stringify(convert({ "compose.yaml": web('user: "$STAGE"') }))).not.toContain("of-the-server");
  const { report, changes } = convert({ "compose.yaml": web(`env_file: ${import.meta.filename}`) });
  expect(report.diagnostics).toMatchObject([{ severity: "error", summary: "No such file" }]);
  expect(changes).toBeUndefined();
});
