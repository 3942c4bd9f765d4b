import { spawn } from "node:child_process";
import { once } from "node:events";
import { recorded } from "@/e2e/external-plans/testing";
import { adminWithWorkspace, button, expect, runStatus, test } from "./fixtures";
import { node, openTab, row } from "./run-page";
import { PLANDOCK } from "./server.mjs";
import { alertIn, storedBytes } from "./team";

// It searches the database's bytes, in which other tests must have planted nothing.
test.use({ serverEnv: {} });

let pipeline;
test.afterEach(() => void pipeline?.kill());

test("an imported AWS plan is reviewed and approved, and the pipeline that waits goes on", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  await page.goto(`${server.url}/workspaces/app/new`);
  await button(page, "Import a plan").click();
  await page.getByLabel("Plan to import").setInputFiles("e2e/external-plans/recorded/state.json");
  await button(page, "Import").click();
  await expect(alertIn(page)).toContainText("state.json is a state");

  await button(page, "Cancel").click();
  await page.getByLabel("Files to upload").setInputFiles("e2e/external-plans/recorded/aws-before.terraform.json");
  await page.getByLabel("Configuration folder").setInputFiles("e2e/external-plans/aws-before");
  await button(page, "Import").click();
  await button(page, "Approve").click();
  await expect(runStatus(page)).toHaveText("Approved");

  pipeline = spawn(process.execPath, [PLANDOCK, "push", "--workspace", "app", "--plan", "-", "--wait"], {
    cwd: "e2e/external-plans/aws-after",
    env: { ...process.env, PLANDOCK_URL: server.url, PLANDOCK_TOKEN: api.token },
  });
  const ended = once(pipeline, "close");
  let printed = "";
  for (const stream of [pipeline.stdout, pipeline.stderr]) stream.on("data", (text) => (printed += text));
  pipeline.stdin.end(recorded("aws-after.terraform.json"));
  await expect.poll(() => printed).toMatch(/waits for approval: \S+\n/);
  expect(printed).toContain("forget  aws_iam_user.legacy");

  await page.goto(printed.match(/waits for approval: (\S+)/)[1]);
  await expect(page.getByRole("list", { name: "Hidden dependency" })).toContainText("names aws_iam_role.app");
  await page.getByRole("searchbox", { name: /filter/i }).fill("aws_subnet.zone");
  const subnet = row(page, 'module.network.aws_subnet.zone["a"]');
  await expect(page.getByRole("heading", { name: "because var.first_block changed: 10 → 20" })).toBeVisible();
  await expect(subnet).toContainText('"10.4.10.0/24" → "10.4.20.0/24" forces replacement');
  await expect(node(page, "module.network.aws_subnet.zone")).toBeAttached();
  await openTab(page, "Files");
  await page.getByLabel("Find a file").fill("provider.tf");
  const provider = page.getByRole("group", { name: "provider.tf", exact: true });
  await provider.getByRole("button", { expanded: false }).click();
  await expect(provider).toContainText(/secret_key\s+= "\(sensitive value\)"/);

  await expect(button(page, "Apply")).toHaveCount(0);
  await button(page, "Approve").click();
  await expect(page.getByText("Applied elsewhere, and not verified.")).toBeVisible();
  expect(await ended).toEqual([0, null]);
  expect(printed).toContain("Run 2 in app was approved");

  expect((await api.send("POST", `${new URL(page.url()).pathname}/apply`, {})).status).toBe(409);
  expect(await api.json("GET", "/workspaces/app/states")).toEqual([]);
  // Nothing flags the one that is left out here, and the first plan creates its object.
  expect([printed, server.log(), storedBytes(server)].join().match(/planted-(?!in-unchanged)[a-z-]{4,}/g)).toBeNull();
});
