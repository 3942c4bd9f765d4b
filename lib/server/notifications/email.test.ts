import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import tls from "node:tls";
import { beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { startSmtp } from "@/e2e/lab/smtp";
import { authorize } from "@/lib/server/access/authorize";
import { findPasswordLink } from "@/lib/server/accounts/password-links";
import { invitePerson } from "@/lib/server/accounts/people";
import { db } from "@/lib/server/database/client";
import { parseInput } from "@/lib/server/errors";
import { claimJob } from "@/lib/server/queue/leases";
import { newWorkspace, person, queueRun, withDatabase } from "@/lib/server/testing";
import { deliver } from "@/lib/worker/deliveries";
import { takeTo } from "@/lib/worker/testing";
import { addWebhook, chooseKinds, listWebhooks, testWebhook, webhookSchema } from "./webhooks";

const data = withDatabase();
let admin, grant;
beforeAll(async () => (grant = await authorize((admin = await person("admin")), "server.settings", {})));
beforeEach(() => db().webhook.deleteMany());

async function mailServer(options?, env = {}) {
  const smtp = await startSmtp(options);
  const variables = Object.entries<string>({ ...smtp.env, ...env });
  for (const [name, value] of variables) vi.stubEnv(name, value);
  onTestFinished(async () => {
    for (const [name] of variables) vi.stubEnv(name, "");
    await smtp.stop();
  });
  return smtp;
}

async function deliverAll() {
  for (let lease; (lease = await claimJob({ kind: "delivery" }));) await deliver({ lease });
}

async function addTarget(kinds, to = "pager@example.com") {
  await addWebhook(grant, parseInput(webhookSchema, { name: "on call", format: "email", to, kinds }));
  return (await listWebhooks(grant))[0];
}

const plan = (workspace, author, status, request = {}) =>
  takeTo(status, admin, queueRun(author, workspace, { "main.tf": `output "a" { value = "${status}" }` }, request));

test("a target gets only the kinds that it chose, and a run's message stays text", async () => {
  const { received } = await mailServer();
  const { id } = await addTarget(["run.applied"], "pager@example.com, Second@example.com");
  const workspace = await newWorkspace(admin);
  const run = await plan(workspace, admin, "applied", { message: "Fix it\r\nBcc: someone@example.com" });
  await deliverAll();
  expect(received).toMatchObject([
    {
      to: ["pager@example.com", "second@example.com"],
      subject: `${workspace}, run 1 by ${admin.email} was applied`,
      text: expect.stringMatching(
        `“Fix it Bcc: someone@example.com”\nChanges 1 output, and no resource.\n.*\n\n.*/runs/${run.id}$`,
      ),
    },
  ]);
  expect(received[0].headers).not.toHaveProperty("bcc");

  await chooseKinds(grant, id, ["run.needs-approval"]);
  await plan(await newWorkspace(admin), admin, "applied");
  await deliverAll();
  expect(received.slice(1).map(({ subject }) => subject)).toEqual([expect.stringMatching(/waits for approval$/)]);
});

test("those whose approval would count are asked for it, and no one else", async () => {
  const { received } = await mailServer();
  const [author, member, outsider, viewer] = await Promise.all(
    ["approver", "viewer", "approver", "viewer"].map(person),
  );
  const name = await newWorkspace(admin);
  const create = [author, member, viewer].map(({ id }) => ({
    userId: id,
    role: id === viewer.id ? "viewer" : "approver",
  }));
  await db().workspace.update({ where: { name }, data: { restricted: true, members: { create } } });
  await plan(name, author, "planned");
  await deliverAll();
  const asked = received.flatMap(({ to }) => to);
  expect(asked.sort()).toEqual([admin.email, member.email].sort());
  expect(asked).not.toContain(outsider.email);
});

test("an invitation's link goes out by email, and is not stored in the clear", async () => {
  const { received } = await mailServer();
  const link = await invitePerson(await authorize(admin, "server.people", {}), {
    email: "new@example.com",
    role: "viewer",
  });
  const token = new URL(link).searchParams.get("token");
  const job = await db().queuedJob.findFirst({ where: { kind: "delivery" } });
  expect(JSON.stringify(job) + Buffer.from(job.sealedEmail)).not.toContain(token);
  await deliverAll();
  expect(received).toMatchObject([{ to: ["new@example.com"], text: expect.stringContaining(link) }]);
  expect(await findPasswordLink(token)).toMatchObject({ user: { email: "new@example.com" } });
});

test("with no mail server, nothing is queued and an email target is refused", async () => {
  await invitePerson(await authorize(admin, "server.people", {}), { email: "other@example.com", role: "viewer" });
  expect(await db().queuedJob.count({ where: { kind: "delivery" } })).toBe(0);
  await expect(addTarget(["run.applied"])).rejects.toThrow("No mail server is set up.");
});

function certificate() {
  const [key, cert] = ["key", "cert"].map((name) => join(data, `smtp-${name}.pem`));
  const request =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mail -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
  return { key: readFileSync(key), cert: readFileSync(cert) };
}

test("a trusted server gets the login over TLS, and its refusal does not repeat the password", async () => {
  const own = certificate();
  // As NODE_EXTRA_CA_CERTS would, which a process reads only as it starts.
  const { connect } = tls;
  const trusting = vi
    .spyOn(tls, "connect")
    .mockImplementation((options, ready) => connect({ ...options, ca: own.cert }, ready));
  onTestFinished(() => trusting.mockRestore());
  const onAuth = ({ password }, _session, done) =>
    password === "hunter2" ? done(null, { user: "me" }) : done(new Error(`${password} is wrong`));
  const { received } = await mailServer(
    { ...own, onAuth },
    { PLANDOCK_SMTP_SECURITY: "", PLANDOCK_SMTP_USER: "me", PLANDOCK_SMTP_PASSWORD: "hunter2" },
  );
  const { id } = await addTarget(["run.applied"]);
  expect(await testWebhook(grant, id)).toMatchObject({ delivered: true });
  expect(received).toMatchObject([{ secure: true, subject: "This is a test from Plandock" }]);

  vi.stubEnv("PLANDOCK_SMTP_PASSWORD", "hunter3");
  expect((await testWebhook(grant, id)).detail).toBe("The mail server refused the user name or the password (535).");
});

test.each([
  ["no TLS", { disabledCommands: ["STARTTLS"] }, "", "does not offer TLS"],
  ["an unknown certificate", {}, "", "has a certificate that is not trusted"],
  ["an unknown certificate from the start", { secure: true }, "tls", "has a certificate that is not trusted"],
])("a server with %s gets neither the password nor the message", async (_what, options, security, detail) => {
  const onAuth = vi.fn((_login, _session, done) => done(null, { user: "me" }));
  const { received } = await mailServer(
    { ...certificate(), allowInsecureAuth: true, onAuth, ...options },
    { PLANDOCK_SMTP_SECURITY: security, PLANDOCK_SMTP_USER: "me", PLANDOCK_SMTP_PASSWORD: "hunter2" },
  );
  const result = await testWebhook(grant, (await addTarget(["run.applied"])).id);
  expect(result).toMatchObject({ delivered: false, detail: expect.stringContaining(detail) });
  expect(onAuth).not.toHaveBeenCalled();
  expect(received).toEqual([]);
});

test.each([
  [{ to: "a@example.com\r\nBcc: b@example.com" }, "That is not an email address."],
  [{ to: " " }, "Give at least one email address."],
  [{ kinds: [] }, "Choose at least one kind of message."],
])("%j is refused", (fields, message) => {
  const form = { name: "a", format: "email", to: "a@example.com", kinds: ["run.failed"], ...fields };
  expect(() => parseInput(webhookSchema, form)).toThrow(message);
});
