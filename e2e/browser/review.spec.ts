import { readFileSync } from "node:fs";
import { docker } from "@/e2e/lab/engine";
import { expectAccessible } from "./axe";
import { adminWithWorkspace, button, expect, runStatus, signIn, test } from "./fixtures";
import { applyUnseen, chooseFromMenu, expectListed, openTab, row } from "./run-page";

const SECRET = "planted-secret-5512";

const files = ({ later }) => ({
  "main.tf": `
variable "stage" { default = "dev" }
variable "key" {
  default   = "${SECRET}"
  sensitive = true
}
locals { labels = { stage = var.stage } }
resource "terraform_data" "base" {}
resource "terraform_data" "web" {
  count = 6
  input = { labels = local.labels, base = terraform_data.base.id }
}
resource "terraform_data" "settings" {
  input = {
    json = jsonencode({ kept = 1, size = ${later ? 3 : 2} })
    text = "first\\n${later ? "<b>new</b>" : "old"}\\nlast\\n"
    key  = "\${var.key}${later ? 2 : 1}"
  }
}
resource "terraform_data" "${later ? "arrived" : "left"}" {}
${later ? "moved {\n  from = terraform_data.left\n  to = terraform_data.arrived\n}" : ""}
resource "terraform_data" "alone" {}
module "db" {
  source = "./db"
  size   = "\${terraform_data.base.id}-${later ? "large" : "small"}"
}
output "stage" { value = var.stage }
`,
  "db/main.tf": 'variable "size" {}\nresource "terraform_data" "disk" { triggers_replace = var.size }\n',
  [later ? "added.tf" : "removed.tf"]: `# ${later ? "A new note" : "An old note"}\n`,
});

const [DISK, SETTINGS, WEB] = ["module.db.terraform_data.disk", "terraform_data.settings", "terraform_data.web"];

async function openSecondPlan(page, server) {
  const api = await adminWithWorkspace(page, server);
  await applyUnseen(page, server, api, await api.plan("app", files({ later: false })));
  const { id } = await api.plan("app", files({ later: true }), { var: "stage=prod" });
  await page.goto(`${server.url}/runs/${id}`);
  return api;
}

test("the list of a plan's changes", async ({ page, server, context }) => {
  await openSecondPlan(page, server);
  const headings = page.getByRole("list", { name: "Changes" }).getByRole("heading");
  const chosen = page.getByRole("list", { name: "Changes" }).getByRole("button", { pressed: true });

  await test.step("causes, sections, instances and line diffs", async () => {
    await expectListed(page, [DISK, SETTINGS, `${WEB} ×6`, "terraform_data.arrived", "output.stage"]);
    await expect(headings).toHaveText([
      "because main.tf:28 was edited 1",
      "because main.tf:15 was edited 1",
      'because var.stage changed: "dev" → "prod" main.tf:2 6',
      "Moves 1",
      "Outputs 1",
    ]);
    await expect(row(page, SETTINGS)).toContainText("also because main.tf:16 was edited, and main.tf:17 was edited");
    await expect(row(page, SETTINGS)).toContainText(/−\s*"size": 2\+\s*"size": 3/);
    await expect(row(page, SETTINGS)).toContainText(/first−old\+<b>new<\/b>\s*last/);
    await expect(row(page, SETTINGS)).toContainText("(sensitive value)");
    await expect(row(page, `${WEB} ×6`)).toContainText("×6, the same change");
    await button(page, "List the instances").click();
    await expect(row(page, `${WEB}[5]`)).toContainText("the same change");
    await button(page, "Show these changes").first().click();
    await expect(row(page, DISK)).toHaveCount(0);
    await page.reload();
  });

  await test.step("keys", async () => {
    await expect(row(page, DISK)).toBeVisible();
    for (const [key, address] of [
      ["j", DISK],
      ["j", SETTINGS],
      ["j", WEB],
      ["k", SETTINGS],
    ]) {
      await page.keyboard.press(key);
      await expect(chosen).toContainText(address);
    }
    await page.keyboard.press("?");
    await expect(page.getByRole("dialog", { name: "Keys" })).toContainText("Select the next change");
    await expectAccessible(page);
    await page.keyboard.press("Escape");
    await expect(chosen).toContainText(SETTINGS);
    await page.keyboard.press("/");
    await page.keyboard.type("jk");
    await expect(page.getByLabel("Filter by address or value")).toHaveValue("jk");
    await expectListed(page, [SETTINGS]);
    await page.goto(page.url().split("?")[0]);
  });

  await test.step("three depths", async () => {
    const attribute = (name) => row(page, SETTINGS).getByRole("term").filter({ hasText: name });
    await button(page, "Everything").click();
    await expect(attribute(/^id$/)).toBeVisible();
    await button(page, "Summary").click();
    await expect(row(page, SETTINGS).getByRole("term")).toHaveCount(0);
    await button(page, "Changed").click();
    await expect(attribute("json").first()).toBeVisible();
    await expect(attribute(/^id$/)).toHaveCount(0);
  });

  await test.step("filters, grouping, depth and selection, which a link keeps", async () => {
    await page.getByLabel("Filter by address or value").fill("-LARGE");
    await expectListed(page, [DISK]);
    await page.getByLabel("Filter by address or value").fill("terraform_data");
    await button(page, "Module").click();
    await expect(headings).toHaveText(["module.db 1", "Root module 7", "Moves 1"]);
    await row(page, DISK).getByText(DISK).click();
    await page.getByRole("combobox", { name: "Module", exact: true }).selectOption("root");
    for (const name of ["= unchanged 2", "Action", "Summary"]) await button(page, name).click();
    await page.goto(page.url());
    await expectListed(page, [DISK, "terraform_data.alone", "terraform_data.base"]);
    await expect(headings).toHaveText(["Replace 1", "Unchanged 2"]);
    await expect(chosen).toContainText(DISK);
    await expect(button(page, "Summary")).toHaveAttribute("aria-pressed", "true");
    await expect(page.getByLabel("Filter by address or value")).toHaveValue("terraform_data");
    await page.goto(page.url().split("?")[0]);
  });

  await test.step("copying and downloading", async () => {
    await context.grantPermissions(["clipboard-read", "clipboard-write"]);
    await button(page, "List the instances").click();
    await chooseFromMenu(page, `${WEB}[0]`, "Copy the address");
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(`${WEB}[0]`);
    const downloads = [];
    for (const name of ["As text", "As JSON"]) {
      await button(page, "Download the plan").click();
      const [download] = await Promise.all([
        page.waitForEvent("download"),
        page.getByRole("menuitem", { name }).click(),
      ]);
      downloads.push(readFileSync(await download.path(), "utf8"));
    }
    expect(downloads[0]).toContain('~ input.labels.stage = "dev" -> "prod"');
    expect(JSON.parse(downloads[1]).resources).toHaveLength(8);
    expect(downloads.join()).not.toContain(SECRET);
  });

  await test.step("on a phone, the header and the action bar leave two thirds of the screen", async () => {
    await page.setViewportSize({ width: 390, height: 664 });
    const [header, bar] = await Promise.all(["main header", "footer"].map((one) => page.locator(one).boundingBox()));
    expect(header.height + bar.height).toBeLessThan(664 / 3);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    await expect(button(page, "Approve")).toBeInViewport();
    await button(page, "More actions").click();
    await expect(button(page, "Discard")).toBeInViewport();
  });
});

