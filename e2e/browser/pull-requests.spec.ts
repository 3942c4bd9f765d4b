import { existsSync } from "node:fs";
import { commitFile, GITEA, startGitea } from "@/e2e/lab/gitea";
import { adminWithWorkspace, approveAndApply, button, expect, test } from "./fixtures";

const LEFT_OUT = "Left out: the browser test against a real Gitea. `npm test -- all` fetches that from conda-forge.";

test.skip(() => {
  if (!existsSync(GITEA)) console.log(LEFT_OUT);
  return !existsSync(GITEA);
}, LEFT_OUT);

let gitea;
test.afterEach(() => gitea?.stop());

const source = (input) => `resource "terraform_data" "one" {\n  input = "${input}"\n}\n`;

test("a pull request on Gitea is previewed, merged and applied, and a fork's waits for a click", async ({
  page,
  server,
}) => {
  const api = await adminWithWorkspace(page, server);
  gitea = await startGitea();
  const [dev, guest] = [await gitea.addUser("dev"), await gitea.addUser("guest")];
  const repo = "/repos/dev/app";
  await dev("POST", "/user/repos", { name: "app", auto_init: true, default_branch: "main" });
  await commitFile(dev, "dev/app", "main.tf", source("a"));
  const scopes = ["write:repository", "write:issue", "read:user"];
  const { sha1: token } = await dev("POST", "/users/dev/tokens", { name: "plandock", scopes });

  await page.goto(`${server.url}/settings`);
  await button(page, "Forge accounts").click();
  await page.getByLabel("User names").fill("Guest");
  await button(page, "Save accounts").click();
  await expect(page.getByText("@guest")).toBeVisible();
  await page.goto(`${server.url}/workspaces/app/settings/git`);
  await expect(button(page, "Connect")).toBeEnabled();
  await page.getByLabel("Repository URL").fill(`${gitea.url}/dev/app.git`);
  await page.getByLabel("Forge").selectOption("gitea");
  await button(page, "Connect").click();
  await page.getByLabel("API token").fill("wrong");
  await button(page, "Plan pull requests").click();
  await expect(page.getByText("refused the token")).toBeVisible();
  await page.getByLabel("API token").fill(token);
  await button(page, "Plan pull requests").click();
  await expect(page.getByText("dev posts the result")).toBeVisible();
  await button(page, "Make a secret").click();
  await button(page, "Make the secret").click();
  const secret = await page.getByLabel("Secret", { exact: true }).inputValue();
  await button(page, "Done").click();
  const config = { url: await page.getByLabel("Address").inputValue(), content_type: "json", secret };
  await dev("POST", `${repo}/hooks`, { type: "gitea", active: true, events: ["push", "pull_request"], config });

  const runs = () => api.json("GET", "/workspaces/app/runs");
  const comments = () => dev("GET", `${repo}/issues/1/comments`);
  async function expectStatus(commit, wanted) {
    const statuses = async () => (await dev("GET", `${repo}/commits/${commit}/status`)).statuses;
    await expect.poll(statuses).toMatchObject([wanted]);
    return (await statuses())[0].target_url;
  }
  await expect.poll(runs).toHaveLength(1);
  await page.goto(`${server.url}/runs/${(await runs())[0].id}`);
  await approveAndApply(page);

  const previewed = { context: "plandock/app", status: "success", description: "0 to add, 1 to change, 0 to destroy" };
  const first = await commitFile(dev, "dev/app", "main.tf", source("b"), { branch: "change", from: "main" });
  await dev("POST", `${repo}/pulls`, { base: "main", head: "change", title: "Say something else" });
  await expectStatus(first, previewed);
  await expect.poll(comments).toMatchObject([{ body: expect.stringContaining("terraform_data.one") }]);
  const [{ id }] = await comments();
  const second = await commitFile(dev, "dev/app", "main.tf", source("c"), { branch: "change" });
  await page.goto(await expectStatus(second, previewed));
  await expect.poll(comments).toMatchObject([{ id, body: expect.stringContaining("Run 3 in app is plan-only") }]);
  const pullRequest = page.getByRole("link", { name: "pull request #1" });
  await expect(pullRequest).toHaveAttribute("href", `${gitea.url}/dev/app/pulls/1`);
  await expect(button(page, "Approve")).toHaveCount(0);
  const line = await page.getByRole("link", { name: "Open main.tf:2 in the repository" }).first().getAttribute("href");
  expect(line).toBe(`${gitea.url}/dev/app/src/commit/${second}/main.tf#L2`);
  expect((await fetch(line)).status).toBe(200);

  // Gitea refuses until it has checked the last push for conflicts.
  await expect.poll(() => dev("POST", `${repo}/pulls/1/merge`, { Do: "merge" }).catch(String)).toBe("");
  await expect.poll(runs).toHaveLength(4);
  const [merged] = await runs();
  await page.goto(`${server.url}/runs/${merged.id}`);
  await expect(page.getByText("The plan is the one that was previewed there")).toBeVisible();
  await expect(pullRequest).toBeVisible();
  await approveAndApply(page);
  await expectStatus(merged.commit, { context: "plandock/app (apply)", status: "success" });
  await expect.poll(comments).toMatchObject([{ id, body: expect.stringContaining("Run 4 in app was applied") }]);

  await guest("POST", `${repo}/forks`, {});
  const forked = await commitFile(guest, "guest/app", "main.tf", source("d"));
  await guest("POST", `${repo}/pulls`, { base: "main", head: "guest:main", title: "From a fork" });
  await page.goto(
    await expectStatus(forked, { status: "pending", description: "Waits for a planner to allow this commit" }),
  );
  expect(await runs()).toHaveLength(4);
  await button(page, "Plan this commit").click();
  await expectStatus(forked, previewed);
  await expect(page.getByRole("list", { name: "Pull requests" })).toContainText("Plan only");

  await expect.poll(() => dev("POST", `${repo}/pulls/2/merge`, { Do: "squash" }).catch(String)).toBe("");
  const later = await commitFile(dev, "dev/app", "more.tf", 'resource "terraform_data" "more" {}\n');
  await expect.poll(async () => (await runs())[0].commit).toBe(later);
  server.addUser("approver");
  await page.goto(`${server.url}/runs/${(await runs())[0].id}`);
  await expect(page.getByText("The plan is not the one that was previewed there")).toBeVisible();
  await page.getByText("1 difference, from that plan to this one").click();
  await expect(page.getByText("terraform_data.more newly planned")).toBeVisible();
  await expect(page.getByText("You are an author of this run")).toBeVisible();
});
