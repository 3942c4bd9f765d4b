import { docker } from "@/e2e/lab/engine";
import { startSmtp } from "@/e2e/lab/smtp";
import { callAction, sessionOf } from "./actions.mjs";
import { adminWithWorkspace, button, expect, runStatus, signIn, test } from "./fixtures";
import { applyUnseen, node } from "./run-page";
import { row, submitDialog } from "./team";

const container = (name, script, more = "", image = "alpine:3.22") => `
resource "docker_container" "${name}" {
  name                  = "${name}"
  image                 = "${image}"
  command               = ["sh", "-c", "${script}"]
  network_mode          = "none"
  destroy_grace_seconds = 0
  ${more}
}`;

const tab = (page, bar, name) => page.getByRole("navigation", { name: bar }).getByRole("link", { name });

test.describe("with a mail server", () => {
  let smtp;
  test.use({
    async serverEnv({}, provide) {
      smtp = await startSmtp();
      await provide({ ...smtp.env, PLANDOCK_RECOVERY_SECONDS: "1" });
      await smtp.stop();
    },
  });

  test("each problem shows with no reload, is told of once, and a restart ends one", async ({ page, server }) => {
    const api = await adminWithWorkspace(page, server);
    // A restart empties the tmpfs, and so cures it.
    const check = `tmpfs = { "/state" = "" }
      healthcheck {
        test     = ["CMD-SHELL", "[ ! -e /state/sick ]"]
        interval = "500ms"
        retries  = 2
      }`;
    const text = [
      container("sick", "sleep 9999", check),
      container("looping", "until [ -e /bad ]; do sleep 0.2; done; exit 1", 'restart = "always"'),
      container("halted", "sleep 9999"),
      container("lost", "sleep 9999"),
    ].join("");
    await applyUnseen(page, server, api, await api.plan("app", { "main.tf": text }, { message: "First release" }));
    await page.goto(`${server.url}/settings/notifications`);
    const target = { Name: "on call", Format: "email", Addresses: "on-call@example.com" };
    await submitDialog(page, button(page, "Add target"), target);
    await expect(row(page, "Targets", "on call")).toBeVisible();
    const mails = () => smtp.received.filter(({ to }) => to.includes(target.Addresses)).map(({ text }) => text);

    await page.goto(server.url);
    const attention = (name) => row(page, "Needs attention", `app › ${name}`);
    await expect(row(page, "Workspaces", "app")).toContainText(/Healthy.*First release/);
    await expect(page.getByText("Nothing is broken")).toBeVisible();
    docker("exec", "sick", "touch", "/state/sick");
    await expect(attention("sick")).toContainText("Unhealthy");
    await expect(row(page, "Workspaces", "app")).toContainText("1 problem");
    await expect.poll(mails).toEqual([expect.stringContaining("“sick” is unhealthy. Run 1 last changed it")]);

    await attention("sick").getByRole("link").click();
    const inTree = (name) => tab(page, "Addresses", `docker_container.${name}`);
    await expect(inTree("sick")).toContainText("Unhealthy");
    await submitDialog(page, button(page, "Restart…"));
    await expect(inTree("sick")).toHaveText("docker_container.sick");
    await expect.poll(mails).toEqual([expect.anything(), expect.stringContaining("“sick” is well again")]);

    await tab(page, "Main", "Workspaces").click();
    await expect(page.getByText("Nothing is broken")).toBeVisible();
    docker("exec", "--detach", "looping", "touch", "/bad");
    await expect(attention("looping")).toContainText("Crash loop");
    docker("kill", "halted");
    await expect(attention("halted")).toContainText("Stopped");
    docker("rm", "--force", "lost");
    await expect(attention("lost")).toContainText("Missing");

    await tab(page, "Main", "Resources").click();
    const rows = page.getByRole("table", { name: "Containers" }).locator("tbody tr");
    await expect(rows).toContainText(["Stopped", "Crash loop", "Missing", "Healthy"]);
    await page.getByLabel("Health", { exact: true }).selectOption("Missing");
    await expect(rows).toHaveText([/lost.*app.*alpine:3.22/]);
    await tab(page, "Main", "Hosts").click();
    await expect(page.getByRole("main")).toContainText(/Reachable.*Docker \d.*app 3 problems/);

    await page.goto(`${server.url}/workspaces/app`);
    await expect(rows.filter({ hasText: "halted" })).toContainText("Stopped");
    docker("start", "halted");
    await expect(rows.filter({ hasText: "halted" })).toContainText("Running");
    await tab(page, "Workspace", "Resources").click();
    await expect(node(page, "docker_container.lost")).toContainText("Missing");
    docker("kill", "halted");
    await expect(node(page, "docker_container.halted")).toContainText("Stopped");

    await tab(page, "Workspace", "History").click();
    await expect(row(page, "History", "Run 1")).toContainText("Had problems");
    await expect(row(page, "History", /sick.*Unhealthy/)).toHaveCount(1);
    await tab(page, "Kind", "Restarts").click();
    await expect(row(page, "History", "Run 1")).toHaveCount(0);
    await expect(row(page, "History", /sick.*Restarted.*by admin@example.com/)).toHaveCount(1);
  });
});

