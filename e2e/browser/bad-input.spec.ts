import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { containerNames, docker } from "@/e2e/lab/engine";
import { adminWithWorkspace, approveAndApply, button, expect, runStatus, test } from "./fixtures";

const alert = (page) => page.getByRole("main").getByRole("alert");
const sleeper = (name, rest = "") => `resource "docker_container" "${name}" {
  name    = "${name}"
  image   = "alpine:3.22"
  command = ["sleep", "infinity"]
  ${rest}
}\n`;

function folderOf(files) {
  const folder = test.info().outputPath("project");
  for (const [path, text] of Object.entries<string>(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

test("a folder, an archive and dropped files all upload, and bad ones say why not", async ({ page, server }) => {
  await adminWithWorkspace(page, server);
  const folder = folderOf({
    "dev/main.tf": 'module "m" { source = "../shared" }',
    "prod/main.tf": 'output "stage" { value = "prod" }',
    "shared/main.tf": "",
    ".git/HEAD": "ref",
  });
  const files = page.getByRole("list", { name: "Files" }).getByRole("listitem");
  await page.goto(`${server.url}/workspaces/app/new`);
  await expect(button(page, "Choose files")).toBeEnabled();

  await page
    .getByLabel("Files to upload")
    .setInputFiles({ name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("hi") });
  await expect(alert(page)).toContainText("The upload has no .tf file. It has notes.txt.");
  await page
    .getByLabel("Files to upload")
    .setInputFiles({ name: "site.zip", mimeType: "application/zip", buffer: Buffer.from("not a zip") });
  await expect(alert(page)).toContainText("The archive site.zip is broken");

  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([""], "dropped.tf"));
    return transfer;
  });
  await page.getByText("Drop a Terraform configuration here").dispatchEvent("drop", { dataTransfer });
  await expect(files).toHaveText(["dropped.tf"]);

  execFileSync("tar", ["-czf", `${folder}.tar.gz`, "-C", folder, "prod"]);
  await button(page, "Upload other files").click();
  await page.getByLabel("Files to upload").setInputFiles(`${folder}.tar.gz`);
  await expect(files).toHaveText(["main.tf"]);

  await button(page, "Upload other files").click();
  await page.getByLabel("Folder to upload").setInputFiles(folder);
  await expect(files).toHaveText(["dev/main.tf", "prod/main.tf", "shared/main.tf"]);
  await expect(page.getByLabel("Which folder").getByRole("option")).toHaveText(["", "dev", "prod"]);
  await page.getByLabel("Which folder").selectOption("prod");
  await button(page, "Plan").click();
  await expect(page.getByRole("listitem", { name: "output.stage" })).toContainText('"prod"');
});

test("a failed apply names each cause, keeps what exists, and the next plan finishes the rest", async ({
  page,
  server,
}) => {
  const api = await adminWithWorkspace(page, server);
  docker("run", "--detach", "--name", "named", "--publish", "127.0.0.1:8099:80", "alpine:3.22", "sleep", "infinity");
  const files = {
    "main.tf":
      sleeper("fine") +
      sleeper("named") +
      sleeper("ported", 'ports {\ninternal = 80\nexternal = 8099\nip = "127.0.0.1"\n}'),
  };
  await page.goto(`${server.url}/runs/${(await api.plan("app", files)).id}`);
  await approveAndApply(page, "Failed");
  await expect(page.getByRole("listitem", { name: "docker_container.named" })).toContainText(
    /already in use.*Choose another name/s,
  );
  await expect(page.getByRole("listitem", { name: "docker_container.ported" })).toContainText(
    /already allocated.*Choose another external port/s,
  );

  const { resources } = await api.json("GET", "/workspaces/app/states/1");
  expect(resources.map(({ name }) => name).sort()).toEqual(containerNames().filter((name) => name !== "named"));

  docker("rm", "--force", "named");
  await button(page, "Plan again").click();
  await expect(runStatus(page)).toHaveText("Waiting for approval");
  await expect(page.getByRole("listitem", { name: "docker_container.fine" })).toBeHidden();
  await approveAndApply(page);
  expect(containerNames()).toEqual(["fine", "named", "ported"]);

  await page.goto(
    `${server.url}/runs/${(await api.plan("app", { "main.tf": 'resource "docker_image" "typo" { name = "ngnix:1" }' })).id}`,
  );
  await approveAndApply(page, "Failed");
  await expect(alert(page)).toContainText(/ngnix:1.*Check/s);
});

test.describe("with Docker down", () => {
  test.use({ serverEnv: { DOCKER_HOST: "unix:///nonexistent/docker.sock" } });

  test("a first plan works, and its apply says what is wrong", async ({ page, server }) => {
    const api = await adminWithWorkspace(page, server);
    await page.goto(`${server.url}/runs/${(await api.plan("app", { "main.tf": sleeper("web") })).id}`);
    await approveAndApply(page, "Failed");
    await expect(alert(page)).toContainText(/Cannot reach Docker.*nonexistent.*Check that Docker is running/s);
    expect(await api.json("GET", "/workspaces/app/states")).toEqual([]);
  });
});
