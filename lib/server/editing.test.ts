import { beforeEach, describe, expect, test } from "vitest";
import { summarize } from "@/lib/review/diff/changes";
import { authorize } from "./access/authorize";
import { changeRole, listPeople, resetPassword, setDisabled } from "./accounts/people";
import { db } from "./database/client";
import { describeDrift, scheduleDriftChecks } from "./drift/drift";
import { approvalRuleSchema } from "./gate/approval-rule";
import { hostFormSchema } from "./hosts/form";
import { confirmHostKey, listHosts, removeHost, saveHost } from "./hosts/hosts";
import { setLogin } from "./hosts/logins";
import { listedRegistries, registryList, setRegistries } from "./hosts/registries";
import { chooseHost } from "./hosts/workspace-host";
import { NEW } from "./new-version";
import { listEnvironment, setEnvironmentVariable } from "./plugins/environment";
import { listPlugins, setPluginUsers } from "./plugins/plugins";
import { finishPlan } from "./runs/results";
import { claimRun, newWorkspace, person, queueRun, viewRun, withDatabase } from "./testing";
import { partVersion } from "./workspaces/parts";
import { setAccess, setApprovalRule, setEngineSettings, setWatchSettings } from "./workspaces/settings";
import {
  deleteVariable,
  setFromTfvars,
  listVariables,
  readVariables,
  setVariable,
  versionOfAll,
} from "./workspaces/variables";
import { lockWorkspace, unlockWorkspace } from "./workspaces/workspaces";

withDatabase();
let admin, member, workspace, other, hostIds, pluginId;

/** With a version it is a form's grant, and without one the API's. */
const grant = async (version?) => ({
  ...(await authorize(admin, "workspace.settings", { workspace })),
  ...(version && { version }),
});
const hostForm = (index, fields = {}) =>
  hostFormSchema.parse({
    id: hostIds?.[index],
    name: `${workspace}-${index}`,
    address: `tcp://${workspace}-${index}.invalid`,
    ...fields,
  });
const host = async (index = 0) => (await listHosts(await grant())).find(({ name }) => name === `${workspace}-${index}`);
const part = (name) => async () => partVersion((await grant()).workspace, name);
const variable = (text, sensitive = false) => ({ name: "key", type: "string", text, sensitive });
const variableVersion = async () => (await listVariables(await grant()))[0].version;
const listedMember = async () => (await listPeople(await grant())).find(({ id }) => id === member.id);
const account = async () => (await listedMember()).version;
const rows = () => db().auditEntry.count();

beforeEach(async () => {
  [admin, member] = [await person("admin"), await person("approver")];
  [workspace, other, hostIds] = [await newWorkspace(admin), await newWorkspace(admin), undefined];
  for (const index of [0, 1]) await saveHost(await grant(), hostForm(index));
  hostIds = [(await host(0)).id, (await host(1)).id];
  await chooseHost(await grant(), { hostId: hostIds[0] });
  pluginId = (await db().plugin.create({ data: { source: workspace, version: "1.0.0", hashes: ["h1:"] } })).id;
});

async function waitingRun() {
  const run = await queueRun(admin, workspace, { "main.tf": "" });
  const plan = {
    encoded: "",
    encodedVariables: "",
    applyable: true,
    reviewJson: Buffer.from(JSON.stringify({ changes: [], drift: [], outputs: [], graph: [], causes: {} })),
    summary: summarize([]),
    findings: [],
  };
  await finishPlan(await claimRun(), (await grant()).workspace.revision, { diagnostics: [], variables: [], plan });
  return async () => (await viewRun(admin, run)).status;
}

