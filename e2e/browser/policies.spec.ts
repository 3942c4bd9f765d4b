import { containerNames } from "@/e2e/lab/engine";
import { adminWithWorkspace, button, expect, runStatus, test } from "./fixtures";
import { alertIn, row, submitDialog } from "./team";

const ROLLING = `resource "docker_container" "web" {
  name    = "web"
  image   = "alpine:latest"
  command = ["sleep", "infinity"]
  init    = true
}`;

test("a latest tag is blocked, excepted and applied, and a freeze holds the apply", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  await page.goto(`${server.url}/settings/policies`);
  await expect(button(page, "Save rules")).toBeEnabled();
  await page.getByLabel("No latest or missing tag").selectOption("Block");
  await button(page, "Save rules").click();
  await expect(page.getByText("Saved.")).toBeVisible();

  const { id, blockedBy } = await api.plan("app", { "main.tf": ROLLING });
  expect(blockedBy).toEqual(["built-in/pinned_images"]);
  const refusal = async () => (await (await api.send("POST", `/runs/${id}/apply`, {})).json()).error.message;
  expect(await refusal()).toMatch(/built-in\/pinned_images blocks docker_container.web: .* Give it a tag/);
  await page.goto(`${server.url}/runs/${id}`);
  await expect(runStatus(page)).toHaveText("Blocked by policy");
  await expect(alertIn(page)).toContainText("The image alpine:latest names no version");
  await expect(button(page, "Approve")).toBeDisabled();

  await submitDialog(page, button(page, "Make an exception…"), { Reason: "<b>Only</b> a demo" });
  await expect(page.getByText("made an exception for this run: <b>Only</b> a demo")).toBeVisible();
  await button(page, "Approve").click();
  await expect(runStatus(page)).toHaveText("Ready to apply");

  const settings = await page.context().newPage();
  await settings.goto(`${server.url}/settings/freezes`);
  const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 16);
  const freeze = { Reason: "The sale", When: "dates", Begins: inDays(-2), Ends: inDays(2), "Time zone": "Asia/Tokyo" };
  await submitDialog(settings, button(settings, "Add a freeze"), freeze);
  await expect(settings.getByText("In force")).toBeVisible();
  await expect(button(page, "Apply")).toBeDisabled();
  await expect(button(page, "Apply")).toHaveAccessibleDescription(/frozen until .*Asia\/Tokyo.*The sale/);
  expect(await refusal()).toContain("frozen");
  await submitDialog(settings, button(settings, "Remove"));
  await button(page, "Apply").click();
  await expect(runStatus(page)).toHaveText("Applied");
  expect(containerNames()).toEqual(["web"]);

  await page.getByRole("link", { name: "Policies" }).click();
  await expect(page.getByRole("listitem").filter({ hasText: "docker_container.web" })).toContainText("Blocks");
  await settings.goto(`${server.url}/settings/policies/edit`);
  await button(settings, "Try the rules").click();
  for (const list of ["Recent runs", "What is applied now"])
    await expect(row(settings, list, "app")).toContainText("web may run as root.");
  await settings.getByLabel("Name").fill("Users");
  await button(settings, "Save policy").click();
  await expect(page.getByText("web may run as root.")).toBeVisible();
});
