import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { callAction, postAction, sessionOf } from "./actions.mjs";
import { approveAndApply, expect, signIn, test } from "./fixtures";
import { PASSWORD } from "./server.mjs";

const FILES = { "main.tf": 'resource "terraform_data" "a" { input = "</script><img src=x onerror=alert(1)>" }' };

test("sign-in is limited, other sites are refused, and pages carry a content security policy", async ({
  page,
  server,
}) => {
  const [email, other] = [server.addUser("admin"), server.addUser("viewer")];
  const guess = (email, password) => callAction(server.url, "signInAction", { email, password }, {});
  const guesses = await Promise.all(Array.from({ length: 15 }, () => guess(other, "wrong")));
  expect(guesses.filter(({ code }) => code === "rate-limited")).toHaveLength(5);
  expect((await guess(other, PASSWORD)).code).toBe("rate-limited");

  const [api, session] = [server.apiAs(email), await sessionOf(server.url, email)];
  const create = (headers) =>
    fetch(`${server.url}/api/v1/workspaces`, { method: "POST", headers, body: '{"name": "app"}' });
  const foreign = { ...session, Origin: "http://127.0.0.1:1" };
  expect([(await create(foreign)).status, (await create({ Cookie: session.Cookie })).status]).toEqual([403, 403]);
  expect((await postAction(server.url, "createWorkspaceAction", { name: "app" }, foreign)).status).toBe(403);
  expect((await fetch(`${server.url}/api/auth/sign-up/email`, { method: "POST" })).status).toBe(404);
  expect((await create(session)).status).toBe(201);

  await signIn(page, server, email);
  const elsewhere = [];
  page.on("request", (request) => request.url().startsWith(server.url) || elsewhere.push(request.url()));
  const response = await page.goto(`${server.url}/runs/${(await api.plan("app", FILES)).id}`);
  expect(response.headers()["content-security-policy"]).toMatch(
    /script-src 'self' 'nonce-[^' ]+';.*frame-ancestors 'none'/,
  );
  await expect(page.getByRole("listitem", { name: "terraform_data.a" })).toContainText("<img src=x");
  await expect(page.locator(".react-flow__node")).toHaveCount(1);
  expect(elsewhere).toEqual([]);
});

test.describe("behind nginx with TLS", () => {
  const url = "https://localhost:8443";
  test.use({ serverEnv: { PLANDOCK_URL: url }, serverPort: 3000, ignoreHTTPSErrors: true });

  test("signing in, uploads, actions and live updates work with the documented settings", async ({ page, server }) => {
    const folder = mkdtempSync(join(tmpdir(), "plandock-nginx-"));
    execFileSync(
      "openssl",
      "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem".split(" "),
      { cwd: folder, stdio: "ignore" },
    );
    const [, location] = readFileSync("docs/operations.md", "utf8").match(/```nginx\n(.*?)```/s);
    const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
      .map((name) => `${name}_temp_path ${name};`)
      .join(" ");
    const tls = "listen 127.0.0.1:8443 ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;";
    writeFileSync(
      join(folder, "nginx.conf"),
      `daemon off; master_process off; pid pid; events {} http { access_log off; ${scratch} server { ${tls}\n${location} } }`,
    );
    const nginx = spawn("nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { stdio: "inherit" });
    try {
      await signIn(page, server, server.addUser("admin"));
      expect(await page.context().cookies()).toMatchObject([{ secure: true, httpOnly: true, sameSite: "Lax" }]);
      await expect(page.getByLabel("Files to upload")).toBeEnabled();
      await page.getByLabel("Files to upload").setInputFiles([
        { name: "main.tf", mimeType: "text/plain", buffer: Buffer.from(FILES["main.tf"]) },
        { name: "large.bin", mimeType: "application/octet-stream", buffer: Buffer.alloc(20 * 1024 * 1024) },
      ]);
      await page.getByRole("button", { name: "Plan", exact: true }).click();
      await expect(page.getByText("Approvals 0 of 1")).toBeVisible();

      const watcher = await page.context().newPage();
      await watcher.goto(page.url());
      await page.getByRole("button", { name: "Approve", exact: true }).click();
      await expect(watcher.getByText("Approvals 1 of 1")).toBeVisible();
      await watcher.getByRole("button", { name: "Withdraw" }).click();
      await approveAndApply(page);
    } finally {
      nginx.kill();
      await once(nginx, "exit");
      rmSync(folder, { recursive: true });
    }
  });
});