// Each form: the version that it would be opened with, and how it saves its first (0) or second (1) value.
describe.each([
  ["the rule", part("rule"), (by, n) => setApprovalRule(by, approvalRuleSchema.parse({ approvals: n + 2 }))],
  [
    "access",
    part("access"),
    (by, n) => setAccess(by, { restricted: true, members: [{ userId: member.id, role: n ? null : "viewer" }] }),
  ],
  [
    "the engine's values",
    part("engine"),
    (by, n) => setEngineSettings(by, { terraformWorkspace: `w${n}`, workingDirectory: "/" }),
  ],
  ["the watch", part("watch"), (by, n) => setWatchSettings(by, { watchSeconds: n + 5, leavesFailure: false })],
  ["the workspace's host", part("host"), (by, n) => chooseHost(by, { hostId: hostIds[n] })],
  ["a variable", variableVersion, (by, n) => setVariable(by, variable(`${n}`))],
  [
    "an import of variables",
    async () => versionOfAll((await grant()).workspace.id, await listVariables(await grant())),
    (by, n) => setFromTfvars(by, { text: `key = ${n}`, sensitive: false, replaces: true }),
  ],
  [
    "an environment variable",
    async () => (await listEnvironment(await grant()))[0].version,
    (by, n) => setEnvironmentVariable(by, { name: "KEY", value: `${n}`, masked: true }),
  ],
  [
    "the drift schedule",
    async () => (await describeDrift(await grant())).scheduleVersion,
    (by, n) => scheduleDriftChecks(by, n ? 5 : 60),
  ],
  [
    "a host",
    async () => (await host()).version,
    (by, n) => saveHost(by, hostForm(0, { aliases: `tcp://${workspace}.alias-${n}` })),
  ],
  [
    "a host's key",
    async () => (await host()).version,
    (by, n) => confirmHostKey(by, { id: hostIds[0], fingerprint: `SHA256:${n}` }),
  ],
  [
    "the registries",
    async () => registryList.version(await listedRegistries()),
    (by, n) => setRegistries(by, [`r${n}.invalid`]),
  ],
  [
    "a plugin's workspaces",
    async () => (await listPlugins(await grant())).find(({ id }) => id === pluginId).usersVersion,
    (by, n) => setPluginUsers(by, { id: pluginId, workspaces: n ? [other] : [workspace, other] }),
  ],
  ["a role", account, (by, n) => changeRole(by, { userId: member.id, role: n ? "viewer" : "planner" })],
  ["disabling", account, (by, n) => setDisabled(by, { userId: member.id, disabled: !n })],
])("the form for %s", (_what, open, save) => {
  beforeEach(async () => void (await save(await grant(), 0)));

  test("saves nothing once someone else has", async () => {
    const opened = await open();
    await save(await grant(opened), 1);
    const [saved, audited] = [await open(), await rows()];
    await expect(save(await grant(opened), 0)).rejects.toMatchObject({ code: "outdated" });
    expect(await open()).toBe(saved);
    expect(await rows()).toBe(audited);
  });

  test("saved as it was opened leaves plans waiting, and writes no audit row", async () => {
    const status = await waitingRun();
    const audited = await rows();
    await save(await grant(await open()), 0);
    expect(await status()).toBe("planned");
    expect(await rows()).toBe(audited);
  });
});

test("of two forms saved at once, one wins", async () => {
  const by = await grant(await part("rule")());
  const saves = [2, 3].map((approvals) => setApprovalRule(by, approvalRuleSchema.parse({ approvals })));
  expect((await Promise.allSettled(saves)).map(({ status }) => status)).toEqual(["fulfilled", "rejected"]);
});

test("a form does not reach another workspace that has taken its name", async () => {
  const opened = await part("rule")();
  workspace = other;
  await expect(setApprovalRule(await grant(opened), approvalRuleSchema.parse({ approvals: 2 }))).rejects.toThrow(
    "has changed",
  );
});

test.each([
  ["a variable", (by) => setVariable(by, variable("secret", true))],
  ["an environment variable", (by) => setEnvironmentVariable(by, { name: "KEY", value: "secret", masked: true })],
  ["a login", (by) => setLogin(by, hostIds[0], "r.invalid", { username: "me", password: "secret" })],
])("adding %s does not replace one", async (_what, add) => {
  await add(await grant(NEW));
  await expect(add(await grant(NEW))).rejects.toThrow("exists already");
});

