import { readdirSync } from "node:fs";
import { containerNames, docker } from "@/e2e/lab/engine";
import { violationsOn } from "./axe";
import { adminWithWorkspace, expect, test } from "./fixtures";
import { applyUnseen, filesOfExample, node, openTab, row } from "./run-page";

const pages = readdirSync("app", { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith("page.tsx"))
  .map((file) => `/${file}`.replace(/\/\([^)]*\)|\/page\.tsx$/g, "") || "/");

test("axe finds no violation on any page, light or dark", async ({ page, server }) => {
  test.slow();
  const violations = [];
  const scan = async (place) => violations.push(...(await violationsOn(page)).map((found) => `${place}, ${found}`));

  const entries = { "/sign-in": `${server.url}/sign-in`, "/welcome": server.setupLink };
  for (const [path, url] of Object.entries(entries)) {
    await page.goto(url);
    await scan(path);
  }

  const api = await adminWithWorkspace(page, server);
  const shop = filesOfExample("shop");
  await applyUnseen(page, server, api, await api.plan("app", shop, { var: "workers=0" }));
  const exposed = { ...shop, "main.tf": shop["main.tf"].replace('ip       = "127.0.0.1"', "") };
  const { id } = await api.plan("app", exposed, { var: "stage=prod" });

  // So that the pages have a problem to show.
  docker("rm", "--force", containerNames()[0]);
  await expect.poll(async () => (await api.json("GET", "/workspaces/app/health")).status).toBe("degraded");

  await api.json("POST", "/workspaces", { name: "prod", project: "Shop" });
  await page.goto(`${server.url}/projects`);
  const project = (await page.getByRole("link", { name: "Shop" }).getAttribute("href")).split("/").at(-1);

  const samples = { name: "app", id, project };
  for (const path of pages.filter((path) => !(path in entries))) {
    const response = await page.goto(server.url + path.replace(/\[\W*(\w+)\]+/g, (_, name) => samples[name]));
    expect(response.status(), path).toBe(200);
    await scan(path);
  }

  await page.goto(`${server.url}/runs/${id}?select=docker_container.web&view=dependencies`);
  await expect(node(page, "docker_container.web")).toBeVisible();
  await expect(row(page, 'docker_container.web["cart"]')).toContainText("forces replacement");
  for (const tab of ["Changes", "Files", "Variables", "Outputs", "Log", "Comments"]) {
    await openTab(page, tab);
    await scan(`the run's ${tab}`);
  }
  await page.setViewportSize({ width: 390, height: 844 });
  await openTab(page, "Changes");
  await scan("the run on a phone");
  await page.goto(`${server.url}/workspaces/app`);
  await scan("the overview on a phone");
  expect(violations).toEqual([]);
});
