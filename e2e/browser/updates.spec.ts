import { existsSync } from "node:fs";
import { docker, publish } from "@/e2e/lab/engine";
import { commitFile, GITEA, startGitea } from "@/e2e/lab/gitea";
import { expectAccessible } from "./axe";
import { adminWithWorkspace, approveAndApply, button, expect, test } from "./fixtures";
import { applyUnseen } from "./run-page";
import { row, submitDialog } from "./team";

const SHOP = "127.0.0.1:5000/library/updated-shop";

const source = `variable "tag" { default = "1.0" }
resource "docker_image" "shop" {
  name         = "${SHOP}:\${var.tag}"
  keep_locally = true
}
resource "docker_container" "shop" {
  name                  = "shop"
  image                 = docker_image.shop.image_id
  command               = ["sleep", "infinity"]
  destroy_grace_seconds = 0
}
`;

let gitea;
test.afterEach(() => gitea?.stop());

test("a pushed tag shows as an update, and ships with one click and one approval", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  publish("updated-shop:1.0", "first");
  await applyUnseen(page, server, api, await api.plan("app", { "main.tf": source }));
  await page.goto(`${server.url}/settings/hosts`);
  const listed = page.locator("section").filter({ hasText: "Registries that a plan may contact" });
  const dialog = await submitDialog(page, listed.getByRole("button"), { "One to a line": "http://127.0.0.1:5000" });
  await expect(dialog).toBeHidden();

  const update = (text) => row(page, "Updates of app", text);
  const tab = page.getByRole("link", { name: /^Updates/ });
  async function openUpdates() {
    await tab.click();
    // The page before may have a button of the same name, as the git settings have Check now.
    await expect(page.getByRole("heading", { name: "Updates", exact: true })).toBeVisible();
  }
  const running = () => docker("inspect", "--format", "{{.Config.Labels.release}}", "shop");
  for (const [tag, release] of [
    ["1.0", "rebuilt"],
    ["1.1", "second"],
    ["2.0", "third"],
  ])
    publish(`updated-shop:${tag}`, release);
  // Publishing took the host's own tag, and a host that has a tag is not made to pull it.
  docker("tag", docker("inspect", "--format", "{{.Image}}", "shop"), `${SHOP}:1.0`);
  await openUpdates();
  await button(page, "Check now").click();
  await expect(update("")).toHaveText([/New digest/, /:1.0 → 1.1\s*Minor/, /:1.0 → 2.0\s*Major/]);
  await expect(tab).toHaveText("Updates 3");
  await expectAccessible(page);

  await test.step("a tag that has moved", async () => {
    await button(update("New digest"), "Plan this update").click();
    await approveAndApply(page);
    expect(running()).toBe("rebuilt");
  });

  await test.step("a newer tag", async () => {
    await openUpdates();
    await button(update("Major"), "Skip").click();
    await expect(update("")).toHaveText([/Minor/]);
    await button(update("Minor"), "Plan this update").click();
    await expect(page.getByRole("heading", { name: "to 1.1 in main.tf:1" })).toBeVisible();
    await approveAndApply(page);
    expect(running()).toBe("second");
    await page.goto(`${server.url}/updates`);
    await expect(page.getByText("No update was found")).toBeVisible();
  });

  if (!existsSync(GITEA))
    return console.log("Left out: an update's pull request. `npm test -- all` fetches Gitea for it.");
  await test.step("in a connected workspace, a patch, or with a forge a pull request", async () => {
    gitea = await startGitea();
    const dev = await gitea.addUser("dev");
    await dev("POST", "/user/repos", { name: "app", auto_init: true, default_branch: "main" });
    await commitFile(dev, "dev/app", "main.tf", source.replace("1.0", "1.1"));
    await page.goto(`${server.url}/workspaces/app/settings/git`);
    await expect(button(page, "Connect")).toBeEnabled();
    await page.getByLabel("Repository URL").fill(`${gitea.url}/dev/app.git`);
    await page.getByLabel("Forge").selectOption("gitea");
    await button(page, "Connect").click();
    await expect(button(page, "Disconnect")).toBeVisible();
    await expect.poll(() => api.json("GET", "/workspaces/app/runs")).toHaveLength(4);

    publish("updated-shop:1.2", "fourth");
    await openUpdates();
    await button(page, "Check now").click();
    await button(update("→ 1.2"), "Plan this update").click();
    const patch = await update("→ 1.2").getByRole("link", { name: "Download the patch" }).getAttribute("href");
    expect(await (await api.send("GET", patch.replace("/api/v1", ""))).text()).toContain(
      '+variable "tag" { default = "1.2" }',
    );

    const scopes = ["write:repository", "write:issue", "read:user"];
    const { sha1: token } = await dev("POST", "/users/dev/tokens", { name: "plandock", scopes });
    await page.goto(`${server.url}/workspaces/app/settings/git`);
    await expect(button(page, "Plan pull requests")).toBeEnabled();
    await page.getByLabel("API token").fill(token);
    await button(page, "Plan pull requests").click();
    await expect(page.getByText("dev posts the result")).toBeVisible();
    await openUpdates();
    await button(update("→ 1.2"), "Plan this update").click();
    await expect(page.getByRole("link", { name: "See the pull request" })).toHaveAttribute(
      "href",
      `${gitea.url}/dev/app/pulls/1`,
    );
    expect(await (await fetch(`${gitea.url}/dev/app/pulls/1.patch`)).text()).toMatch(
      /Co-authored-by: admin <admin@example.com>[^]*1 insertion\(\+\), 1 deletion[^]*default = "1.2"/,
    );
  });
});