test("an image bump is one sentence and one group, with no bare id, and only a danger is red", async ({
  page,
  server,
}) => {
  const api = await adminWithWorkspace(page, server);
  const stack = {
    "main.tf": `
variable "image" { default = "alpine:3.22" }
resource "docker_image" "this" {
  name         = var.image
  keep_locally = true
}
resource "docker_container" "web" {
  name     = "shop-web"
  image    = docker_image.this.image_id
  start    = false
  must_run = false
}
resource "docker_container" "worker" {
  count    = 2
  name     = "shop-worker-\${count.index}"
  image    = docker_image.this.image_id
  start    = false
  must_run = false
}`,
  };
  await applyUnseen(page, server, api, await api.plan("app", stack));
  await page.goto(`${server.url}/runs/${(await api.plan("app", stack, { var: "image=nginx:1.27-alpine" })).id}`);
  const list = page.getByRole("list", { name: "Changes" });
  await expect(list.getByRole("heading")).toHaveText([/^because var.image changed: .* main.tf:2 4$/]);
  await expect(row(page, "docker_container.web")).toContainText(
    /shop-web docker_container.web.*alpine:3.22 \([0-9a-f]{7}\) → nginx:1.27-alpine \([0-9a-f]{7}\)/,
  );
  await expect(row(page, "docker_container.worker ×2")).toContainText("shop-worker ×2, the same change");
  await expect(list).not.toContainText(/[0-9a-f]{20}/);
  await button(page, "Everything").click();
  await expect(row(page, "docker_container.web")).toContainText(docker("inspect", "-f", "{{.Image}}", "shop-web"));
  await expect(page.getByRole("list", { name: "Summary" })).toHaveText(
    "alpine:3.22 → nginx:1.27-alpine, set by var.image, replaces shop-web and shop-worker ×2.",
  );

  const container = (name, rest) =>
    `resource "docker_container" "${name}" {\n name = "${name}"\n image = "alpine:3.22"\n ${rest}\n}\n`;
  const added =
    container("proxy", "ports {\n internal = 443\n external = 443\n}") + container("tool", "privileged = true");
  await page.goto(`${server.url}/runs/${(await api.plan("app", { ...stack, "added.tf": added })).id}`);
  const findings = page
    .locator("[data-tone]")
    .filter({ has: page.getByRole("list", { name: /^(Exposes|Publishes)/ }) });
  await expect(findings).toHaveText([
    /^Exposes the host.*docker_container.tool/,
    /^Publishes a port.*docker_container.proxy/,
  ]);
  await expect(findings.first()).toHaveAttribute("data-tone", "red");
  await expect(findings.last()).toHaveAttribute("data-tone", "amber");
  await expect(page.getByRole("list", { name: "What the apply will do" })).toContainText("443");
});

