import { containerNames, docker } from "@/e2e/lab/engine";
import { WAITS_UNTIL_TOLD } from "./configurations";
import { adminWithWorkspace, approveAndApply, button, expect, expectServed, runStatus, test } from "./fixtures";
import { node, row } from "./run-page";
import { PASSWORD } from "./server.mjs";

const workspaceTab = (page, name) => page.getByRole("navigation", { name: "Workspace" }).getByRole("link", { name });

test("from an empty data folder to a served page, a replacement, the history and a destroy", async ({
  page,
  server,
}) => {
  await page.goto(server.url);
  await expect(page).toHaveURL(/sign-in/);

  await page.goto(server.setupLink);
  await page.getByLabel("Email").fill("admin@example.com");
  await page.getByLabel("Password").fill(PASSWORD);
  await button(page, "Continue").click();

  await page.getByLabel("Name of your first workspace").fill("web");
  await page.getByRole("button", { name: "A first container" }).click();
  await expect(page.getByLabel("greeting", { exact: true })).toHaveValue("Hello from Plandock");
  await button(page, "Plan").click();

  await expect(runStatus(page)).toHaveText("Waiting for approval");
  await expect(node(page, "docker_container.web")).toContainText("+ create");
  await expect(row(page, "docker_container.web")).toContainText(/image\s*nginx:/);
  await expect(button(page, "Apply")).toBeDisabled();
  expect(containerNames()).toEqual([]);
  await approveAndApply(page);
  await expect(row(page, "docker_container.web")).toContainText("done");

  await expectServed("http://127.0.0.1:8080/", "Hello from Plandock");
  const [served] = await Promise.all([
    page.waitForEvent("popup"),
    page.getByRole("link", { name: "http://127.0.0.1:8080/" }).click(),
  ]);
  await expect(served.getByRole("heading")).toHaveText("Hello from Plandock");
  await served.close();

  await page.getByRole("link", { name: "web", exact: true }).click();
  await expect(page.getByRole("row", { name: "first-web" })).toContainText(/Running|Healthy/);
  await expect(page.getByRole("link", { name: "http://127.0.0.1:8080/" })).toBeVisible();
  await page.getByRole("link", { name: "New run" }).click();
  await page.getByLabel("greeting", { exact: true }).fill("Second version");
  await button(page, "Plan").click();

  await expect(node(page, "docker_container.web")).toContainText("± replace");
  await button(page, "Dependencies").click();
  await expect(node(page, "docker_image.nginx")).toContainText("unchanged");
  await expect(row(page, "docker_container.web")).toContainText("replace, stops first");
  await expect(
    row(page, "docker_container.web").getByRole("definition").filter({ hasText: "forces replacement" }),
  ).toHaveText(['"<h1>Hello from Plandock</h1>" → "<h1>Second version</h1>" forces replacement']);
  await node(page, "docker_container.web").click();
  await expect(row(page, "docker_container.web").getByRole("button", { pressed: true })).toBeVisible();
  await expect(page).toHaveURL(/select=docker_container.web/);
  await approveAndApply(page);
  await expectServed("http://127.0.0.1:8080/", "Second version");

  await page.goto(`${server.url}/workspaces/web/history`);
  await expect(page.getByRole("list", { name: "History" }).getByRole("listitem")).toContainText([
    /Run 2.*Current.*version 2/,
    /Run 1.*\+ nginx:.*version 1/,
  ]);
  await workspaceTab(page, "Resources").click();
  await page.getByRole("navigation", { name: "Addresses" }).getByRole("link", { name: "docker_container.web" }).click();
  await expect(page.getByRole("definition").filter({ hasText: '"first-web"' }).first()).toBeVisible();

  await button(page, "More actions").click();
  await page.getByRole("menuitem", { name: "Destroy…" }).click();
  await expect(page.getByLabel("greeting", { exact: true })).toHaveValue("Second version");
  await button(page, "Plan").click();
  await expect(node(page, "docker_container.web")).toContainText("− destroy");
  await approveAndApply(page);
  expect(containerNames()).toEqual([]);

  await page.goto(server.setupLink);
  await expect(page.getByRole("heading")).toHaveText("This link no longer works");
});

test("progress shows live on nodes and rows, survives a reload, and a double click applies once", async ({
  page,
  server,
}) => {
  const api = await adminWithWorkspace(page, server);
  const { id } = await api.plan("app", WAITS_UNTIL_TOLD);
  await page.goto(`${server.url}/runs/${id}?view=dependencies`);
  await button(page, "Approve").click();
  await button(page, "Apply").dblclick();

  for (const load of [async () => {}, () => page.reload()]) {
    await load();
    await expect(row(page, "docker_container.slow")).toContainText("running");
    await expect(node(page, "docker_container.slow")).toContainText("running");
    await expect(node(page, "terraform_data.after")).toContainText("waiting");
  }
  await expect(async () => docker("exec", "slow", "touch", "/tmp/go")).toPass();
  await expect(runStatus(page)).toHaveText("Applied");
  await expect(node(page, "terraform_data.after")).toContainText("done");

  const events = await api.json("GET", `/runs/${id}/events`);
  expect(events.filter(({ status }) => status === "applying")).toHaveLength(1);
  expect(await api.json("GET", "/workspaces/app/states")).toMatchObject([{ serial: 1, runId: id }]);
});

