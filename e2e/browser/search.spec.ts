import { docker } from "@/e2e/lab/engine";
import { adminWithWorkspace, expect, test } from "./fixtures";
import { applyUnseen } from "./run-page";

const main = `
resource "docker_container" "web" {
  count = 2
  name  = "web-\${count.index}"
  image = "nginx:1.27-alpine"
  ports { internal = 80 }
}`;

test("a block lists its instances, and an open search follows a problem and a picked port", async ({
  page,
  server,
}) => {
  const api = await adminWithWorkspace(page, server);
  await applyUnseen(page, server, api, await api.plan("app", { "main.tf": main }));
  await page.goto(`${server.url}/workspaces/app/resources?address=docker_container.web`);
  await expect(page.getByRole("list", { name: "Instances" }).getByRole("link")).toHaveText([
    "docker_container.web[0]",
    "docker_container.web[1]",
  ]);

  const [query, hits] = [page.getByRole("dialog").getByRole("combobox"), page.getByRole("dialog").getByRole("option")];
  // The shortcut does nothing until the page has hydrated.
  await expect(async () => {
    if (!(await query.isVisible())) await page.keyboard.press("Control+k");
    await expect(query).toBeVisible({ timeout: 3000 });
  }).toPass();
  await query.fill("stopped");
  await expect(page.getByRole("dialog").getByRole("status")).toContainText("Nothing matches");
  docker("stop", "--time=0", "web-1");
  await expect(hits).toHaveText([/docker_container.web\[1\].*last port \d+.*Stopped/]);

  docker("start", "web-1");
  await query.fill(docker("port", "web-1", "80").split("\n")[0]);
  await expect(hits).toHaveText([/docker_container.web\[1\].*· port \d+:80/]);
});
