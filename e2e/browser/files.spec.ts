import { expectAccessible } from "./axe";
import { adminWithWorkspace, button, expect, test } from "./fixtures";
import { applyUnseen, openTab, row } from "./run-page";

const SECRET = "planted-secret-7731";
const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));

const files = ({ later }) => ({
  "dev/main.tf": 'resource "terraform_data" "other" {}\n',
  "prod/main.tf": `variable "key" {
  default   = "${SECRET}"
  sensitive = true
}
module "db" {
  source = "../modules/db"
  size   = "${later ? "<b>large</b>" : "small"}"
}
resource "terraform_data" "site" {
  input = file("site.conf")
}
${numbered(20, (line) => `# note ${line}`).join("\n")}
resource "terraform_data" "${later ? "arrived" : "left"}" { input = ${later} }
`,
  "prod/site.conf": `listen ${later ? 443 : 80}\n`,
  "prod/terraform.tfvars": `key = "${SECRET}${later}"\n`,
  "modules/db/main.tf": 'variable "size" {}\nresource "terraform_data" "disk" {\n  triggers_replace = var.size\n}\n',
  [later ? "prod/added.md" : "prod/removed.md"]: later ? "A new note\n" : "An old note\n",
});

const DISK = "module.db.terraform_data.disk";
const file = (page, path) => page.getByRole("group", { name: path, exact: true });
const line = (page, path, text) => file(page, path).locator("[data-index]").filter({ hasText: text });
const marked = (page) => page.locator("[aria-current=location]");

test("changed files are stacked as diffs, lead to their changes, and take comments on a line", async ({
  page,
  server,
}) => {
  const api = await adminWithWorkspace(page, server);
  const first = await api.plan("app", files({ later: false }), { root: "prod" });
  const opened = page.getByRole("tabpanel", { name: "Files" }).getByRole("button", { expanded: true });

  await test.step("a first run opens in the folder that was planned", async () => {
    await page.goto(`${server.url}/runs/${first.id}?tab=source`);
    await expect(page.locator("main header")).toContainText("folder prod");
    await expect(opened).toHaveText(["prod/main.tf"]);
  });

  await applyUnseen(page, server, api, first);
  await page.goto(`${server.url}/runs/${(await api.plan("app", files({ later: true }), { root: "prod" })).id}`);

  await test.step("diffs, with no secret", async () => {
    await expect(page.getByRole("tab", { name: "Changes 4" })).toBeVisible();
    await openTab(page, "Files 5");
    await expect(opened).toHaveText([
      "prod/main.tf+2−2changed",
      "prod/added.md+1added",
      "prod/removed.md−1removed",
      "prod/site.conf+1−1changed",
      "prod/terraform.tfvarschanged",
    ]);
    await expect(line(page, "prod/main.tf", '"small"')).toHaveAttribute("data-change", "removed");
    await expect(line(page, "prod/main.tf", '"<b>large</b>"')).toHaveAttribute("data-change", "added");
    await button(page, "3 unchanged lines").click();
    await expect(file(page, "prod/main.tf")).toContainText("(sensitive default of key)");
    await expect(file(page, "prod/terraform.tfvars")).toContainText("never shown");
    expect(await page.content()).not.toContain(SECRET);
  });

  await test.step("from a line to its changes, and back", async () => {
    await expect(file(page, "prod/main.tf").getByRole("group", { name: "This line causes" })).toContainText([
      `replace ${DISK}`,
      "destroy terraform_data.left",
      "create terraform_data.arrived",
    ]);
    await expect(page.getByRole("group", { name: "This file causes" })).toContainText("update terraform_data.site");
    await button(page, `± replace ${DISK}`).click();
    await expect(row(page, DISK).getByRole("button", { pressed: true })).toBeVisible();
    await button(row(page, DISK), "modules/db/main.tf:2").click();
    await expect(marked(page)).toContainText('"disk"');
    await expect(marked(page)).toBeInViewport();
  });

  await test.step("a click selects a block, keys move on, and a link keeps the line", async () => {
    await line(page, "prod/main.tf", 'file("site.conf")').click();
    await expect(page).toHaveURL(/select=terraform_data.site/);
    const clicked = page.url();
    await page.keyboard.press("ArrowUp");
    await expect(page).not.toHaveURL(clicked);
    await page.goto(page.url());
    await expect(marked(page)).toContainText('"site" {');
    await page.keyboard.press("j");
    await expect(page).toHaveURL(/at=prod%2Fadded.md/);
  });

  await test.step("a comment outlasts another tab and a reload before it is sent", async () => {
    await line(page, "prod/main.tf", '"left"').click();
    await page.keyboard.press("c");
    const field = page.getByLabel("Your comment on line 32");
    await field.fill("Is <i>this</i> safe to drop?");
    await openTab(page, "Log");
    await page.reload();
    await openTab(page, "Files");
    await expect(field).toHaveValue("Is <i>this</i> safe to drop?");
    await expectAccessible(page);
    await button(page, "Comment").click();
    const thread = page.getByRole("article", { name: "About prod/main.tf:32" });
    await expect(page.locator("[data-change=removed] + div").filter({ has: thread })).toContainText("<i>this</i>");
    await expect(field).toHaveCount(0);

    await openTab(page, "Changes");
    await expect(row(page, "terraform_data.left")).toContainText("safe to drop?");
    await openTab(page, "Comments 1");
    await button(thread, "Show the line").click();
    await expect(marked(page)).toContainText('"left"');
  });

  await test.step("of hundreds of files, only those near the view are fetched", async () => {
    const many = {
      ...files({ later: false }),
      "prod/big.txt": numbered(30_000, (number) => `row ${number}.`).join("\n"),
      "prod/logo.png": new Uint8Array([0x89, 0x50, 0xff, 0xfe]),
      ...Object.fromEntries(numbered(300, (number) => [`prod/pages/${1000 + number}.txt`, `page ${number}.\n`])),
    };
    const fetched = new Set();
    page.on("request", (request) => request.url().includes("/file?") && fetched.add(request.url()));
    const url = `${server.url}/runs/${(await api.plan("app", many, { root: "prod" })).id}?tab=source`;
    await page.goto(`${url}&at=prod/big.txt:25000`);
    await expect(marked(page)).toContainText("row 25000.");
    await expect(marked(page)).toBeInViewport();
    await expect(file(page, "prod/logo.png")).toContainText("not UTF-8 text");
    expect(await page.locator("[data-files] [data-index]").count()).toBeLessThan(400);
    await page.getByLabel("Find a file").fill("1300");
    await expect(file(page, "prod/pages/1300.txt")).toContainText("page 300.");
    expect(fetched.size).toBeLessThan(60);
  });
});
