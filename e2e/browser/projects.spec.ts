import { docker, publish } from "@/e2e/lab/engine";
import { adminWithWorkspace, approveAndApply, button, expect, runStatus, test } from "./fixtures";
import { applyUnseen, openTab } from "./run-page";

const files = (stage) => ({
  "terraform.tfvars": `stage = "${stage}"`,
  "main.tf": `
    variable "stage" {}
    variable "tag"    { default = "1.0" }
    variable "domain" { default = "localhost" }
    resource "docker_image" "shop" {
      name         = "promoted-shop:\${var.tag}"
      keep_locally = true
    }
    resource "docker_container" "web" {
      name    = "web-\${var.stage}"
      image   = docker_image.shop.image_id
      env     = ["DOMAIN=\${var.domain}"]
      command = ["sleep", "infinity"]
    }`,
});

const inspect = (container, format) => docker("inspect", "--format", format, container);

test("a bump goes from staging to prod with the same digest, though its tag is pushed again", async ({
  page,
  server,
}) => {
  const api = await adminWithWorkspace(page, server);
  publish("promoted-shop:1.0", "old");
  const digest = publish("promoted-shop:1.1", "tried");
  for (const name of ["prod", "staging"]) await api.json("POST", "/workspaces", { name });
  await applyUnseen(page, server, api, await api.plan("prod", files("prod")));
  await applyUnseen(page, server, api, await api.plan("staging", files("staging"), { var: "tag=1.1" }));
  // The tag now means another image, in the registry and on the host.
  publish("promoted-shop:1.1", "untried");
  docker("pull", "promoted-shop:1.1");

  await page.getByRole("link", { name: "Projects" }).click();
  await button(page, "New project").click();
  await page.getByLabel("Name").fill("<b>Shop</b>");
  for (const label of ["prod", "staging"]) await page.getByLabel("Add a workspace").selectOption({ label });
  await button(page, "Move staging up").click();
  await page.getByLabel("Promoted variables").fill("tag");
  await button(page, "Create project").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("<b>Shop</b>");
  const project = page.url();
  const web = page.getByRole("row", { name: "docker_container.web" });
  await expect(web).toContainText("Differs");
  await expect(web.getByRole("cell")).toHaveText([
    /^promoted-shop:1\.1 \w{7}Running/,
    /^promoted-shop:1\.0 \w{7}Running/,
  ]);

  await page.goto(`${server.url}/settings/variables`);
  await button(page, "New variable set").click();
  await page.getByLabel("Name").fill("common");
  await page.getByRole("checkbox", { name: "prod" }).check();
  await button(page, "Create set").click();
  await button(page, "Add a variable").click();
  await page.getByLabel("Name").fill("domain");
  await page.getByLabel("Value").fill("shop.example");
  await button(page, "Save").click();
  await expect(page.getByRole("listitem", { name: "domain" })).toContainText("shop.example");

  const pushed = await api.plan("prod", files("prod"), { var: "tag=1.1" });
  await page.goto(`${server.url}/runs/${pushed.id}`);
  const impact = page.getByRole("list", { name: "What the apply will do" });
  await expect(impact).toContainText("Never ran in staging, which has other images");

  await page.goto(project);
  await button(page, "Promote to prod").click();
  await expect(page.getByRole("dialog")).toContainText('tag = "1.1"');
  await button(page, "Plan the promotion").click();
  await expect(runStatus(page)).toHaveText("Waiting for approval");
  await expect(impact).toContainText("Healthy in staging for");
  await expect(page.getByText("promoted from run 1 in staging")).toBeVisible();
  await openTab(page, "Variables");
  for (const origin of ["the promotion", "the set common", "terraform.tfvars"])
    await expect(page.getByText(`from ${origin}`, { exact: true })).toBeVisible();
  await approveAndApply(page);

  expect(inspect("web-prod", "{{.Config.Labels.release}}")).toBe("tried");
  expect(inspect("web-prod", "{{.Image}}")).toBe(inspect("web-staging", "{{.Image}}"));
  expect(inspect("web-prod", "{{.Config.Env}}")).toContain("DOMAIN=shop.example");
  await page.goto(project);
  await expect(web.getByTitle(digest)).toHaveCount(2);
  await expect(web).not.toContainText("Differs");
});
