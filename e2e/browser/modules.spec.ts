import { startGitServer } from "@/lib/worker/git/testing/server";
import { expectAccessible } from "./axe";
import { adminWithWorkspace, approveAndApply, button, expect, test } from "./fixtures";

const files = (input) => ({ "main.tf": `resource "terraform_data" "one" {\n  input = "${input}"\n}\n` });

test("an admin lists a source, and runs show the commits of its modules", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  const git = await startGitServer();
  try {
    const { url, first, commit } = git.add(files("first"));
    async function plan() {
      const run = await api.plan("app", { "main.tf": `module "app" {\n  source = "git::${url}?ref=main"\n}\n` });
      await page.goto(`${server.url}/runs/${run.id}`);
      return run;
    }
    await plan();
    await expect(page.getByText(`${url}, which is not listed`).first()).toBeVisible();

    await page.goto(`${server.url}/settings/modules`);
    await button(page, "Add a source").click();
    await page.getByLabel("Address").fill(url);
    await button(page, "Add source").click();
    await expect(page.getByText("With no credential")).toBeVisible();
    await expectAccessible(page);

    expect((await plan()).modules).toMatchObject([{ address: "module.app", commit: first }]);
    const second = commit(files("second"));
    await approveAndApply(page);
    await plan();
    await expect(page.getByRole("list", { name: "Fetched modules" })).toContainText(
      `commit ${second.slice(0, 12)} (was commit ${first.slice(0, 12)})`,
    );

    await page.goto(`${server.url}/workspaces/app/resources?address=module.app.terraform_data.one`);
    await expect(page.getByText('input = "first"')).toBeVisible();
  } finally {
    git.stop();
  }
});
