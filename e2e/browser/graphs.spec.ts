import AxeBuilder from "@axe-core/playwright";
import { adminWithWorkspace, approveAndApply, button, expect, test } from "./fixtures";
import { applyUnseen, node, openTab, row } from "./run-page";

async function expectAccessible(page) {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    const axe = new AxeBuilder({ page }).setLegacyMode().include("[role=tabpanel]").include("[role=separator]");
    const { violations } = await (colorScheme === "dark" ? axe.withRules("color-contrast") : axe).analyze();
    expect(
      violations.map(({ id, nodes }) => `${colorScheme}: ${id} ${nodes[0].html} ${nodes[0].failureSummary}`),
    ).toEqual([]);
  }
}

const zoomOf = (page) =>
  page.locator(".react-flow__viewport").evaluate((viewport) => new DOMMatrix(getComputedStyle(viewport).transform).a);

const picture = (page) => page.getByRole("group", { name: "Picture" });
const scope = (page, name) => button(page.getByRole("group", { name: "Show", exact: true }), name);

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

  await test.step("a plan with no Docker resource opens on Dependencies, and shows a cause's path", async () => {
    await expect(picture(page).getByRole("button")).toHaveText(["Dependencies", "Apply order"]);
    await expect(node(page, DISK)).toBeInViewport({ ratio: 0.99 });
    await expect(page.getByLabel(`${DISK} needs terraform_data.base`)).toBeAttached();
    await node(page, WEB).click();
    for (const address of ["var.stage", "local.labels"])
      await expect(node(page, address).locator("[data-light=cause]")).toBeVisible();
    await expect(node(page, "terraform_data.base").locator("[data-light=cause]")).toHaveCount(0);
  });

  await test.step("the graph's selection, groups, search and views", async () => {
    const light = (address) => node(page, address).locator("[data-light]");
    await node(page, "terraform_data.base").press("Enter");
    await expect(light("terraform_data.alone")).toHaveAttribute("data-light", "dimmed");
    await expect(light(DISK)).toHaveCount(0);

    await node(page, WEB).press("Enter");
    await button(page, `Open ${WEB}`).click();
    await node(page, `${WEB} ${WEB}[4]`).click();
    await expect(row(page, `${WEB}[4]`).getByRole("button", { pressed: true })).toBeVisible();
    await button(page, "Close module.db").press("Enter");
    await expect(node(page, DISK)).toHaveCount(0);
    await expect(node(page, "module.db")).toContainText("± replace");
    await page.getByLabel("Find in the graph").fill("disk");
    await page.keyboard.press("Enter");
    await expect(light(DISK)).toHaveAttribute("data-light", "chosen");

    await expect(node(page, "output.stage")).toBeVisible();
    await page.getByLabel("Variables and outputs").uncheck();
    await expect(node(page, "output.stage")).toHaveCount(0);
    await scope(page, "With neighbours").click();
    await expect(node(page, "terraform_data.alone")).toHaveCount(0);
    await expect(node(page, "terraform_data.base")).toBeVisible();
    await expectAccessible(page);
    await button(page, "Apply order").click();
    const step = (word) => page.locator(".react-flow__node").filter({ hasText: "disk" }).filter({ hasText: word });
    const left = async (word) => (await step(word).boundingBox()).x;
    await expect.poll(async () => (await left("create")) - (await left("destroy"))).toBeGreaterThan(0);
  });

  await test.step("the divider moves by pointer and by key, and a link keeps it", async () => {
    const divider = page.getByRole("separator", { name: "Width of the picture" });
    const { x, y, height } = await divider.boundingBox();
    await page.mouse.move(x, y + height / 2);
    await page.mouse.down();
    await page.mouse.move(x * 0.6, y + height / 2);
    await page.mouse.up();
    await expect(divider).toHaveAttribute("aria-valuenow", "30");
    await divider.press("ArrowRight");
    await page.reload();
    await expect(button(page, "Apply order")).toHaveAttribute("aria-pressed", "true");
    expect((await divider.boundingBox()).x).toBeCloseTo(x * 0.7, -1);
    await button(page, "Hide the picture").click();
    await expect(picture(page)).toBeHidden();
    await button(page, "Show the picture").click();
    await expect(divider).toHaveAttribute("aria-valuenow", "50");
  });
});

const stack = (isLater) => ({
  "main.tf": `
resource "docker_network" "edge" { name = "edge" }
resource "docker_network" "back" { name = "back" }
resource "docker_volume" "data" { name = "orders${isLater ? "-2" : ""}" }
resource "docker_image" "this" { name = "nginx:1.${isLater ? 28 : 27}-alpine" }
resource "docker_container" "this" {
  name  = "shop-web"
  image = docker_image.this.image_id
  ports {
    internal = 80
    external = ${isLater ? 8081 : 8080}
    ip       = "127.0.0.1"
  }
  networks_advanced { name = docker_network.${isLater ? "back" : "edge"}.id }
  volumes {
    volume_name    = docker_volume.data.name
    container_path = "/data"
  }
}
resource "docker_container" "worker" {
  count = 2
  name  = "shop-worker-\${count.index}"
  image = docker_image.this.image_id
  networks_advanced { name = docker_network.back.name }
}
`,
});

