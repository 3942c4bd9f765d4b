import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { listRefs, withClone } from "./clone";
import { readEntries } from "./files";
import { selectEntries } from "./selection";
import { startGitServer } from "./testing/server";

const [server, secure] = [await startGitServer(), await startGitServer({ tls: true })];
afterAll(() => [server, secure].forEach((one) => one.stop()));
afterEach(() => [server, secure].forEach((one) => Object.assign(one, { token: undefined, intercept: undefined })));

const calls = (...sources) => sources.map((source, at) => `module "m${at}" {\n  source = "${source}"\n}\n`).join("");

const filesOf = ({ url }, selection = {}) =>
  withClone({ url }, { refs: ["refs/heads/main"], depth: 50 }, async (clone) => {
    const wanted = { folder: "app", varFiles: [], paths: [], ...selection };
    return readEntries(clone, (await selectEntries(clone, clone.commits[0], wanted)).entries);
  });
const pathsOf = async (...args: Parameters<typeof filesOf>) => [...(await filesOf(...args)).keys()].sort();

test("a folder comes with its modules, links, variable files and listed paths, and nothing else", async () => {
  const repository = server.add({
    ".terraformignore": "*.md\n",
    "app/main.tf": calls("../modules/web", "../linked/db"),
    "app/README.md": "",
    "app/terraform.tfstate": "{}",
    "app/common.tf": { link: "../shared/common.tf" },
    linked: { link: "real" },
    "real/db/main.tf": calls("../../modules/volume"),
    "real/unused/main.tf": "",
    "modules/web/main.tf": calls("../network", "../../../outside"),
    "modules/web/examples/main.tf": calls("../../unused"),
    ...Object.fromEntries(["network", "volume", "unused"].map((name) => [`modules/${name}/main.tf`, ""])),
    "shared/common.tf": "",
    "shared/other.tf": "",
    "stages/prod.tfvars": "",
    "site/index.html": "",
    "application/main.tf": "",
  });
  expect(await pathsOf(repository, { varFiles: ["../stages/prod.tfvars"], paths: ["site"] })).toEqual([
    "app/common.tf",
    "app/main.tf",
    "linked",
    "modules/network/main.tf",
    "modules/volume/main.tf",
    "modules/web/examples/main.tf",
    "modules/web/main.tf",
    "real/db/main.tf",
    "shared/common.tf",
    "site/index.html",
    "stages/prod.tfvars",
  ]);
  expect(await pathsOf(server.add({ "main.tf": "", "a/b": "" }), { folder: "." })).toEqual(["a/b", "main.tf"]);
});

test("hooks, filters, a name with a dash and the server's own git settings run nothing, and a link reads nothing", async () => {
  const repository = server.add({ "main.tf": "" });
  const [mark, outside] = [join(repository.path, "../ran"), join(repository.path, "../outside")];
  const script = `#!/bin/sh\ntouch ${mark}\n`;
  const config = `[filter "own"]\nsmudge = touch ${mark}\n[core]\nhooksPath = hooks\nfsmonitor = touch ${mark}\n[url "http://127.0.0.1:1/"]\ninsteadOf = ${server.url}\n`;
  writeFileSync(outside, "private");
  writeFileSync(join(repository.path, "../.gitconfig"), config);
  repository.commit({
    ".gitattributes": "* filter=own diff=own ident export-subst\n",
    ".gitconfig": config,
    config,
    "hooks/post-checkout": script,
    "hooks/reference-transaction": script,
    "--output=ran/main.tf": "# $Id$ $Format:%H$",
    "--output=ran/-rf": "",
    "--output=ran/:(glob)*": "",
  });
  vi.stubEnv("HOME", join(repository.path, ".."));
  vi.stubEnv("GIT_CONFIG_GLOBAL", join(repository.path, "config"));
  const folder = "--output=ran";
  const files = await filesOf(repository, { folder });
  expect([...files.keys()]).toEqual([`${folder}/-rf`, `${folder}/:(glob)*`, `${folder}/main.tf`]);
  expect(String(files.get(`${folder}/main.tf`).content)).toBe("# $Id$ $Format:%H$");
  expect(await pathsOf(repository, { folder: "." })).toContain("hooks/post-checkout");
  for (const link of [outside, "../../outside"]) {
    repository.commit({ [`${folder}/secret.tf`]: { link } });
    await expect(filesOf(repository, { folder })).rejects.toThrow("points outside");
  }
  await expect(withClone(repository, { refs: [`--upload-pack=touch ${mark}`] }, async () => {})).rejects.toThrow(
    "not a name",
  );
  expect(existsSync(mark)).toBe(false);
});

