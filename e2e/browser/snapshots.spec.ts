import { docker } from "@/e2e/lab/engine";
import { adminWithWorkspace, approveAndApply, button, expect, test } from "./fixtures";
import { applyUnseen } from "./run-page";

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
  await expect(page.getByText("takes a snapshot of each volume before erasing it")).toContainText("7 days");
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