const [SHOP, WORKERS] = ["docker_container.this", "docker_container.worker"];

test("the Services picture of a plan, its apply, a comparison and the workspace", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  await applyUnseen(page, server, api, await api.plan("app", stack(false)));
  await page.goto(`${server.url}/runs/${(await api.plan("app", stack(true))).id}`);

  async function expectChanges() {
    for (const text of [
      "nginx:1.27-alpine → 1.28-alpine",
      "± replace",
      /:8081 to 80\s*\+ published/,
      /:8080 to 80\s*− dropped/,
      /back\s*\+ joins/,
      /edge\s*− leaves/,
      /orders-2.*data erased from orders/,
    ])
      await expect(node(page, SHOP)).toContainText(text);
  }

  await test.step("each change is marked, and the list shares the selection", async () => {
    await expect(button(page, "Services")).toHaveAttribute("aria-pressed", "true");
    await expectChanges();
    await expect(page.getByRole("list", { name: "Networks on default" })).toContainText("shop-web");
    await expect(node(page, WORKERS)).toContainText(/shop-worker.*Running.*×2/);
    await button(page, "×2: show each shop-worker").click();
    await node(page, `${WORKERS}[1]`).click();
    await expect(row(page, `${WORKERS}[1]`).getByRole("button", { pressed: true })).toBeVisible();
    await row(page, SHOP).getByRole("button", { pressed: false }).first().click();
    await expect(node(page, SHOP).getByRole("button", { pressed: true })).toContainText("shop-web");
    await expectAccessible(page);
  });

  await test.step("a node has its object's name and its image", async () => {
    await button(page, "Dependencies").click();
    await expect(node(page, SHOP)).toContainText(/^shop-webdocker_container.thisnginx:1.27-alpine → 1.28-alpine/);
    await expect(node(page, "docker_image.this")).toContainText("nginx:1.28-alpine");
    await button(page, "Services").click();
  });

  await test.step("the apply, and the same picture afterwards", async () => {
    await page.getByLabel("I understand").check();
    await approveAndApply(page);
    await expect(node(page, SHOP)).toContainText("done");
    await page.goto(`${server.url}/workspaces/app/history/compare?version=1&version=2`);
    await expectChanges();
    await page.goto(`${server.url}/workspaces/app`);
    await expect(node(page, SHOP)).toContainText(/shop-web.*nginx:1.28-alpine.*:8081 to 80.*Running/);
    await node(page, SHOP).getByRole("link", { name: "orders-2" }).click();
    await expect(page.getByRole("heading", { name: "docker_volume.data" })).toBeVisible();
  });

  await test.step("a destroy", async () => {
    await page.goto(`${server.url}/runs/${(await api.plan("app", stack(true), { destroy: "true" })).id}`);
    await expect(node(page, SHOP)).toContainText(/− dropped.*− destroy.*orders-2.*data erased/);
  });
});

test("a plan of 300 blocks opens readable, and on a phone the list follows the picture", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  const containers = Array.from(
    { length: 299 },
    (_, index) => `resource "docker_container" "n${1000 + index}" {
  name  = "a-name-that-is-too-long-for-any-node-${index}"
  image = "nginx:1.28-alpine"
  networks_advanced { name = docker_network.back.id }
}`,
  );
  const network = 'resource "docker_network" "back" { name = "back" }';
  await page.goto(
    `${server.url}/runs/${(await api.plan("app", { "main.tf": [network, ...containers].join("\n") })).id}`,
  );
  const LAST = "docker_container.n1298";

  await expect(page.getByText("60 of 299 containers are drawn")).toBeVisible();
  await button(page, "Show all").click();
  await expect(node(page, LAST)).toContainText("+ create");

  await button(page, "Dependencies").click();
  await expect(page.getByText("250 of 300 are drawn")).toBeVisible();
  await expect(page.locator(".react-flow__minimap")).toBeVisible();
  await expect.poll(() => zoomOf(page)).toBeGreaterThanOrEqual(0.849);
  await page.getByLabel("Find in the graph").fill("node-298");
  await page.keyboard.press("Enter");
  await expect(row(page, LAST)).toBeInViewport();
  await expect(node(page, LAST).getByText("node-298", { exact: true })).toBeInViewport({ ratio: 0.99 });

  await page.setViewportSize({ width: 390, height: 844 });
  await openTab(page, "Graph");
  await button(page, "Services").click();
  await node(page, "docker_container.n1150").click();
  await expect(row(page, "docker_container.n1150").getByRole("button", { pressed: true })).toBeInViewport();
});