test("one approver rolls back alone only where that is allowed, and a second reads of it", async ({
  page,
  server,
  browser,
}) => {
  const api = await adminWithWorkspace(page, server);
  for (const image of ["alpine:3.22", "nginx:1.27-alpine"])
    await applyUnseen(
      page,
      server,
      api,
      await api.plan("app", { "main.tf": container("web", "sleep 9999", "", image) }),
    );
  const approver = server.addUser("approver");
  const running = () => docker("inspect", "--format", "{{.Image}}", "web");
  const idOf = (image) => docker("image", "inspect", "--format", "{{.Id}}", image);

  await page.goto(`${server.url}/workspaces/app/history`);
  await expect(row(page, "History", "Run 2")).toContainText("alpine:3.22 → nginx:1.27-alpine web");
  await submitDialog(page, button(row(page, "History", "Run 1"), "Revert…"));
  await expect(runStatus(page)).toHaveText("Waiting for approval");
  await expect(button(page, "Roll back now…")).toHaveCount(0);
  const path = new URL(page.url()).pathname;
  const { id: runId, digest } = await api.json("GET", path);
  const session = await sessionOf(server.url, "admin@example.com");
  const { error } = await callAction(server.url, "rollBackAloneAction", { runId, digest, reason: "Down" }, session);
  expect(error).toBe("This workspace does not allow an emergency rollback.");
  expect(running()).toBe(idOf("nginx:1.27-alpine"));

  await page.goto(`${server.url}/workspaces/app/settings/on-call`);
  await expect(button(page, "Save on-call settings")).toBeEnabled();
  await page.getByLabel("Allow an emergency rollback").check();
  await button(page, "Save on-call settings").click();
  await expect(page.getByText("Saved.")).toBeVisible();
  await page.goto(server.url + path);
  await submitDialog(page, button(page, "Roll back now…"), { "Why can it not wait?": "The shop is down" });
  await expect(runStatus(page)).toHaveText("Applied");
  expect(running()).toBe(idOf("alpine:3.22"));

  const second = await browser.newPage();
  await signIn(second, server, approver);
  await expect(row(second, "Needs attention", "app › Run 3")).toContainText(/Emergency.*The shop is down/);
  await tab(second, "Main", "Approvals").click();
  await expect(second.getByRole("heading", { name: "Approvals" })).toBeVisible();
  await second.getByRole("link", { name: "app › Run 3" }).click();
  await button(second, "I have read it").click();
  await expect(second.getByText(`Read by ${approver}.`)).toBeVisible();
  await tab(second, "Main", "Workspaces").click();
  await expect(second.getByText("nothing waits for you")).toBeVisible();
});

test("a new workspace is listed under its project, which can be changed and filtered by", async ({ page, server }) => {
  await adminWithWorkspace(page, server);
  await submitDialog(page, button(page, "New workspace"), { Name: "staging", Project: "Shop" });
  await expect(page.getByText(/^Project Shop · Host /)).toBeVisible();
  await page.goto(`${server.url}/workspaces/staging/settings`);
  await submitDialog(page, button(page, "Change project"), { Project: "<b>Store</b>" });
  await expect(page.getByText(/^Project <b>Store<\/b> · /)).toBeVisible();

  await page.goto(server.url);
  await expect(page.getByRole("heading", { level: 2 })).toHaveText(["<b>Store</b>", "No project"]);
  await page.getByLabel("Filter by workspace or project").fill("store");
  await expect(page.getByRole("heading", { level: 2 })).toHaveText(["<b>Store</b>"]);
  await expect(row(page, "Store", "staging")).toContainText("Nothing applied yet");
});
