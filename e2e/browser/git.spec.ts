import { startGitServer } from "@/lib/worker/git/testing/server";
import { adminWithWorkspace, approveAndApply, button, expect, runStatus, test } from "./fixtures";

const files = (input) => ({ "infra/main.tf": `resource "terraform_data" "one" {\n  input = "${input}"\n}\n` });

test("an admin connects a repository, and only its commits can be applied", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  const git = await startGitServer();
  try {
    const { url, first, commit } = git.add(files("a"));
    const settings = `${server.url}/workspaces/app/settings/git`;
    await page.goto(settings);
    await expect(button(page, "Connect")).toBeEnabled();
    await page.getByLabel("Repository URL").fill(url);
    await page.getByLabel("Branch").fill("trunk");
    await page.getByLabel("Folder").fill("infra");
    await page.getByLabel("Forge").selectOption("gitea");
    await button(page, "Connect").click();
    await expect(page.getByText("The repository has no branch trunk. It has main.")).toBeVisible();
    await page.getByLabel("Branch").fill("main");
    await button(page, "Connect").click();
    await button(page, "Make a secret").click();
    await button(page, "Make the secret").click();
    const secret = await page.getByLabel("Secret", { exact: true }).inputValue();
    await button(page, "Done").click();
    const webhook = await page.getByLabel("Address").inputValue();

    const runs = () => api.json("GET", "/workspaces/app/runs");
    await expect.poll(runs).toMatchObject([{ commit: first }]);
    const openLatest = async () => page.goto(`${server.url}/runs/${(await runs())[0].id}`);
    await openLatest();
    await approveAndApply(page);
    const second = commit(files("b"), "Say b");
    expect((await fetch(webhook, { method: "POST", headers: { "X-Gitlab-Token": secret } })).status).toBe(202);
    await expect.poll(runs).toMatchObject([{ commit: second }, { status: "applied" }]);
    await openLatest();
    await expect(page.getByText("branch main")).toBeVisible();
    await expect(page.getByRole("link", { name: second.slice(0, 7) })).toHaveAttribute(
      "href",
      `${url}/commit/${second}`,
    );
    await expect(page.getByText(`(commit ${second.slice(0, 7)})`).first()).toBeVisible();

    const upload = await api.plan("app", files("c"));
    expect(upload).toMatchObject({ status: "previewed", planOnly: true });
    await page.goto(`${server.url}/runs/${upload.id}`);
    await expect(runStatus(page)).toHaveText("Plan only");
    await expect(page.getByText("applies only what the branch main has now")).toBeVisible();
    await expect(button(page, "Approve")).toHaveCount(0);

    await page.goto(settings);
    await button(page, "Disconnect").click();
    await button(page, "Disconnect workspace").click();
    await expect(button(page, "Connect")).toBeVisible();

    const free = await api.plan("app", files("d"));
    await page.goto(`${server.url}/workspaces/app/new?from=${free.id}`);
    await page.getByLabel("Plan only").check();
    await button(page, "Plan").click();
    await expect(runStatus(page)).toHaveText("Plan only");
    await expect(page.getByText("It only shows what its files would change.")).toBeVisible();
    expect(await api.json("GET", `/runs/${free.id}`)).toMatchObject({ status: "planned" });
  } finally {
    git.stop();
  }
});
