import { adminWithWorkspace, button, expect, test } from "./fixtures";
import { row } from "./run-page";

const FILES = {
  "compose.yaml": `services:
  web:
    image: nginx:alpine
    environment: [DB_PASSWORD]
    volumes: ["./site.conf:/etc/site.conf:ro"]
    pids_limit: 5
  debug:
    image: nginx:alpine
    profiles: [debug]
`,
  "compose.prod.yaml": "services:\n  web:\n    depends_on: [gone]\n",
  ".env": "DB_PASSWORD=planted-secret\n",
  "site.conf": "# empty\n",
};

test("Compose files are converted on New run, and refused with the way out by the API", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  const refused = await api.send("POST", "/workspaces/app/runs", api.formOf(FILES));
  expect((await refused.json()).error.message).toContain("Drop them on New run, or run plandock convert");

  await page.goto(`${server.url}/workspaces/app/new`);
  await expect(button(page, "Paste text")).toBeEnabled();
  await page
    .getByLabel("Files to upload")
    .setInputFiles(
      Object.entries(FILES).map(([name, text]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) })),
    );
  const editor = page.getByRole("textbox", { name: "main.tf" });
  await expect(editor).toContainText('"app_default"');
  await expect(page.getByRole("list", { name: "To check" })).toContainText(/compose.yaml:6.*services.web.pids_limit/);

  await page.getByLabel("compose.prod.yaml").check();
  await button(page, "Convert again").click();
  await expect(page.getByRole("alert").filter({ hasText: "compose.prod.yaml:3" })).toContainText("the service gone");
  await page.getByRole("checkbox", { name: "compose.prod.yaml" }).uncheck();
  await page.getByLabel("Project name").fill("shop");
  await button(page, "Convert again").click();
  await expect(editor).toContainText('"shop_default"');
  await expect(page.getByRole("list", { name: "Files" }).getByRole("listitem")).toHaveText([
    "main.tf",
    "site.conf",
    "terraform.tfvars",
    "variables.tf",
  ]);

  await page.getByRole("checkbox", { name: "debug" }).check();
  await expect(page.getByLabel("db_password", { exact: true })).toHaveValue("");
  await button(page, "Plan").click();
  await expect(row(page, "docker_container.debug[0]")).toBeVisible();
  expect((await page.content()) + server.log()).not.toContain("planted-secret");
});
