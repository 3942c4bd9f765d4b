import { adminWithWorkspace, approveAndApply, button, expect, runStatus, test } from "./fixtures";

const MAIN = `
  variable "stage" { default = "dev" }
  variable "release" { default = "none" }
  resource "terraform_data" "app" { input = "\${var.stage} \${var.release}" }`;

test("a ticked file stays ticked, and its new value wins over one that was typed", async ({ page, server }) => {
  await adminWithWorkspace(page, server);
  const release = page.getByLabel("release", { exact: true });
  async function upload(files, { isFirst = false } = {}) {
    await page.goto(`${server.url}/workspaces/app/new`);
    if (!isFirst) await button(page, "Upload other files").click();
    await page.getByLabel("Files to upload").setInputFiles(
      Object.entries<string>({ "main.tf": MAIN, ...files }).map(([name, text]) => ({
        name,
        mimeType: "text/plain",
        buffer: Buffer.from(text),
      })),
    );
  }
  const prod = (release) => ({ "prod.tfvars": `stage = "prod"\nrelease = "${release}"` });

  await upload(prod("first"), { isFirst: true });
  await page.getByLabel("Use prod.tfvars").check();
  await expect(release).toHaveValue("first");
  await release.fill("typed");
  await button(page, "Plan").click();
  await approveAndApply(page);

  await upload(prod("first"));
  await expect(page.getByLabel("Use prod.tfvars")).toBeChecked();
  await expect(release).toHaveValue("typed");
  await expect(page.getByText("overrides prod.tfvars")).toBeVisible();
  await button(page, "Plan").click();
  await expect(runStatus(page)).toHaveText("No changes");
  await expect(page.getByText("release comes from run 1, not from prod.tfvars.")).toBeVisible();

  await upload({});
  await expect(page.getByText("These files have no prod.tfvars, which was in use.")).toBeVisible();

  await upload(prod("second"));
  await expect(release).toHaveValue("second");
  await button(page, "Plan").click();
  await expect(page.getByText('"prod typed" → "prod second"').first()).toBeVisible();
});
