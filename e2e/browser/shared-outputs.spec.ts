import { expectAccessible } from "./axe";
import { adminWithWorkspace, approveAndApply, expect, runStatus, test } from "./fixtures";
import { applyUnseen } from "./run-page";
import { expectRefusal, row, submitDialog } from "./team";

const proxy = (network) => ({ "main.tf": `output "network" {\n  value = "${network}"\n}\n` });
const app = {
  "main.tf": `data "terraform_remote_state" "edge" {
  backend = "s3"
  config  = { bucket = "states", key = "proxy.tfstate", secret_key = "hunter2" }
}

resource "terraform_data" "web" {
  triggers_replace = data.terraform_remote_state.edge.outputs.network
}
`,
};

test("a changed output plans its reader, whose cause leads back to the run", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  await api.json("POST", "/workspaces", { name: "proxy" });
  await applyUnseen(page, server, api, await api.plan("proxy", proxy("edge")));
  const share = page.getByRole("button", { name: "Share with a workspace" });

  await page.goto(`${server.url}/workspaces/proxy/settings/outputs`);
  await submitDialog(page, share, { Workspace: "app" });
  await expect(row(page, "Readers", "app")).toContainText("Nothing that is applied reads them yet.");
  await submitDialog(page, page.getByRole("button", { name: "Map a backend" }), {
    bucket: "states",
    key: "proxy.tfstate",
  });
  await expect(row(page, "Mapped backends", "s3")).toContainText('key = "proxy.tfstate"');
  await applyUnseen(page, server, api, await api.plan("app", app));

  await page.goto(`${server.url}/workspaces/app/settings/outputs`);
  await expect(row(page, "Sources", "proxy")).toContainText("Reads network, as of version 1.");
  await expectRefusal(await submitDialog(page, share, { Workspace: "proxy" }), "circle: app → proxy → app");

  const change = await api.plan("proxy", proxy("front"));
  await page.goto(`${server.url}/runs/${change.id}`);
  await expect(page.getByText("plans their readers again: app (network).")).toBeVisible();
  await approveAndApply(page);

  const latest = async () => (await api.json("GET", "/workspaces/app/runs"))[0];
  await expect.poll(latest).toMatchObject({ number: 2, status: "planned", createdBy: "Plandock" });
  await page.goto(`${server.url}/runs/${(await latest()).id}`);
  await expect(runStatus(page)).toHaveText("Waiting for approval");
  const summary = page.getByRole("list", { name: "Summary" });
  await expect(summary).toContainText('because proxy’s output network changed in its run 2: "edge" → "front"');
  await expectAccessible(page);
  await summary.getByRole("link", { name: "run 2" }).click();
  await expect(page.getByText("Planned again with them: app (network, in its run 2).")).toBeVisible();
});
