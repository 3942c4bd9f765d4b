// A real, disposable PostgreSQL. It listens on a socket in its own folder only, so the lab's namespace reaches it too.
import { execFileSync, execSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";

const INSTALLED = "/usr/lib/postgresql";
const NOBODY = 65534;

/** The folder of Debian's PostgreSQL programs, which are installed if they are missing. */
export function postgresPrograms() {
  const find = () =>
    (existsSync(INSTALLED) ? readdirSync(INSTALLED) : [])
      .map((version) => join(INSTALLED, version, "bin"))
      .findLast((folder) => existsSync(join(folder, "initdb")));
  if (!find()) {
    execSync("apt-get update -q && apt-get install -yq --no-install-recommends postgresql", {
      stdio: "inherit",
      env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
    });
  }
  return find();
}

export function startPostgres() {
  const programs = postgresPrograms();
  const folder = mkdtempSync(join(tmpdir(), "plandock-postgres-"));
  // It refuses to run as root.
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(folder, NOBODY, NOBODY);
  const run = (program, ...args) =>
    execFileSync(join(programs, program), ["-D", "data", ...args], { ...user, cwd: folder, stdio: "pipe" });
  const start = () => run("pg_ctl", "start", "-l", "log", "-o", `-k ${folder} -h '' -N 200`);
  const crash = () => run("pg_ctl", "stop", "-m", "immediate");

  run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync");
  start();
  return {
    url: `postgresql://postgres@localhost/postgres?host=${folder}`,
    start,
    crash,
    stop() {
      if (existsSync(join(folder, "data/postmaster.pid"))) crash();
      rmSync(folder, { recursive: true });
    },
  };
}

/** Makes an empty database on a server, and returns its URL. */
export async function createDatabase(serverUrl) {
  const url = new URL(serverUrl);
  url.pathname = `test_${randomBytes(6).toString("hex")}`;
  const client = new pg.Client(serverUrl);
  await client.connect();
  await client.query(`CREATE DATABASE ${url.pathname.slice(1)}`).finally(() => client.end());
  return url.href;
}

/** Vitest's global setup, for the suite that runs the services' tests on PostgreSQL. */
export function setup(project) {
  const { url, stop } = startPostgres();
  project.provide("postgres", url);
  return stop;
}
