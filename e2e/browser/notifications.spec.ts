import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { adminWithWorkspace, approveAndApply, button, expect, test } from "./fixtures";
import { expectRefusal, listenOnLoopback, row, storedBytes, submitDialog, takeSecret } from "./team";

test("targets hear of runs, are tried again, and hold nothing up", async ({ page, server }) => {
  const received = [];
  const to = (path) => received.filter(({ url }) => url === path);
  const receiver = await listenOnLoopback(async (request, response) => {
    const { url, headers } = request;
    received.push({ url, headers, body: await text(request) });
    if (url === "/moved") response.writeHead(307, { Location: "/elsewhere" }).end();
    else if (url !== "/silent") response.writeHead(url === "/flaky" && to(url).length === 1 ? 500 : 204).end();
  });
  const api = await adminWithWorkspace(page, server);
  await api.json("POST", "/workspaces", { name: "other" });
  const settings = `${server.url}/settings/notifications`;
  const target = (name) => row(page, "Targets", name);
  const add = (Name, path, fields = {}) =>
    submitDialog(page, button(page, "Add target"), { Name, URL: receiver.url + path, ...fields });
  await page.goto(settings);

  await expectRefusal(await add("bad", "", { URL: receiver.url.replace("http", "ftp") }), "must start with https://");
  await expectRefusal(await add("bad", "", { URL: receiver.url.replace("//", "//me:pw@") }), "user name or password");
  const secret = await takeSecret(await add("robot", "/flaky", { Format: "json", Workspace: "app" }));
  await add("channel", "/private-path");
  await add("sleeper", "/silent");
  await add("mover", "/moved");
  await button(target("mover"), "Messages").click();
  await page.getByLabel("A run is applied").uncheck();
  await button(page, "Save").click();
  await expect(target("mover")).toContainText(/\d+ of \d+ kinds of message/);

  await button(target("channel"), "Send a test").click();
  await expect(target("channel")).toContainText("Delivered");
  await button(target("mover"), "Send a test").click();
  await expect(target("mover")).toContainText("redirects are not followed (HTTP 307).");
  const html = await (await page.reload()).text();
  for (const hidden of [secret, "private-path"]) expect((html + storedBytes(server)).includes(hidden)).toBe(false);

  const run = await api.plan("app", { "main.tf": 'resource "terraform_data" "a" {}' }, { message: "<!channel> & co" });
  await expect(page.getByRole("link", { name: "Approvals 1" })).toBeVisible();
  await expect.poll(() => to("/flaky").length).toBeGreaterThan(0);
  await page.goto(`${server.url}/runs/${run.id}`);
  await approveAndApply(page);
  await api.plan("other", { "main.tf": 'output "a" { value = var.missing }' });

  await expect.poll(() => [to("/flaky").length, to("/private-path").length]).toEqual([3, 4]);
  const messages = to("/flaky").map(({ body, headers }) => ({
    id: headers["webhook-id"],
    ...new Webhook(secret).verify(body, headers),
  }));
  expect(messages.filter(({ type }) => type === "run.needs-approval")).toEqual([messages[0], messages[0]]);
  expect(messages.find(({ type }) => type === "run.applied").data).toMatchObject({
    url: `${server.url}/runs/${run.id}`,
    summary: { add: 1, change: 0, destroy: 0 },
    approvedBy: ["admin@example.com"],
  });
  expect(to("/private-path").map(({ body }) => JSON.parse(body).text)).toEqual([
    "This is a test from Plandock.",
    expect.stringContaining("waits for approval.\n`&lt;!channel&gt; &amp; co`"),
    expect.stringContaining("was applied."),
    expect.stringContaining("failed to plan.\nError: `Reference to undeclared input variable`"),
  ]);

  await expect(async () => {
    await page.goto(settings);
    expect(await target("sleeper").textContent()).toContain("did not answer in 10 seconds. 3 messages waiting.");
  }).toPass();
  await submitDialog(page, button(target("sleeper"), "Remove"));
  await expect(page.getByText("sleeper")).toHaveCount(0);
  expect(to("/elsewhere")).toEqual([]);
  receiver.stop();
  await button(target("channel"), "Send a test").click();
  await expect(target("channel")).toContainText("It refused the connection.");
});
