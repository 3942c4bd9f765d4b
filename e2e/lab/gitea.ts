import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** Where `e2e/lab/reference-tools --gitea` puts it. */
export const GITEA = "/var/lib/plandock-lab/.reference/gitea/bin/gitea";
const NOBODY = 65534;
const PASSWORD = "a password for tests";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const port = server.address()["port"];
  await once(server.close(), "close");
  return port;
}

/** A real Gitea on loopback, which calls nothing but loopback. `root` is its administrator. */
export async function startGitea() {
  const [home, port] = [mkdtempSync(join(tmpdir(), "plandock-gitea-")), await freePort()];
  const url = `http://127.0.0.1:${port}`;
  // Gitea does not run as root.
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  const config = join(home, "app.ini");
  const sections = {
    server: `HTTP_ADDR = 127.0.0.1\nHTTP_PORT = ${port}\nROOT_URL = ${url}\nDISABLE_SSH = true\nOFFLINE_MODE = true`,
    database: "DB_TYPE = sqlite3\nSQLITE_JOURNAL_MODE = WAL\nSQLITE_TIMEOUT = 30000",
    security: "INSTALL_LOCK = true\nPASSWORD_HASH_ALGO = pbkdf2_v1",
    webhook: "ALLOWED_HOST_LIST = loopback",
    "cron.update_checker": "ENABLED = false",
    actions: "ENABLED = false",
    log: "LEVEL = Warn",
  };
  writeFileSync(
    config,
    Object.entries(sections)
      .map(([name, text]) => `[${name}]\n${text}\n`)
      .join(""),
  );
  if (user.uid) for (const path of [home, config]) chownSync(path, NOBODY, NOBODY);
  const options = { ...user, cwd: home, env: { PATH: process.env.PATH, HOME: home, GITEA_WORK_DIR: home } as never };
  const child = spawn(GITEA, ["web", "--config", config], options);
  const exited = once(child, "exit");
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log += text));
  while (
    !(await fetch(`${url}/api/v1/version`).then(
      ({ ok }) => ok,
      () => false,
    ))
  ) {
    if (child.exitCode !== null) throw new Error(`Gitea did not start:\n${log}`);
    await sleep(100);
  }
  const account = ["--username", "root", "--password", PASSWORD, "--email", "root@example.com", "--admin"];
  execFileSync(GITEA, ["admin", "user", "create", "--config", config, ...account], options);

  const as = (login) => async (method, path, body?) => {
    const headers = { Authorization: `Basic ${btoa(`${login}:${PASSWORD}`)}`, "Content-Type": "application/json" };
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${text}`);
    return text && JSON.parse(text);
  };
  return {
    url,
    /** Returns a function that calls the API as that user. */
    async addUser(username) {
      await as("root")("POST", "/admin/users", {
        username,
        email: `${username}@example.org`,
        password: PASSWORD,
        must_change_password: false,
      });
      return as(username);
    },
    async stop() {
      child.kill("SIGKILL");
      await exited;
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** Commits one file through the API, and returns the commit's id. */
export async function commitFile(
  call,
  repository,
  path,
  text,
  { branch = "main", from = branch }: Record<string, string> = {},
) {
  const at = `/repos/${repository}/contents`;
  const sha = (await call("GET", `${at}?ref=${from}`)).find((entry) => entry.path === path)?.sha;
  const body = { content: btoa(text), sha, branch: from, new_branch: branch, message: `Change ${path}` };
  return (await call(sha ? "PUT" : "POST", `${at}/${path}`, body)).commit.sha;
}