test("a cancel finishes the call in flight, records it, and starts nothing more", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  const { id } = await api.plan("app", WAITS_UNTIL_TOLD);
  await page.goto(`${server.url}/runs/${id}?view=dependencies`);
  await approveAndApply(page, "Applying");
  await expect.poll(containerNames).toEqual(["slow"]);
  await button(page, "Cancel").click();
  await expect(page.locator("footer")).toContainText("Finishing");
  await page.getByRole("tab", { name: "Log" }).click();
  await expect(page.getByText("Starting nothing more")).toBeVisible();
  await expect(async () => docker("exec", "slow", "touch", "/tmp/go")).toPass();

  await expect(runStatus(page)).toHaveText("Canceled");
  await expect(node(page, "terraform_data.after")).toContainText("not done");
  expect((await api.plan("app", WAITS_UNTIL_TOLD)).summary).toEqual({ add: 1, change: 0, destroy: 0 });
});

test("an error shows its place, and is fixed in the editor", async ({ page, server }) => {
  await adminWithWorkspace(page, server);
  await page.goto(`${server.url}/workspaces/app/new`);
  await button(page, "Paste text").click();
  const editor = page.getByRole("textbox", { name: "main.tf" });
  const configuration = (input) =>
    `variable "size" {\n  type = number\n  description = "How big"\n}\nresource "terraform_data" "a" {\n  input = ${input}\n}\n`;

  await editor.fill(configuration("var.size +"));
  await button(page, "Plan").click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText(/Invalid expression.*main.tf:6/);

  await editor.fill(configuration("var.sise"));
  await button(page, "Plan").click();
  await expect(page.getByText("Give size a value first.")).toBeVisible();
  await expect(page.getByLabel("size", { exact: true })).toHaveAccessibleDescription(/How big.*needs a value/);
  await page.getByLabel("size", { exact: true }).fill("3");
  await button(page, "Plan").click();

  await expect(runStatus(page)).toHaveText("Plan failed");
  await expect(page.getByRole("main").getByRole("alert")).toContainText(
    /Reference to undeclared input variable.*main.tf:6/,
  );
  await expect(page.locator("mark")).toHaveText("var.sise");

  await page.getByRole("link", { name: "Fix it in the editor" }).click();
  await expect(page.getByLabel("size", { exact: true })).toHaveValue("3");
  await editor.fill(configuration("var.size"));
  await button(page, "Plan").click();
  await expect(row(page, "terraform_data.a")).toContainText(/input\s*3/);

  await page.getByRole("link", { name: "Edit", exact: true }).click();
  await page.getByLabel("size", { exact: true }).fill("4");
  await editor.fill('output "without_size" { value = 1 }');
  await button(page, "Plan").click();
  await expect(row(page, "output.without_size")).toBeVisible();
});

test("a plan goes stale when another is applied, and planning again voids its approval", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  const plan = (name) => api.plan("app", { "main.tf": `resource "terraform_data" "${name}" {}` });
  const [first, second] = [await plan("first"), await plan("second")];
  for (const { id } of [first, second]) {
    await page.goto(`${server.url}/runs/${id}`);
    await button(page, "Approve").click();
    await expect(runStatus(page)).toHaveText("Ready to apply");
  }

  expect((await api.send("POST", `/runs/${first.id}/apply`)).status).toBe(202);
  await expect(runStatus(page)).toHaveText("Stale");
  await expect(button(page, "Apply")).toBeHidden();
  const refused = await api.send("POST", `/runs/${second.id}/apply`);
  expect([refused.status, (await refused.json()).error.message]).toEqual([409, "This plan is stale. Plan again."]);

  await button(page, "Plan again").click();
  await expect(page.getByText("Approvals 0 of 1")).toBeVisible();
  await expect(button(page, "Apply")).toBeDisabled();
});

test("without an approval, neither the apply route nor the apply action changes anything", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  const { id } = await api.plan("app", WAITS_UNTIL_TOLD);
  const refused = await api.send("POST", `/runs/${id}/apply`);
  expect([refused.status, (await refused.json()).error.message]).toEqual([409, "Needs 1 more approval."]);

  // One tab stops following the run, so its Apply button stays on after the other withdraws the approval.
  await page.route("**/events?*", (route) => route.abort());
  await page.goto(`${server.url}/runs/${id}`);
  await button(page, "Approve").click();
  await expect(button(page, "Apply")).toBeEnabled();
  const other = await page.context().newPage();
  await other.goto(page.url());
  await button(other, "Withdraw").click();
  await expect(runStatus(other)).toHaveText("Waiting for approval");
  await button(page, "Apply").click();
  await expect(page.getByText("Needs 1 more approval.")).toBeVisible();

  expect((await api.settled(id)).status).toBe("planned");
  expect(await api.json("GET", "/workspaces/app/states")).toEqual([]);
  expect(containerNames()).toEqual([]);
});
