import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import * as http from "node:http";
import * as https from "node:https";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";

const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" } as never;

/** A repository with a working folder, whose branch is `main`. */
export function makeRepository(path) {
  mkdirSync(path, { recursive: true });
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Dev", "-c", "user.email=dev@example.org", ...args], {
      cwd: path,
      env,
      encoding: "utf8",
    }).trim();
  git("init", "-qb", "main");
  /** A file is its content, `{ link }`, or null to delete it. Returns the commit's id. */
  function commit(files, message = "Change", email = "dev@example.org") {
    for (const [name, file] of Object.entries<never>(files)) {
      mkdirSync(dirname(join(path, name)), { recursive: true });
      rmSync(join(path, name), { force: true, recursive: true });
      if (typeof file?.["link"] === "string") symlinkSync(file["link"], join(path, name));
      else if (file !== null) writeFileSync(join(path, name), file);
    }
    git("add", "-A");
    git("commit", "-q", "--allow-empty", "-m", message, `--author=Dev <${email}>`);
    return git("rev-parse", "HEAD");
  }
  /** In one process, where `commit` takes three for each. */
  function addEmptyCommits(count) {
    const one = `commit refs/heads/main\ncommitter Dev <dev@example.org> now\ndata 8\nNothing\n`;
    const input = `${one}from refs/heads/main^0\n${one.repeat(count - 1)}`;
    execFileSync("git", ["fast-import", "--quiet", "--date-format=now"], { cwd: path, env, input });
  }
  return { path, git, commit, addEmptyCommits };
}

function makeCertificate(root) {
  const request =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=git -keyout key.pem -out cert.pem";
  execFileSync("openssl", [...request.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], {
    cwd: root,
    stdio: "ignore",
  });
  return { key: readFileSync(join(root, "key.pem")), cert: readFileSync(join(root, "cert.pem")) };
}

/** `git http-backend` on loopback. `fetches` counts the requests for a pack. With `token` set, it asks for that. */
export async function startGitServer({ tls = false } = {}) {
  const root = mkdtempSync(join(tmpdir(), "plandock-repositories-"));
  const state = { token: undefined, fetches: 0, sentBytes: 0, intercept: undefined };
  async function serve(request, response) {
    const sent = await buffer(request);
    const body = request.headers["content-encoding"] === "gzip" ? gunzipSync(sent) : sent;
    if (await state.intercept?.(request, response)) return;
    const password = atob(request.headers.authorization?.slice("Basic ".length) ?? "").split(":")[1];
    if (state.token && password !== state.token) return response.writeHead(401, { "WWW-Authenticate": "Basic" }).end();
    if (body.includes("command=fetch")) state.fetches++;
    const { pathname, search } = new URL(request.url, "http://git");
    const backend = spawn("git", ["http-backend"], {
      stdio: ["pipe", "pipe", "ignore"],
      env: {
        ...(env as object),
        GIT_PROJECT_ROOT: root,
        GIT_HTTP_EXPORT_ALL: "1",
        GIT_PROTOCOL: request.headers["git-protocol"],
        REQUEST_METHOD: request.method,
        PATH_INFO: pathname,
        QUERY_STRING: search.slice(1),
        CONTENT_TYPE: request.headers["content-type"],
      } as never,
    });
    backend.stdin.on("error", () => {}).end(body);
    const output = await buffer(backend.stdout);
    const end = output.indexOf("\r\n\r\n");
    const headers = Object.fromEntries(
      String(output.subarray(0, end))
        .split("\r\n")
        .map((line) => line.split(": ")),
    );
    state.sentBytes += output.length;
    response.writeHead(parseInt(headers.Status ?? "200"), headers).end(output.subarray(end + 4));
  }
  const server = (tls ? https.createServer(makeCertificate(root), serve) : http.createServer(serve)).listen(
    0,
    "127.0.0.1",
  );
  await once(server, "listening");
  const url = `${tls ? "https" : "http"}://127.0.0.1:${server.address()["port"]}`;
  let made = 0;
  return Object.assign(state, {
    url,
    certificate: join(root, "cert.pem"),
    add(files) {
      const name = `repository-${++made}`;
      const repository = makeRepository(join(root, name));
      return { ...repository, url: `${url}/${name}`, first: repository.commit(files, "Start") };
    },
    stop() {
      server.close().closeAllConnections();
      rmSync(root, { recursive: true });
    },
  });
}
