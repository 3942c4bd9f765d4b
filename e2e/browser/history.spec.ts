import { readFileSync } from "node:fs";
import { containerNames, docker } from "@/e2e/lab/engine";
import { adminWithWorkspace, approveAndApply, button, expect, expectServed, runStatus, test } from "./fixtures";
import { applyUnseen, node, row } from "./run-page";
import { expectRefusal, row as listed, submitDialog } from "./team";

const SERVED = "http://127.0.0.1:8080/";

const site = (text, label = "web", more = "") => ({
  "main.tf": `
resource "docker_image" "nginx" { name = "nginx:1.27-alpine" }
resource "docker_container" "${label}" {
  for_each = toset(["цена/1"])
  name     = "site"
  image    = docker_image.nginx.image_id
  ports {
    internal = 80
    external = 8080
  }
  upload {
    file    = "/usr/share/nginx/html/index.html"
    content = "${text}"
  }
}
${more}`,
});

const openWorkspaceTab = (page, name) =>
  page.getByRole("navigation", { name: "Workspace" }).getByRole("link", { name }).click();

test("three applies are compared, a container is followed through a move, and a revert serves the first page again", async ({
  page,
  server,
}) => {
  const api = await adminWithWorkspace(page, server);
  const moved = "moved {\n from = docker_container.web\n to = docker_container.front\n}";
  const releases = [site("First page"), site("First page", "front", moved), site("Third page", "front")];
  for (const [index, files] of releases.entries())
    await applyUnseen(
      page,
      server,
      api,
      await api.plan("app", files, { message: `Release ${index + 1}`, commit: "abcdef012345" }),
    );
  await expectServed(SERVED, "Third page");
  const [web, front] = ["web", "front"].map((label) => `docker_container.${label}["цена/1"]`);

  await page.goto(`${server.url}/workspaces/app/history`);
  await expect(listed(page, "History", "Run 3")).toContainText(
    /Run 3.*Release 3.*by admin@example.com · approved by admin@example.com · abcdef0.*1 replace/,
  );
  for (const number of [1, 3]) await page.getByLabel(`Compare run ${number}`).check();
  await button(page, "Compare").click();
  await expect(row(page, front)).toContainText(`Moved from ${web}.`);
  await expect(row(page, front)).toContainText('"First page" → "Third page"');
  await expect(node(page, front)).toContainText("replace");

  await page.keyboard.press("Control+k");
  await page.getByRole("dialog").getByRole("combobox").fill("8080");
  await expect(page.getByRole("dialog").getByRole("option")).toContainText([
    /front.*image nginx:1.27-alpine · port 8080/,
    /moved in version 2/,
  ]);
  await expect(page.getByRole("dialog").getByRole("option")).toHaveCount(2);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: front })).toBeVisible();
  await expect(page.getByText("0.0.0.0:8080 → 80/tcp")).toBeVisible();
  await expect(page.getByRole("list", { name: "It needs" })).toHaveText("docker_image.nginx");
  await expect(page.getByRole("textbox", { name: "main.tf" })).toContainText('resource "docker_container" "front"');
  await expect(page.getByRole("list", { name: "History of the resource" }).getByRole("listitem")).toContainText([
    /Version 3.*approved by admin@example.com.*Replaced.*"First page" → "Third page"/,
    /Version 2.*Moved from docker_container.web/,
    /Version 1.*Created/,
  ]);
  await expect(page.getByRole("heading", { name: front })).toBeInViewport();
  await expectRefusal(
    await submitDialog(page, button(page, "Move…"), { "New address": "docker_image.nginx" }),
    "not of the same type",
  );

  await openWorkspaceTab(page, "Console");
  await page.getByLabel("Expression").fill(`${front}.ports[0].external + 1`);
  await button(page, "Evaluate").click();
  await expect(page.getByRole("log", { name: "Answers" })).toContainText("8081");

  await openWorkspaceTab(page, "History");
  await page.getByRole("link", { name: "version 1", exact: true }).click();
  await expect(node(page, "docker_container.web")).toBeVisible();
  await submitDialog(page, button(page, "Revert…"));
  await expect(runStatus(page)).toHaveText("Waiting for approval");
  await expect(page.getByText("Volume data does not come back")).toBeVisible();
  await expect(row(page, web)).toContainText(`Moves from ${front}.`);
  await approveAndApply(page);
  await expectServed(SERVED, "First page");
});

test("a container from docker run is adopted, removed by hand, seen as drift, and put back", async ({
  page,
  server,
}) => {
  await adminWithWorkspace(page, server);
  const id = docker("run", "-d", "--name=by-hand", "-p", "8080:80", "-e", "TOKEN=very-secret", "nginx:alpine");
  await page.goto(`${server.url}/workspaces/app/resources`);
  await page.getByRole("link", { name: "Adopt what already runs" }).click();
  await page.getByLabel("by-hand").check();
  await button(page, "Write the configuration").click();
  await expect(page.getByRole("textbox", { name: "main.tf" })).toContainText("to = docker_container.by_hand");
  await button(page, "Plan").click();
  await expect(row(page, "docker_container.by_hand")).toContainText("import");
  await approveAndApply(page);
  expect(docker("ps", "--quiet", "--no-trunc")).toBe(id);

  docker("rm", "--force", "by-hand");
  await page.goto(`${server.url}/workspaces/app/drift`);
  await button(page, "Check now").click();
  await expect(listed(page, "Drift", "docker_container.by_hand")).toContainText("is gone from the host");
  await expect(page.getByRole("heading", { level: 1 })).toContainText("Drifted");
  await button(page, "Put the host back").click();
  await expect(row(page, "docker_container.by_hand").first()).toContainText("create");
  expect(await page.content()).not.toContain("very-secret");
  await approveAndApply(page);
  await expectServed(SERVED, "Welcome to nginx");
  expect(docker("exec", "by-hand", "sh", "-c", "echo $TOKEN")).toBe("very-secret");

  await page.goto(`${server.url}/workspaces/app/drift`);
  await expect(page.getByText("No drift: the host matches state.")).toBeVisible();
  await expect(page.getByRole("heading", { level: 1 })).not.toContainText("Drifted");
});

test("an upload with a state offers to move it in, and the same state is not taken twice", async ({ page, server }) => {
  await adminWithWorkspace(page, server);
  const paths = ["main.tf", "terraform.tfstate"].map((name) => `e2e/from-terraform/${name}`);
  await page.goto(`${server.url}/workspaces/app/new`);
  await expect(button(page, "Choose files")).toBeEnabled();
  await page.getByLabel("Files to upload").setInputFiles(paths);
  await expect(page.getByLabel("Move this state in")).toBeChecked();
  await button(page, "Plan").click();
  await expect(row(page, "docker_container.web")).toContainText("import");
  await approveAndApply(page);
  expect(containerNames()).toEqual([]);

  await page.goto(`${server.url}/workspaces/app/history`);
  await button(page, "Move a state in…").click();
  await page.getByLabel("State file").setInputFiles(paths[1]);
  await button(page, "Plan the move").click();
  const { serial } = JSON.parse(readFileSync(paths[1], "utf8"));
  await expectRefusal(page.getByRole("dialog"), `the workspace is at ${serial} already`);
});
