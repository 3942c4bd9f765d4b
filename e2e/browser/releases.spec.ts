import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { containerNames, docker } from "@/e2e/lab/engine";
import { adminWithWorkspace, approveAndApply, button, expect, expectServed, runStatus, test } from "./fixtures";
import { applyUnseen, expectListed, row } from "./run-page";
import { PLANDOCK } from "./server.mjs";

const PAGE = "http://127.0.0.1:8461/";
const SERVES = "exec httpd -f -h /www";

/** A page behind a proxy that finds it by an alias, and a monitor that is replaced with it. */
const stack = ({ page, command = SERVES, name = "web", rest = "" }) => ({
  "main.tf": `
    resource "docker_network" "front" { name = "front" }
    resource "docker_container" "web" {
      name         = "${name}"
      image        = "alpine:3.22"
      restart      = "unless-stopped"
      wait_timeout = 8
      command      = ["sh", "-c", "echo serving ${page}; ${command}"]
      networks_advanced {
        name    = docker_network.front.name
        aliases = ["site"]
      }
      upload {
        file    = "/www/index.html"
        content = "${page}"
      }
      ${rest}
    }
    resource "docker_container" "monitor" {
      name    = "monitor"
      image   = "alpine:3.22"
      command = ["sleep", "600"]
      env     = ["TARGET=\${docker_container.web.id}"]
    }
    resource "docker_container" "proxy" {
      name    = "proxy"
      image   = "alpine:3.22"
      command = ["nc", "-ll", "-p", "80", "-e", "nc", "site", "80"]
      networks_advanced { name = docker_network.front.name }
      ports {
        internal = 80
        external = 8461
        ip       = "127.0.0.1"
      }
    }
    output "url" { value = "${PAGE}" }`,
});

const UNHEALTHY =
  'healthcheck {\n test = ["CMD-SHELL", "echo no database; false"]\n interval = "500ms"\n retries = 2\n}';

const BAD_RELEASES = {
  "fails its healthcheck": { rest: UNHEALTHY },
  "fails its healthcheck, with wait": { rest: `${UNHEALTHY}\n wait = true` },
  "crashes after a while": { command: "httpd -h /www; sleep 2; exit 3" },
  "fails under create_before_destroy": {
    name: "web-2",
    rest: `${UNHEALTHY}\n wait = true\n lifecycle { create_before_destroy = true }`,
  },
};

const running = () => docker("ps", "--no-trunc", "--format", "{{.Names}} {{.ID}}").split("\n").sort();

async function withOldRelease(page, server, seconds) {
  const api = await adminWithWorkspace(page, server);
  await applyUnseen(page, server, api, await api.plan("app", stack({ page: "old" })));
  await expectServed(PAGE, "old");
  await page.goto(`${server.url}/workspaces/app/settings/watch`);
  await expect(button(page, "Save watch")).toBeEnabled();
  await page.getByLabel("Seconds that a new container must stay well").fill(String(seconds));
  await button(page, "Save watch").click();
  await expect(page.getByText("Saved.")).toBeVisible();
  return api;
}

test("each kind of bad release ends with the old page served by the old container, with no click after Apply", async ({
  page,
  server,
}) => {
  test.slow();
  const api = await withOldRelease(page, server, 5);
  const old = running();
  for (const [what, release] of Object.entries(BAD_RELEASES))
    await test.step(what, async () => {
      const { id } = await api.plan("app", stack({ page: "new", ...release }));
      await page.goto(`${server.url}/runs/${id}`);
      const outlook = page.getByRole("list", { name: "What the apply will do" });
      await expect(outlook).toContainText("2 containers will restart");
      await expect(outlook).toContainText("Watched for 5 s. If it fails it is undone automatically, wholly.");
      await approveAndApply(page, "Undone");

      expect(running()).toEqual(old);
      expect(containerNames()).toEqual(["monitor", "proxy", "web"]);
      await expectServed(PAGE, "old");
      expect(await api.json("GET", `/runs/${id}`)).toMatchObject({ status: "failed", undone: true, stage: null });
      await expect(page.getByRole("heading", { name: "The release failed, and it was undone." })).toBeVisible();
      await expect(page.getByLabel("Its last output")).toContainText(
        release.rest ? /serving new.*no database/s : "serving new",
      );
      await expect(page.getByRole("list", { name: "What the undo did" })).toContainText(
        release.name ? /web.*put back, never stopped.*well/ : /web.*put back, down for \d+ s.*well/,
      );
      await expect(row(page, "docker_container.web")).toContainText("failed, put back");
    });

  await page.getByLabel("Filter by address or value").fill("monitor");
  await expectListed(page, ["docker_container.web", "docker_container.monitor"]);
  await page.getByRole("link", { name: "Fix it in the editor" }).click();
  await expect(page.getByText("create_before_destroy").first()).toBeVisible();
  await page.goto(`${server.url}/workspaces/app/history`);
  await expect(page.getByRole("listitem").filter({ hasText: /Run \d.*Undone/ })).toHaveCount(4);
});

test("during the watch a release shows its links and time left, and can be undone or kept while a pipeline waits", async ({
  page,
  server,
}) => {
  const api = await withOldRelease(page, server, 600);
  const old = running();
  const cwd = test.info().outputPath("release");
  mkdirSync(cwd, { recursive: true });
  writeFileSync(`${cwd}/main.tf`, stack({ page: "new" })["main.tf"]);
  const env = { ...process.env, PLANDOCK_URL: server.url, PLANDOCK_TOKEN: api.token };
  for (const [choice, outcome, served, code, said] of [
    ["Undo now", "Undone", "old", 1, /web is back after.*was undone/s],
    ["Keep now", "Applied", "new", 0, /Stage: watch.*s to go.*keep now.*was applied/s],
  ]) {
    const pushed = promisify(execFile)(process.execPath, [PLANDOCK, "push", "--workspace", "app", "--wait"], {
      cwd,
      env,
    }).catch((error) => error);
    const latest = async () => (await api.json("GET", "/workspaces/app/runs"))[0];
    await expect.poll(latest).toMatchObject({ status: "planned" });
    await page.goto(`${server.url}/runs/${(await latest()).id}`);
    await approveAndApply(page, "Applying");
    await expect(page.getByRole("list", { name: "Watched containers" })).toContainText(/web\s*running, \d+ s left/);
    await expect(page.getByRole("link", { name: PAGE })).toBeVisible();
    await expectServed(PAGE, "new");
    await button(page, choice).click();
    await expect(runStatus(page)).toHaveText(outcome);
    await expectServed(PAGE, served);
    const ended = await pushed;
    expect(ended.code ?? 0).toBe(code);
    expect(ended.stdout).toMatch(said);
    if (served === "old") expect(running()).toEqual(old);
  }
  const actions = (await api.json("GET", "/audit")).map(({ action }) => action);
  expect(actions).toEqual(expect.arrayContaining(["workspace.watch", "run.undo", "run.keep"]));
});
