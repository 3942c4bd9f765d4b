import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { docker } from "@/e2e/lab/engine";
import { adminWithWorkspace, approveAndApply, button, expect, test } from "./fixtures";
import { applyUnseen } from "./run-page";
import { PLANDOCK } from "./server.mjs";

const DATABASE = `
resource "docker_volume" "orders" { name = "orders" }
resource "docker_container" "db" {
  name        = "db"
  image       = "alpine:3.22"
  command     = ["sleep", "600"]
  stop_signal = "SIGKILL"
  volumes {
    volume_name    = docker_volume.orders.name
    container_path = "/data"
  }
}`;

const sh = (script) => docker("exec", "db", "sh", "-ec", script);
const contents = () => sh("cd /data; stat -c '%n %u:%g %a' . *; cat ledger");

const acceptDataLoss = (page) => page.getByLabel("I understand that this erases data").check();

test("an erased volume comes back through a revert, and a later mistake through a restore, with owners and modes", async ({
  page,
  server,
}) => {
  test.slow();
  const api = await adminWithWorkspace(page, server);
  await applyUnseen(page, server, api, await api.plan("app", { "main.tf": DATABASE }));
  sh("cd /data; echo 42 orders > ledger; chown 70:71 . ledger; chmod 700 .; chmod 640 ledger");
  const original = ". 70:71 700\nledger 70:71 640\n42 orders";

  const erasing = await api.plan("app", { "main.tf": "# Nothing is left." });
  await page.goto(`${server.url}/runs/${erasing.id}`);
  await expect(page.getByText("Erases the data in the volume")).toContainText("after taking a snapshot");
  await expect(page.getByText("Snapshots are kept for 7 days.")).toBeVisible();
  await acceptDataLoss(page);
  await approveAndApply(page);
  expect(docker("volume", "ls", "--quiet")).toMatch(/^plandock-snapshot-\S+$/);
  await page.getByText("This run took a snapshot").getByRole("link", { name: "docker_volume.orders" }).click();
  const snapshots = page.getByRole("list", { name: "Snapshots" }).getByRole("listitem");
  await expect(snapshots).toContainText([/erased the volume.*expires in 7 days/]);

  await page.goto(`${server.url}/workspaces/app/history`);
  await button(page, "Revert…").click();
  await expect(page.getByLabel("Restore docker_volume.orders")).toBeChecked();
  await button(page, "Plan the revert").click();
  await expect(page.getByText("This run restores docker_volume.orders")).toBeVisible();
  await approveAndApply(page);
  expect(contents()).toBe(original);

  await page.getByText("This run restored").getByRole("link", { name: "docker_volume.orders" }).click();
  await expect(page.getByText("The volume holds 10 B.")).toBeVisible();
  await button(page, "Take a snapshot").click();
  await expect(snapshots.first()).toContainText(/Taken.*asked for by admin@example.com/);
  sh("rm /data/ledger; touch /data/mistake");
  await button(snapshots.first(), "Restore…").click();
  await button(page, "Plan the restore").click();
  await expect(page.getByText("This run restores docker_volume.orders")).toBeVisible();
  await acceptDataLoss(page);
  await approveAndApply(page);
  expect(contents()).toBe(original);

  const listed = await api.json("GET", "/workspaces/app/snapshots");
  expect(listed.map(({ reason }) => reason)).toEqual(["erased", "asked", "erased"]);
  expect(JSON.stringify(await api.json("GET", "/audit"))).toContain("snapshot.take");
});

test("the API takes and restores a snapshot, a person deletes it, and push and New run choose which are taken", async ({
  page,
  server,
}) => {
  test.slow();
  const api = await adminWithWorkspace(page, server);
  await applyUnseen(page, server, api, await api.plan("app", { "main.tf": DATABASE }));
  const [address, path] = ["docker_volume.orders", "/workspaces/app/snapshots"];
  expect((await api.send("POST", path, { address: "docker_container.db" })).status).toBe(404);
  const { id: snapshotId } = await api.json("POST", path, { address });
  await expect.poll(() => api.json("GET", path)).toMatchObject([{ id: snapshotId, status: "ready" }]);
  const restore = await api.settled((await api.json("POST", "/workspaces/app/restores", { snapshotId, address })).id);
  expect(restore).toMatchObject({ message: `Restore ${address} from a snapshot`, status: "planned" });
  expect((await api.send("DELETE", `${path}/${snapshotId}`)).status).toBe(409);
  await api.json("POST", `/runs/${restore.id}/discard`);

  await page.goto(`${server.url}/workspaces/app/resources`);
  await page.getByRole("list", { name: "Snapshots" }).getByRole("link", { name: address }).click();
  await expect(page.getByText("The volume holds")).toBeVisible();
  await button(page, "Delete…").click();
  await button(page, "Delete snapshot").click();
  await expect(page.getByText("There is none.")).toBeVisible();
  await expect.poll(() => docker("volume", "ls", "--quiet")).toBe("orders");
  expect(JSON.stringify(await api.json("GET", "/audit"))).toContain("snapshot.delete");

  const cwd = test.info().outputPath("files");
  mkdirSync(cwd, { recursive: true });
  writeFileSync(`${cwd}/main.tf`, "# Nothing is left.");
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [PLANDOCK, "push", "-workspace=app", "-snapshots=none"],
    { cwd, env: { ...process.env, PLANDOCK_URL: server.url, PLANDOCK_TOKEN: api.token } },
  );
  await page.goto(stdout.match(/http\S+\/runs\/[\w-]+/)[0]);
  await expect(page.getByText("Erases the data in the volume")).toContainText("with no snapshot");

  await page.getByRole("link", { name: "Edit", exact: true }).click();
  await expect(button(page, "Plan")).toBeEnabled();
  await page.getByLabel("Snapshots").selectOption("replaced");
  await button(page, "Plan").click();
  await expect(page.getByText("a snapshot of the volumes of each container that it replaces")).toBeVisible();
});