test("an import replaces variables only when asked to", async () => {
  await setVariable(await grant(), variable("secret", true));
  await expect(
    setFromTfvars(await grant(), { text: 'a = 1\nkey = "other"', sensitive: false, replaces: false }),
  ).rejects.toThrow("would replace key");
  expect(await readVariables((await grant()).workspace.id)).toEqual([variable("secret", true)]);
});

test("a secret that was replaced is not deleted unseen, and its version tells nothing of its text", async () => {
  await setVariable(await grant(), variable("first", true));
  const opened = await variableVersion();
  for (const text of ["second", "first"]) await setVariable(await grant(), variable(text, true));
  await expect(deleteVariable(await grant(opened), "key")).rejects.toThrow("has changed");
});

test("setting a secret to what it is leaves plans waiting", async () => {
  await setVariable(await grant(), variable("secret", true));
  const status = await waitingRun();
  await setVariable(await grant(), variable("secret", true));
  expect(await status()).toBe("planned");
  await setVariable(await grant(), variable("rotated", true));
  expect(await status()).toBe("stale");
});

test("a value's carriage returns outlast a form that did not touch it", async () => {
  await setVariable(await grant(), variable("a\r\nb"));
  await setVariable(await grant(await variableVersion()), variable("a\nb", true));
  expect(await readVariables((await grant()).workspace.id)).toEqual([variable("a\r\nb", true)]);
});

test("a lock is neither replaced, nor lifted from a page that shows an earlier one", async () => {
  await lockWorkspace(await grant(), "Release");
  const opened = await part("lock")();
  await expect(lockWorkspace(await grant(), "Mine")).rejects.toThrow(`${admin.email} has locked it already: Release`);
  await unlockWorkspace(await grant(opened));
  await lockWorkspace(await grant(), "Incident");
  await expect(unlockWorkspace(await grant(opened))).rejects.toThrow("has changed");
});

test("members whom a form does not list stay", async () => {
  await setAccess(await grant(), { restricted: true, members: [{ userId: member.id, role: "viewer" }] });
  for (const restricted of [false, true]) await setAccess(await grant(), { restricted, members: [] });
  expect((await grant()).workspace.members).toMatchObject([{ userId: member.id, role: "viewer" }]);
});

test("inviting again does not reset the password of someone who has joined since", async () => {
  const { providerId, accountId, userId } = await db().account.findFirst({ where: { userId: member.id } });
  await db().account.deleteMany({ where: { userId } });
  const { version, linkVersion } = await listedMember();
  await db().account.create({ data: { providerId, accountId, userId, password: "chosen" } });
  await expect(resetPassword(await grant(linkVersion), userId)).rejects.toThrow("has changed");
  expect(await account()).toBe(version);
});

test.each([
  ["its name", "planned", () => ({ name: `${workspace}-renamed` })],
  ["a new alias", "planned", () => ({ aliases: `tcp://${workspace}.old tcp://${workspace}.new` })],
  ["another guest", "planned", () => ({ guests: [workspace, other] })],
  ["its address", "stale", () => ({ address: `tcp://${workspace}.moved` })],
  ["TLS", "stale", () => ({ useTls: true })],
  ["an alias less", "stale", () => ({ aliases: "" })],
  ["this guest less", "stale", () => ({ guests: [] })],
])("an edit of a host for %s leaves its guest's plan %s", async (_what, expected, edit) => {
  const fields = { guests: [workspace], aliases: `tcp://${workspace}.old` };
  await saveHost(await grant(), hostForm(1, fields));
  const status = await waitingRun();
  await saveHost(await grant(), hostForm(1, { ...fields, ...edit() }));
  expect(await status()).toBe(expected);
});

test("a host that has gained a guest is not removed unseen", async () => {
  const opened = (await host(1)).version;
  await saveHost(await grant(), hostForm(1, { guests: [workspace] }));
  await expect(removeHost(await grant(opened), { id: hostIds[1] })).rejects.toThrow("has changed");
});