test("comments carry over to a narrower plan, which tells each reviewer what differs", async ({
  page,
  server,
  browser,
}) => {
  await openSecondPlan(page, server);
  const other = await browser.newPage();
  await signIn(other, server, server.addUser("approver"));

  await chooseFromMenu(page, DISK, "Comment on it");
  await page.getByLabel("Your comment").fill("Is <i>this</i> needed?");
  await button(page, "Comment").click();
  const thread = page.getByRole("article", { name: `About ${DISK}` });
  await button(thread, "Reply").click();
  await thread.getByLabel("Your reply").fill("Not today.");
  await button(thread, "Send reply").click();
  await expect(thread.getByLabel("Your reply")).toHaveCount(0);
  await expect(thread).toContainText(/Is <i>this<\/i> needed\?.*Not today\./);
  await button(thread, "Show the change").click();
  await expect(row(page, DISK)).toContainText("Is <i>this</i> needed?");

  await chooseFromMenu(page, DISK, "Plan again without it");
  await expect(page.getByText(`Left out: 1 change of run 2, ${DISK}.`)).toBeVisible();
  await expect(page.locator("main header")).toContainText("replaces run 2");
  await button(page, "See what differs").click();
  await expect(page.getByRole("list", { name: "Differences" }).getByRole("listitem")).toContainText([
    /disk.*no longer planned \(was replace\)/,
  ]);
  await openTab(page, "Comments 2");
  await expect(thread).toContainText("on run 2");
  await button(thread, "Resolve").click();
  await expect(thread).toContainText("Resolved by admin@example.com");
  await expect(thread.getByText("Not today.")).toBeHidden();

  const seen = other.waitForResponse((response) => response.request().method() === "POST");
  await other.goto(page.url().split("?")[0]);
  await seen;
  await expect(other.getByRole("tab", { name: "What’s new" })).toHaveCount(0);

  await openTab(page, "Changes");
  await chooseFromMenu(page, SETTINGS, "Plan again with only it");
  await expect(page.getByText(`It is limited to ${SETTINGS}`)).toBeVisible();
  await expectListed(page, [SETTINGS, "terraform_data.arrived"]);
  await expect(runStatus(page)).toHaveText("Waiting for approval");
  await other.goto(page.url());
  await expect(other.getByText("You last saw this change as run 3.")).toBeVisible();
  await other.close();
});

test("a renamed volume would lose its data, and one click plans again with the move", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  const volume = (name) => ({ "main.tf": `resource "docker_volume" "${name}" { name = "orders" }` });
  await applyUnseen(page, server, api, await api.plan("app", volume("old")));
  await page.goto(`${server.url}/runs/${(await api.plan("app", volume("new"))).id}`);
  await expect(row(page, "docker_volume.old")).toContainText("Erases data");
  await expect(page.getByRole("list", { name: "Looks like a rename" })).toContainText(
    /from = docker_volume.old\s+to += docker_volume.new/,
  );
  await expect(button(page, "Approve")).toBeDisabled();

  await button(page, "Plan with these moves").click();
  await expect(row(page, "docker_volume.new")).toContainText("Moves from docker_volume.old.");
  await expect(button(page, "Approve")).toBeEnabled();
  await expect(page.getByText("Erases data")).toHaveCount(0);
});

test("drift and imports have their own sections", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  const network = 'resource "docker_network" "back" { name = "back" }\n';
  await applyUnseen(page, server, api, await api.plan("app", { "main.tf": network }));
  docker("network", "rm", "back");
  docker("volume", "create", "found");
  const volume =
    'resource "docker_volume" "found" { name = "found" }\nimport {\n to = docker_volume.found\n id = "found"\n}\n';
  await page.goto(`${server.url}/runs/${(await api.plan("app", { "main.tf": network + volume })).id}`);
  await expectListed(page, ["docker_network.back", "docker_volume.found", "docker_network.back (drift)"]);
  await expect(page.getByRole("list", { name: "Changes" }).getByRole("heading")).toHaveText([
    "because docker_network.back was deleted outside Plandock 1",
    "Imports 1",
    "Changed outside Plandock 1",
  ]);
});

test("a long plan draws only what is in view, and its end can be reached", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  const blocks = Array.from(
    { length: 400 },
    (_, index) => `resource "terraform_data" "n${1000 + index}" { input = "value ${index}." }`,
  );
  await page.goto(`${server.url}/runs/${(await api.plan("app", { "main.tf": blocks.join("\n") })).id}`);
  const list = page.getByRole("list", { name: "Changes" });
  await expect(row(page, "terraform_data.n1000")).toContainText("value 0.");
  expect(await list.getByRole("listitem").count()).toBeLessThan(40);

  await page.getByLabel("Find in the graph").fill("n1399");
  await page.keyboard.press("Enter");
  await expect(row(page, "terraform_data.n1399")).toContainText("value 399.");
  await expect(row(page, "terraform_data.n1399")).toBeInViewport();
});
