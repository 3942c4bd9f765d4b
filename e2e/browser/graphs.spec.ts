import { adminWithWorkspace, button, expect, test } from "./fixtures";
import { applyUnseen, node, row } from "./run-page";

const files = (size) => ({
  "main.tf": `
variable "stage" { default = "dev" }
locals { labels = { stage = var.stage } }
resource "terraform_data" "base" {}
resource "terraform_data" "web" {
  count = 6
  input = { labels = local.labels, base = terraform_data.base.id }
}
resource "terraform_data" "alone" {}
module "db" {
  source = "./db"
  size   = "\${terraform_data.base.id}-${size}"
}
output "stage" { value = var.stage }
`,
  "db/main.tf": 'variable "size" {}\nresource "terraform_data" "disk" { triggers_replace = var.size }\n',
});

const [DISK, WEB] = ["module.db.terraform_data.disk", "terraform_data.web"];

test("the dependency graph", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  await applyUnseen(page, server, api, await api.plan("app", files("small")));
  await page.goto(`${server.url}/runs/${(await api.plan("app", files("large"), { var: "stage=prod" })).id}`);

  await test.step("a cause's path", async () => {
    await node(page, WEB).click();
    for (const address of ["var.stage", "local.labels"])
      await expect(node(page, address).locator("[data-light=cause]")).toBeVisible();
    await expect(node(page, "terraform_data.base").locator("[data-light=cause]")).toHaveCount(0);
  });

  await test.step("the graph's selection, groups, search and views", async () => {
    const light = (address) => node(page, address).locator("[data-light]");
    await node(page, "terraform_data.base").click();
    await expect(light("terraform_data.alone")).toHaveAttribute("data-light", "dimmed");
    await expect(light(DISK)).toHaveCount(0);

    await button(page, `Open ${WEB}`).click();
    await node(page, `${WEB} ${WEB}[4]`).click();
    await expect(row(page, `${WEB}[4]`).getByRole("button", { pressed: true })).toBeVisible();
    await button(page, "Close module.db").click();
    await expect(node(page, DISK)).toHaveCount(0);
    await expect(node(page, "module.db")).toContainText("± replace");
    await page.getByLabel("Find in the graph").fill("disk");
    await page.keyboard.press("Enter");
    await expect(light(DISK)).toHaveAttribute("data-light", "chosen");

    await expect(node(page, "output.stage")).toBeVisible();
    await page.getByLabel("Variables and outputs").uncheck();
    await expect(node(page, "output.stage")).toHaveCount(0);
    await page.getByLabel("Show", { exact: true }).selectOption("Changes and neighbours");
    await expect(node(page, "terraform_data.alone")).toHaveCount(0);
    await expect(node(page, "terraform_data.base")).toBeVisible();
    await page.getByLabel("Show", { exact: true }).selectOption("Order of the apply");
    const step = (word) => page.locator(".react-flow__node").filter({ hasText: "disk" }).filter({ hasText: word });
    const left = async (word) => (await step(word).boundingBox()).x;
    await expect.poll(async () => (await left("create")) - (await left("destroy"))).toBeGreaterThan(0);
  });
});
