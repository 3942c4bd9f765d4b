import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { onTestFinished } from "vitest";
import { docker } from "@/e2e/lab/engine";

const FOLDER = "e2e/compose/projects";

export const PROJECTS = readdirSync(FOLDER);

/** A copy of a project that lasts for one test, and the two programs, to run in it. */
export function copyOf(project) {
  const cwd = mkdtempSync(join(tmpdir(), "plandock-compose-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  cpSync(join(FOLDER, project), cwd, { recursive: true });
  // Git ignores files named .env.
  for (const path of readdirSync(cwd, { recursive: true }))
    if (path.endsWith("dot.env")) renameSync(join(cwd, path), join(cwd, path.replace("dot.env", ".env")));
  const run = (command, ...args) => execFileSync(command, args, { cwd, stdio: ["ignore", "inherit", "inherit"] });
  return {
    cwd,
    compose: (...args) => run("docker-compose", "--progress=quiet", ...args),
    plandock: (...args) => run(process.execPath, resolve("bin/plandock.js"), ...args),
  };
}

export function inspect(kind, ...filter) {
  const ids = docker(kind, "ls", "--quiet", ...filter)
    .split("\n")
    .filter(Boolean);
  return ids.length ? JSON.parse(docker(kind, "inspect", ...ids)) : [];
}
