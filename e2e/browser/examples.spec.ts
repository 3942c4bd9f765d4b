import { readdirSync } from "node:fs";
import { containerNames, docker } from "@/e2e/lab/engine";
import { adminWithWorkspace, approveAndApply, button, expect, expectServed, runStatus, test } from "./fixtures";
import { storedBytes } from "./team";

const SECRET = "planted-secret-7731";

const examples = {
  "first-container": { title: "A first container", url: "http://127.0.0.1:8080/", text: "Hello from Plandock" },
  "full-stack": { title: "A full stack", url: "http://127.0.0.1:8085/", text: "Shop 1.0.0", erasesData: true },
  "no-downtime": { title: "A replacement with no downtime", url: "http://127.0.0.1:8083/", text: "Release 1" },
  shop: { title: "A shop", url: "http://127.0.0.1:8082/", text: "Find a product" },
  "three-tiers": {
    title: "Three tiers",
    url: "http://127.0.0.1:8084/",
    text: "Three tiers answered.",
    variables: { store_password: SECRET },
    erasesData: true,
  },
};

async function applyExample(page, server, { title, url, text, variables = {} }) {
  await page.goto(`${server.url}/workspaces/app/new`);
  await page.getByRole("button", { name: title }).click();
  for (const [name, value] of Object.entries(variables)) await page.getByLabel(name, { exact: true }).fill(value);
  await button(page, "Plan").click();
  await approveAndApply(page);
  await expectServed(url, text);
}

for (const name of readdirSync("examples").filter((name) => name !== "cloud")) {
  test(`the ${name} example applies, then plans no change, then is destroyed`, async ({ page, server }) => {
    await adminWithWorkspace(page, server);
    await applyExample(page, server, examples[name]);
    await button(page, "Plan again").click();
    await expect(runStatus(page)).toHaveText("No changes");

    await page.goto(`${server.url}/workspaces/app/new?destroy`);
    await button(page, "Plan").click();
    if (examples[name].erasesData) {
      await expect(button(page, "Approve")).toBeDisabled();
      await page.getByLabel("I understand").check();
    }
    await approveAndApply(page);
    expect(containerNames()).toEqual([]);
    expect(docker("volume", "ls", "--quiet")).toMatch(
      examples[name].erasesData ? /^(plandock-snapshot-\S+\n?)+$/ : /^$/,
    );
  });
}

test.describe("with a watch", () => {
  test.use({ serverEnv: { PLANDOCK_WATCH_SECONDS: "1" } });

  test("the no-downtime example answers every request during a good release and a bad one", async ({
    page,
    server,
  }) => {
    const example = examples["no-downtime"];
    await adminWithWorkspace(page, server);
    await applyExample(page, server, example);
    await page.goto(`${server.url}/workspaces/app/new`);
    await page.getByLabel("release", { exact: true }).fill("2");
    await button(page, "Plan").click();
    await expect(page.getByRole("listitem", { name: "docker_container.app" })).toContainText("replace, starts first");

    let releasing = true;
    const statuses = new Set();
    const asking = (async () => {
      for (; releasing; await page.waitForTimeout(50))
        statuses.add((await fetch(example.url, { method: "HEAD" })).status);
    })();
    try {
      await approveAndApply(page);
      await expectServed(example.url, "Release 2");
      await page.goto(`${server.url}/workspaces/app/new`);
      await page.getByLabel("release", { exact: true }).fill("3");
      await page.getByLabel("broken", { exact: true }).selectOption("true");
      await button(page, "Plan").click();
      await approveAndApply(page, "Undone");
    } finally {
      releasing = false;
    }
    await asking;
    expect([...statuses]).toEqual([200]);
    await expectServed(example.url, "Release 2");
  });
});

test("a secret variable reaches the container, and no page, event or log", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  await applyExample(page, server, examples["three-tiers"]);
  expect(docker("exec", "tiers-api", "sh", "-c", "echo $STORE_PASSWORD")).toBe(SECRET);
  await expect(page.getByRole("listitem", { name: "module.api.docker_container.this" })).toContainText(
    /env\["STORE_PASSWORD"\]\s*\(sensitive value\)/,
  );

  const run = new URL(page.url()).pathname;
  const pages = [
    run,
    `/api/v1${run}`,
    `/api/v1${run}/events`,
    "/workspaces/app/history",
    "/workspaces/app/new",
    "/workspaces/app/resources?address=module.api.docker_container.this",
  ];
  for (const path of pages) {
    const response = await page.request.get(server.url + path);
    expect(response.status(), path).toBe(200);
    expect(await response.text(), path).not.toContain(SECRET);
  }
  expect(server.log()).not.toContain(SECRET);
  expect(storedBytes(server).includes(SECRET)).toBe(false);
  expect(JSON.stringify(await api.json("GET", "/workspaces/app/states/1"))).toContain(SECRET);
});
