import { existsSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { docker } from "@/e2e/lab/engine";
import { adminWithWorkspace, approveAndApply, button, expect, test } from "./fixtures";
import { row } from "./run-page";
import { expectRefusal, storedBytes, submitDialog } from "./team";

/** Where e2e/lab/reference-tools keeps what it has fetched. */
const REFERENCE = "/var/lib/plandock-lab/.reference";
const LEFT_OUT = "Left out: the browser test of the real tls plugin. `npm test -- all` fetches that from conda-forge.";

const files = {
  "main.tf": `
    resource "tls_private_key" "site" { algorithm = "ED25519" }

    resource "tls_self_signed_cert" "site" {
      private_key_pem       = tls_private_key.site.private_key_pem
      validity_period_hours = 24
      allowed_uses          = ["server_auth"]
      subject { common_name = "shop.example.com" }
    }

    resource "docker_container" "web" {
      name    = "web"
      image   = "alpine:3.22"
      command = ["sleep", "infinity"]
      upload {
        file    = "/site.pem"
        content = "\${tls_self_signed_cert.site.cert_pem}\${tls_private_key.site.private_key_pem}"
      }
    }`,
};

const cache = join(tmpdir(), `plandock-plugin-cache-${process.pid}`);
test.use({ serverEnv: { TF_CLI_CONFIG_FILE: `${REFERENCE}/cli.tfrc`, PLANDOCK_PLUGIN_CACHE: cache } });
test.afterAll(() => rmSync(cache, { recursive: true, force: true }));
test.skip(() => {
  const isMissing = !existsSync(`${REFERENCE}/mirror/registry.opentofu.org/hashicorp/tls`);
  if (isMissing) console.log(LEFT_OUT);
  return isMissing;
}, LEFT_OUT);

test("an admin adds the tls plugin, and one run makes a certificate and a container that has it", async ({
  page,
  server,
}) => {
  const api = await adminWithWorkspace(page, server);
  expect((await api.plan("app", files)).diagnostics[0].detail).toContain("no admin has added its plugin");

  await page.goto(`${server.url}/settings/plugins`);
  await expect(page.getByText("reach the worker's network")).toBeVisible();
  const add = (Version) => submitDialog(page, button(page, "Add a plugin"), { Address: "hashicorp/tls", Version });
  await expectRefusal(await add("9.9.9"), "9.9.9");
  await expect(await add("4.3.0")).toBeHidden();
  await expect(page.getByText("Unsigned", { exact: true })).toBeVisible();
  await button(page, "Workspaces").click();
  await page.getByLabel("app", { exact: true }).check();
  await button(page, "Save workspaces").click();
  await expect(page.getByText("For app")).toBeVisible();

  await page.goto(`${server.url}/workspaces/app/settings/plugins`);
  await submitDialog(page, button(page, "Add an environment variable"), { Name: "CLOUD_KEY", Value: "planted-secret" });
  await expect(page.getByText("CLOUD_KEY", { exact: true })).toBeVisible();
  expect((await (await page.reload()).text()) + storedBytes(server)).not.toContain("planted-secret");

  await page.goto(`${server.url}/runs/${(await api.plan("app", files)).id}`);
  await expect(row(page, "tls_private_key.site")).toContainText("ED25519");
  await approveAndApply(page);
  const served = docker("exec", "web", "cat", "/site.pem");
  expect(served).toMatch(/BEGIN CERTIFICATE[^]*BEGIN PRIVATE KEY/);
  expect((await api.plan("app", files)).status).toBe("unchanged");

  await page.goto(`${server.url}/workspaces/app/resources?address=tls_private_key.site`);
  await expect(page.getByText("public_key_fingerprint_sha256").first()).toBeVisible();
  expect((await page.content()) + storedBytes(server)).not.toContain(served.trim().split("\n").at(-2));
});
