import { recorded } from "@/e2e/external-plans/testing";
import { adminWithWorkspace, button, expect, test } from "./fixtures";
import { applyUnseen, row } from "./run-page";

const LINES = Array.from({ length: 2000 }, (_, index) => `line ${index}`).join("\n");

test("a cut log is told of, large values load on demand, and a large plan is imported", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  await api.send("PUT", "/workspaces/app/variables/text", { value: LINES });
  const run = await api.plan("app", {
    "main.tf": `variable "text" {}
resource "terraform_data" "text" { input = var.text }
resource "terraform_data" "wide" { input = { for n in range(400) : "key\${1000 + n}" => n } }
resource "docker_container" "job" {
  name     = "job"
  image    = "alpine:3.22"
  command  = ["seq", "200000"]
  attach   = true
  logs     = true
  must_run = false
}`,
  });
  await applyUnseen(page, server, api, run);
  expect((await api.settled(run.id)).diagnostics).toMatchObject([{ severity: "warning", summary: "The log was cut" }]);
  const { resources } = await api.json("GET", "/workspaces/app/states/1");
  const log = resources.find(({ name }) => name === "job").instances[0].attributes.container_logs;
  expect([log.length, log.slice(0, 6), log.slice(-7)]).toEqual([999_995, "50002\n", "200000\n"]);

  await page.goto(`${server.url}/runs/${run.id}`);
  const change = row(page, "terraform_data.text");
  await expect(change).toContainText("18,889 characters");
  await expect(change).not.toContainText("line 499");
  await button(change, "Show in full").click();
  await button(change, "1,500 more lines").click();
  await expect(change).toContainText("line 999");

  await page.goto(`${server.url}/workspaces/app/resources?address=terraform_data.wide`);
  await expect(page.getByText(".key1399")).toHaveCount(0);
  await page.getByRole("button", { name: "Show more of the other" }).first().click();
  await expect(page.getByRole("term").getByText(".key1399")).toBeVisible();

  await page.goto(`${server.url}/workspaces/app/variables`);
  expect(await page.content()).not.toContain("line 1999");
  await button(page, "Edit").click();
  await expect(page.getByLabel("Value")).toHaveValue(LINES);

  // At this size, a process of its own reads it.
  async function sendPlan(name) {
    const form = new FormData();
    form.append("plan", new Blob([recorded(name), " ".repeat(300_000)]), name);
    return (await api.send("POST", "/workspaces/app/runs", form)).json();
  }
  expect((await api.settled((await sendPlan("openstack.tofu.json")).id)).status).toBe("planned");
  expect((await sendPlan("state.json")).error.message).toContain("state.json is a state");
});