test("a submodule and an LFS pointer are named, unless they are ignored or elsewhere", async () => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"0".repeat(64)}\nsize 12\n`;
  const repository = server.add({
    "app/main.tf": calls("../vendor/web"),
    "app/logo.png": pointer,
    "other.png": pointer,
  });
  await expect(filesOf(repository)).rejects.toThrow("app/logo.png is a Git LFS pointer");
  repository.commit({ "app/.terraformignore": "*.png" });
  expect(await pathsOf(repository)).toEqual(["app/.terraformignore", "app/main.tf"]);
  repository.git("update-index", "--add", "--cacheinfo", `160000,${repository.first},vendor`);
  repository.git("commit", "-qm", "Add a submodule");
  await expect(filesOf(repository)).rejects.toThrow("vendor is a submodule");
});

test("a folder of a large repository needs only itself to fit, where the server can leave files out", async () => {
  vi.stubEnv("PLANDOCK_MAX_UPLOAD_MB", "1");
  const repository = server.add({
    "app/main.tf": calls("../web"),
    "web/main.tf": "# web",
    "media/film": randomBytes(6 * 2 ** 20),
  });
  await expect(filesOf(repository)).rejects.toThrow("The repository is too large: fetching it takes over 5 MB");
  repository.git("config", "uploadpack.allowFilter", "true");
  server.sentBytes = 0;
  expect(await pathsOf(repository)).toEqual(["app/main.tf", "web/main.tf"]);
  expect(server.sentBytes).toBeLessThan(10_000);
  repository.commit({ "app/zeros": Buffer.alloc(2 * 2 ** 20) });
  await expect(filesOf(repository)).rejects.toThrow("at most 1 MB");
  repository.git("config", "uploadpack.allowFilter", "false");
  repository.commit({ "app/zeros": null, media: null });
  expect(await pathsOf(repository)).toEqual(["app/main.tf", "web/main.tf"]);
});

test("what is small when packed and huge when unpacked is too large", async () => {
  vi.stubEnv("PLANDOCK_MAX_UPLOAD_MB", "1");
  const repository = server.add({ "app/main.tf": "" });
  const message = join(repository.path, ".git/message");
  writeFileSync(message, "x".repeat(34 * 2 ** 20));
  repository.git("commit", "-q", "--allow-empty", "-F", message);
  await expect(filesOf(repository)).rejects.toThrow("unpacking a file or commit takes over 33 MB");
});

test("the log has each commit's authors and files, and leaves out a merge that adds nothing", async () => {
  const { url, git, commit, first } = server.add({ "app/a.tf": "", "app/b.tf": "" });
  git("checkout", "-qb", "side");
  const side = commit({ "app/b.tf": "#", other: "" }, "Side\n\nCo-authored-by: Bo <Bo@example.org>", "al@example.org");
  git("checkout", "-q", "main");
  const own = commit({ "app/a.tf": "#" }, "Own");
  git("merge", "-qm", "Merge", "side");
  const log = await withClone({ url }, { refs: ["main"], depth: 50 }, (clone) =>
    clone.log([`${first}..${clone.commits[0]}`], ["app"]),
  );
  expect(log.sort((a, b) => a.subject.localeCompare(b.subject))).toEqual([
    { id: own, subject: "Own", author: "Dev", emails: ["dev@example.org"], paths: ["app/a.tf"] },
    { id: side, subject: "Side", author: "Dev", emails: ["al@example.org", "bo@example.org"], paths: ["app/b.tf"] },
  ]);
});

test("a token goes over HTTPS, and is in no process's arguments or environment, nor in an error", async () => {
  const { url, first } = secure.add({ "main.tf": "" });
  const token = (secure.token = randomBytes(12).toString("hex"));
  await expect(listRefs({ url, token })).rejects.toThrow("certificate of 127.0.0.1 is not trusted");
  vi.stubEnv("NODE_EXTRA_CA_CERTS", secure.certificate);
  await expect(listRefs({ url })).rejects.toThrow("Give a token");
  await expect(listRefs({ url, token: "revoked" })).rejects.toThrow("refused the token");
  await expect(listRefs({ url: `${server.url}/any`, token })).rejects.toThrow("only over HTTPS");

  // A process or a thread may end while it is read.
  const unlessGone = (read) => {
    try {
      return read();
    } catch (error) {
      if (["ENOENT", "ESRCH", "EACCES"].includes(error.code)) return [];
      throw error;
    }
  };
  const words = (path) => unlessGone(() => readFileSync(`/proc/${path}`, "utf8").split(" ").filter(Boolean));
  const family = (pid) =>
    unlessGone(() => readdirSync(`/proc/${pid}/task`))
      .flatMap((task) => words(`${pid}/task/${task}/children`))
      .flatMap((child) => [child, ...family(child)]);
  let shown = "";
  secure.intercept = () => {
    shown ||= family(process.pid)
      .flatMap((pid) => ["cmdline", "environ"].flatMap((part) => words(`${pid}/${part}`)))
      .join();
  };
  expect(await listRefs({ url, token })).toMatchObject({
    head: "refs/heads/main",
    refs: new Map([
      ["HEAD", first],
      ["refs/heads/main", first],
    ]),
  });
  expect(shown).toContain("remote-https");
  expect(shown).not.toContain(token);
  expect(shown).not.toContain(btoa(`x-access-token:${token}`));

  const line = `ERR bad ${token}`;
  secure.intercept = (_request, response) =>
    response
      .writeHead(200, { "Content-Type": "application/x-git-upload-pack-advertisement" })
      .end((line.length + 4).toString(16).padStart(4, "0") + line);
  await expect(listRefs({ url, token })).rejects.toThrow("git failed: remote error: bad …");
});

test("a redirect is not followed, and a silent or missing repository is named", async () => {
  const { url } = server.add({ "main.tf": "" });
  await expect(listRefs({ url: `${server.url}/none` })).rejects.toThrow("has no repository at that URL");
  await expect(withClone({ url }, { refs: ["v9"] }, async () => {})).rejects.toThrow("The repository has no v9.");
  server.intercept = (request, response) =>
    request.url.startsWith("/old") &&
    response.writeHead(301, { Location: `${url}/info/refs?service=git-upload-pack` }).end();
  await expect(listRefs({ url: `${server.url}/old` })).rejects.toThrow("follows no redirect");
  server.intercept = () => true;
  vi.stubEnv("PLANDOCK_MAX_FETCH_SECONDS", "1");
  await expect(listRefs({ url })).rejects.toThrow("git took over 1 s");
});
