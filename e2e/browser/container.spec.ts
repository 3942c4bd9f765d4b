import { readFileSync } from "node:fs";
import { docker } from "@/e2e/lab/engine";
import { adminWithWorkspace, button, expect, test } from "./fixtures";
import { applyUnseen } from "./run-page";
import { submitDialog } from "./team";

const SECRET = "planted-secret";

const FILES = {
  "main.tf": `resource "docker_container" "web" {
  name    = "shop-web"
  image   = "alpine:3.22"
  restart = "always"
  memory  = 64
  init    = true
  env     = [sensitive("KEY=${SECRET}")]
  command = ["sh", "-c", "seq 50; echo key $KEY; until test -e /crash; do sleep 0.2; done; exit 3"]
  healthcheck {
    test     = ["CMD-SHELL", "cat /sick && exit 1; exit 0"]
    interval = "1s"
    retries  = 1
  }
}`,
};

const inside = (script) => docker("exec", "shop-web", "sh", "-c", script);

test("a container's page follows its health and its log, and restarts it", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  await applyUnseen(page, server, api, await api.plan("app", FILES));
  await page.goto(`${server.url}/workspaces/app/resources?address=docker_container.web`);
  const now = page.getByRole("region", { name: "Now" });
  const [heading, log] = [now.getByRole("heading", { name: "shop-web" }), now.getByRole("log")];
  await expect(heading).toContainText("Healthy");
  await expect(now).toContainText("alpine:3.22");
  await expect(now.getByRole("group", { name: "Memory" })).toContainText(/MiB of 64 MiB/);
  await expect(now.getByRole("group", { name: "Processor" })).toContainText(/\d\.\d\d of the host/);
  await expect(log).toContainText("key (sensitive value)");
  await expect(page.getByRole("term").filter({ hasText: /^restart$/ })).toBeVisible();
  await expect(page.locator("dt", { hasText: /^attach$/ })).toBeHidden();

  await log.evaluate((box) => box.scrollTo(0, 0));
  await expect(now).toContainText("Paused");
  inside("echo 'no <b>database</b>' >/proc/1/fd/1; echo refused $KEY >/sick");
  await expect(heading).toContainText("Unhealthy");
  await expect(now.getByRole("group", { name: "Healthcheck" })).toContainText("refused (sensitive value)");
  await expect(log).not.toContainText("database");
  await button(page, "Follow").click();
  await page.getByLabel("Search the log").fill("DATABASE<");
  await expect(log).toHaveText(/^[\d:]+no <b>database<\/b>$/);
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    now.getByRole("link", { name: "Download" }).click(),
  ]);
  expect(readFileSync(await file.path(), "utf8")).toMatch(/Z 1\n[^]*Z key \(sensitive value\)\n.*database/);

  inside("rm /sick");
  await expect(await submitDialog(page, button(page, "Restart…"))).toBeHidden();
  await expect(heading).toContainText("Healthy");
  const history = page.getByRole("list", { name: "History of the resource" });
  await expect(history).toContainText(/Restarted.*by admin@example.com.*Unhealthy.*Created/);

  docker("exec", "--detach", "shop-web", "touch", "/crash");
  await expect(heading).toContainText("Crash loop");
  await expect(now.getByRole("list", { name: "Condition" })).toContainText(/\d+ restarts/);
});
