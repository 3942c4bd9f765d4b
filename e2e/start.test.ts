import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import semver from "semver";
import { expect, test } from "vitest";
import { folder } from "@/e2e/lab/folder";

const SQLITE = "node_modules/better-sqlite3";
const BINARY = `${SQLITE}/build/Release/better_sqlite3.node`;
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

/** An install whose SQLite has no binary. Its install script copies ours, as compiling one takes minutes. */
function installWithoutBinary() {
  const { path: parent, env, write: writeInParent } = folder();
  const path = join(parent, "plandock");
  const write = (files) =>
    writeInParent(Object.fromEntries(Object.entries(files).map(([name, text]) => [`plandock/${name}`, text])));
  // Node finds our packages in the parent folder. npm must not: it would rebuild our own SQLite.
  symlinkSync(resolve("node_modules"), join(parent, "node_modules"));
  for (const part of ["bin", "dist", "prisma", "scripts", `${SQLITE}/lib`])
    cpSync(part, join(path, part), { recursive: true });

  const sqlite = readJson(`${SQLITE}/package.json`);
  const { name, version, type, allowScripts } = readJson("package.json");
  const lock = JSON.stringify({
    lockfileVersion: 3,
    packages: { [SQLITE]: readJson("package-lock.json").packages[SQLITE] },
  });
  write({
    "main.tf": 'resource "terraform_data" "a" {}',
    "package.json": JSON.stringify({ name, version, type, allowScripts, dependencies: { [sqlite.name]: "*" } }),
    "package-lock.json": lock,
    "node_modules/.package-lock.json": lock,
    [`${SQLITE}/package.json`]: JSON.stringify({
      ...sqlite,
      scripts: { install: `mkdir -p build/Release && cp "${resolve(BINARY)}" build/Release` },
    }),
  });
  const shell = (line) => spawnSync(line, { shell: true, cwd: path, env, encoding: "utf8" });
  return { write, shell, plandock: (line) => shell(`node bin/plandock.js ${line}`) };
}

test.each(["serve --port 0", "worker", "admin add-token a@example.com", "apply -auto-approve -no-color"])(
  "with no SQLite binary, %s says what to run, and shows no stack",
  (line) => {
    const { status, stderr } = installWithoutBinary().plandock(line);
    expect(status).toBe(1);
    expect(stderr).toContain("SQLite has no binary");
    expect(stderr).toContain("npm run install --prefix");
    expect(stderr).not.toMatch(/^\s+at /m);
  },
);

test("the command in the message replaces a binary that does not load", () => {
  const { write, shell, plandock } = installWithoutBinary();
  write({ [BINARY]: "for another Node" });
  const { stderr } = plandock("serve --port 0");
  expect(stderr).toContain("built for another version of Node");
  expect(shell(/npm run .*/.exec(stderr)![0]).status).toBe(0);
  expect(plandock("apply -auto-approve").status).toBe(0);
});

test("npm start's install replaces a binary that does not load, and then has nothing to do", () => {
  const { write, shell, plandock } = installWithoutBinary();
  write({ [BINARY]: "for another Node", "install.mjs": 'await (await import("./scripts/setup.mjs")).install();' });
  const { status, stdout } = shell("node install.mjs");
  expect(status).toBe(0);
  expect(stdout).toContain(`Installing SQLite for Node ${process.version}`);
  expect(plandock("apply -auto-approve").status).toBe(0);
  expect(shell("node install.mjs").stdout).toBe("");
});

const { engines, allowScripts } = readJson("package.json");
const locked = Object.entries<{ dev?; devOptional?; optional?; engines?; hasInstallScript?; os? }>(
  readJson("package-lock.json").packages,
);

test("every install script is allowed or denied, and only SQLite's is allowed", () => {
  const scripted = locked.filter(([, { hasInstallScript, os }]) => hasInstallScript && !os);
  expect(Object.keys(allowScripts)).toEqual(scripted.map(([path]) => path.split("node_modules/").at(-1)));
  expect(Object.keys(allowScripts).filter((name) => allowScripts[name])).toEqual(["better-sqlite3"]);
});

test("what the server depends on supports every Node that engines names", () => {
  const needed = locked.filter(([, { dev, devOptional, optional }]) => !dev && !devOptional && !optional);
  const oldest = engines.node.split("||").map((range) => semver.minVersion(range));
  const narrower = needed.filter(
    ([, found]) => !oldest.every((node) => semver.satisfies(node, found.engines?.node ?? "*")),
  );
  expect(narrower.map(([path]) => path)).toEqual([]);
  expect(semver.subset(engines.node, readJson(`${SQLITE}/package.json`).engines.node)).toBe(true);
});

test("the Dockerfile and Compose use one Node, which engines names", () => {
  const text = readFileSync("Dockerfile", "utf8") + readFileSync("compose.yaml", "utf8");
  const majors = new Set(Array.from(text.matchAll(/\bnode:(\d+)/g), ([, major]) => major));
  expect(majors.size).toBe(1);
  expect(semver.subset(`${[...majors][0]}.x`, engines.node)).toBe(true);
});
