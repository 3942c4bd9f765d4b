import { readFileSync } from "node:fs";
import { containerNames, docker } from "@/e2e/lab/engine";
import { WAITS_UNTIL_TOLD } from "./configurations";
import { adminWithWorkspace, approveAndApply, button, expect, runStatus, test } from "./fixtures";

test("when the worker is killed in an apply, the next one records what it made and frees the workspace", async ({
  page,
  server,
}) => {
  const api = await adminWithWorkspace(page, server);
  await page.goto(`${server.url}/runs/${(await api.plan("app", WAITS_UNTIL_TOLD)).id}`);
  await approveAndApply(page, "Applying");
  await expect.poll(containerNames).toEqual(["slow"]);
  process.kill(Number(readFileSync(`/proc/${server.pid}/task/${server.pid}/children`, "utf8")), "SIGKILL");

  await expect(runStatus(page)).toHaveText("Failed");
  await expect(page.getByText("Begun but not finished: docker_container.slow")).toBeAttached();
  await expect(page.getByText("Its worker stopped")).toBeVisible();
  const { resources } = await api.json("GET", "/workspaces/app/states/1");
  expect(resources).toMatchObject([
    { instances: [{ status: "tainted", attributes: { id: docker("inspect", "--format", "{{.Id}}", "slow") } }] },
  ]);

  await page.goto(`${server.url}/workspaces/app/new?destroy`);
  await button(page, "Plan").click();
  await approveAndApply(page);
  expect(containerNames()).toEqual([]);
});
