import { readdirSync, readFileSync } from "node:fs";
import { allows, permissions, roles } from "@/lib/server/access/permissions";
import { callAction, serverActions, sessionOf } from "./actions.mjs";
import { adminWithWorkspace, button, expect, test } from "./fixtures";

/** Every way in, under the permission that it must ask for. */
const DOORS = {
  anyone: [
    "signInAction",
    "choosePasswordAction",
    "singleSignOnAction",
    "GET /api/health",
    "POST /api/git/[id]",
    "GET /api/auth/callback/oidc",
    "/sign-in",
    "/welcome",
  ],
  "server.read": [
    "GET /api/v1/workspaces",
    "GET /api/v1/limits",
    "GET /api/v1/openapi.json",
    "GET /api/metrics",
    "GET /api/search",
    "GET /api/choices",
    "GET /api/changes",
    "GET /api/changes/waiting",
    "/",
    "/approvals",
    "/projects",
    "/projects/[project]",
    "/resources",
    "/hosts",
    "/updates",
    "/policies",
    "/policies/exceptions",
  ],
  "server.check-updates": ["checkUpdatesAction"],
  "server.create-workspace": ["createWorkspaceAction", "POST /api/v1/workspaces"],
  "server.people": [
    "invitePersonAction",
    "changeRoleAction",
    "setForgeLoginsAction",
    "setDisabledAction",
    "resetPasswordAction",
    "/settings",
  ],
  "server.settings": [
    "GET /api/variable-sets/value",
    "addWebhookAction",
    "chooseKindsAction",
    "testWebhookAction",
    "removeWebhookAction",
    "saveHostAction",
    "removeHostAction",
    "probeHostAction",
    "confirmHostKeyAction",
    "setLoginAction",
    "removeLoginAction",
    "setRegistriesAction",
    "scheduleUpdatesAction",
    "addPluginAction",
    "setPluginUsersAction",
    "removePluginAction",
    "addModuleSourceAction",
    "changeModuleSourceAction",
    "removeModuleSourceAction",
    "createProjectAction",
    "changeProjectAction",
    "deleteProjectAction",
    "createVariableSetAction",
    "changeVariableSetAction",
    "deleteVariableSetAction",
    "setSharedVariableAction",
    "deleteSharedVariableAction",
    "setRetentionAction",
    "cleanUpAction",
    "GET /api/footprints",
    "/settings/storage",
    "/settings/variables",
    "/settings/hosts",
    "/settings/plugins",
    "/settings/modules",
    "/settings/notifications",
  ],
  "server.policies": [
    "setRuleLevelsAction",
    "savePolicyAction",
    "removePolicyAction",
    "tryPolicyAction",
    "addFreezeAction",
    "removeFreezeAction",
    "/settings/policies",
    "/settings/policies/edit",
    "/settings/freezes",
  ],
  "server.audit": ["GET /api/v1/audit", "/audit"],
  "workspace.read": [
    "readSourceAction",
    ...["", "/runs", "/outputs", "/states", "/variables", "/snapshots", "/health"].map(
      (path) => `GET /api/v1/workspaces/{workspace}${path}`,
    ),
    ...["/comparison", "/container", "/value", "/volume"].map((path) => `GET /api/workspaces/[name]${path}`),
    ...["", "/history", "/history/compare", "/resources", "/drift", "/variables"].map(
      (path) => `/workspaces/[name]${path}`,
    ),
  ],
  "workspace.plan": [
    "uploadExampleAction",
    "convertComposeAction",
    "inspectDraftAction",
    "readDraftSourceAction",
    "showBrokenFileAction",
    "dropDraftAction",
    "GET /api/workspaces/[name]/draft",
    "POST /api/workspaces/[name]/draft",
    "createRunAction",
    "POST /api/uploads",
    "POST /api/v1/workspaces/{workspace}/runs",
    "/workspaces/[name]/new",
    "promoteAction",
    "POST /api/v1/workspaces/{workspace}/promotions",
    "revertAction",
    "restoreSnapshotAction",
    "POST /api/v1/workspaces/{workspace}/restores",
    "changeAddressAction",
    "checkDriftAction",
    "planUpdateAction",
    "skipUpdateAction",
    "checkBranchAction",
    "planBranchAction",
    "planPullRequestAction",
    "resolveDriftAction",
    "evaluateAction",
    "POST /api/workspaces/[name]/state",
    "/workspaces/[name]/console",
  ],
  "workspace.read-logs": ["GET /api/workspaces/[name]/container/log"],
  "workspace.restart": ["restartContainerAction"],
  "workspace.reveal": ["revealSecretAction"],
  "workspace.snapshot": [
    "takeSnapshotAction",
    "deleteSnapshotAction",
    "POST /api/v1/workspaces/{workspace}/snapshots",
    "DELETE /api/v1/workspaces/{workspace}/snapshots/{snapshotId}",
  ],
  "workspace.adopt": ["adoptAction", "/workspaces/[name]/adopt"],
  "workspace.variables": [
    "setVariableAction",
    "setFromTfvarsAction",
    "deleteVariableAction",
    "PUT /api/v1/workspaces/{workspace}/variables/{name}",
    "DELETE /api/v1/workspaces/{workspace}/variables/{name}",
  ],
  "workspace.lock": ["lockWorkspaceAction", "unlockWorkspaceAction"],
  "workspace.settings": [
    "renameWorkspaceAction",
    "correctNameAction",
    "setProjectAction",
    "setArchivedAction",
    "deleteWorkspaceAction",
    "setApprovalRuleAction",
    "setAccessAction",
    "setEngineSettingsAction",
    "setWatchSettingsAction",
    "setOnCallSettingsAction",
    "shareOutputsAction",
    "stopSharingAction",
    "addAliasAction",
    "removeAliasAction",
    "chooseHostAction",
    "connectGitAction",
    "disconnectGitAction",
    "makeWebhookSecretAction",
    "linkForgeAction",
    "unlinkForgeAction",
    "setEnvironmentAction",
    "deleteEnvironmentAction",
    "scheduleDriftAction",
    ...["", "/git", "/approvals", "/access", "/outputs", "/watch", "/on-call", "/plugins"].map(
      (section) => `/workspaces/[name]/settings${section}`,
    ),
  ],
  "workspace.except": ["grantExceptionAction", "revokeExceptionAction"],
  "workspace.download-state": ["GET /api/v1/workspaces/{workspace}/states/{serial}"],
  "run.read": [
    ...["", "/changes", "/events", "/plan", "/summary"].map((path) => `GET /api/v1/runs/{runId}${path}`),
    "GET /api/runs/[id]/file",
    "GET /api/runs/[id]/review",
    "GET /api/runs/[id]/revisions",
    "markSeenAction",
    "/runs/[id]",
  ],
  "run.download": ["GET /api/v1/runs/{runId}/files", "GET /api/v1/runs/{runId}/patch"],
  "run.comment": ["addCommentAction", "resolveThreadAction"],
  "run.plan-again": ["planWithMovesAction", "planAgainAction", "planPartAction"],
  "run.discard": ["discardRunAction", "POST /api/v1/runs/{runId}/discard"],
  "run.approve": [
    "approveRunAction",
    "requestChangesAction",
    "withdrawApprovalAction",
    "liftObjectionAction",
    "rollBackAloneAction",
    "markEmergencyReadAction",
  ],
  "run.apply": ["applyRunAction", "POST /api/v1/runs/{runId}/apply"],
  "run.cancel": ["cancelRunAction", "POST /api/v1/runs/{runId}/cancel"],
  "run.decide": ["decideWatchAction", "POST /api/v1/runs/{runId}/keep", "POST /api/v1/runs/{runId}/undo"],
  "run.dismiss": ["dismissObjectionAction"],
  "run.purge": ["purgeRunAction"],
  // Last, since signing out ends the session that the others use.
  "server.own-account": [
    "/account",
    "changePasswordAction",
    "revokeSessionAction",
    "createTokenAction",
    "revokeTokenAction",
    "signOutAction",
  ],
};

/** From the build, the app folder and the table of endpoints, which the OpenAPI document lists. */
async function doorsInTheCode(api) {
  const files = readdirSync("app", { recursive: true, encoding: "utf8" });
  const pathOf = (file) => `/${file}`.replace(/\/\([^)]*\)|\/(page|route)\.\w+$/g, "") || "/";
  const methodsIn = (file) =>
    readFileSync(`app/${file}`, "utf8").match(/\b(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)\b/g);
  const routes = files.filter((file) => /(^|\/)route\.\w+$/.test(file) && file !== "api/v1/[...path]/route.ts");
  const { paths } = await api.json("GET", "/openapi.json");
  return new Set([
    ...serverActions().keys(),
    ...files.filter((file) => /(^|\/)page\.\w+$/.test(file)).map(pathOf),
    ...routes.flatMap((file) => methodsIn(file).map((method) => `${method} ${pathOf(file)}`)),
    ...Object.entries<object>(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} /api/v1${path}`),
    ),
  ]);
}

/** What `authorize` says, as opposed to a service that it let the caller through to. */
function outcomeOf({ code, message }) {
  if (code === "unauthenticated") return code;
  if (/^(It takes the \w+ role|An API token cannot)/.test(message)) return "forbidden";
  return /^There is no such (run|workspace)\./.test(message) ? "hidden" : "allowed";
}

async function knock(url, door, headers, target) {
  if (door.endsWith("Action")) {
    const { code, error } = await callAction(url, door, target, headers);
    return outcomeOf({ code, message: error });
  }
  const [path, method] = door.split(" ").reverse();
  const filled = path
    .replace(/\{workspace\}|\[name\]/, target.workspace)
    .replace(/\{runId\}|\[id\]/, target.runId)
    .replace("[project]", target.project)
    .replace(/\{\w+\}/, "1");
  const response = await fetch(`${url}${filled}${path === "/api/uploads" ? `?workspace=${target.workspace}` : ""}`, {
    method,
    headers,
    redirect: "manual",
  });
  const body = await response.text();
  if (method) return response.status < 400 ? "allowed" : outcomeOf(JSON.parse(body).error);
  return { 200: "allowed", 307: "unauthenticated", 404: "hidden" }[response.status];
}

function expected(permission, door, { role, roleHere, token }) {
  const isRoute = door.includes(" ");
  if (permission === "anyone") return "allowed";
  // A token opens routes alone.
  if (!role || (token && !isRoute)) return "unauthenticated";
  const effective = permission.startsWith("server.") ? role : roleHere;
  if (!effective) return "hidden";
  if (allows(effective, permission) && !(token && permissions[permission].inPerson)) return "allowed";
  return door.startsWith("/") ? "hidden" : "forbidden";
}

test("every page, route and server action answers each caller as the permission table says", async ({
  page,
  server,
}) => {
  test.slow();
  const api = await adminWithWorkspace(page, server);
  expect(new Set(Object.values(DOORS).flat())).toEqual(await doorsInTheCode(api));

  const people = Object.fromEntries(roles.map((role) => [role, server.addUser(role, `some-${role}@example.com`)]));
  for (const name of ["private", "public"]) await api.json("POST", "/workspaces", { name, project: "Shop" });
  await page.goto(`${server.url}/projects`);
  const project = (await page.getByRole("link", { name: "Shop" }).getAttribute("href")).split("/").at(-1);
  await page.goto(`${server.url}/workspaces/private/settings/access`);
  await expect(button(page, "Save access")).toBeEnabled();
  await page.getByLabel("Limit it to named members").check();
  await page.getByLabel(`Role of ${people.viewer}`).selectOption("approver");
  await page.getByLabel(`Role of ${people.planner}`).selectOption("viewer");
  await button(page, "Save access").click();
  await expect(page.getByText("Saved.")).toBeVisible();

  const rolesHere = {
    app: { viewer: "viewer", planner: "planner", approver: "approver", admin: "admin" },
    private: { viewer: "approver", planner: "viewer", approver: undefined, admin: "admin" },
  };
  const tokens = Object.fromEntries(
    roles.map((role) => [role, { Authorization: `Bearer ${server.apiAs(people[role]).token}` }]),
  );
  const wrong = [];
  for (const workspace of ["private", "app"]) {
    const target = {
      workspace,
      project,
      runId: (await api.plan(workspace, { "main.tf": 'output "a" { value = 1 }' })).id,
    };
    const callers: object[] = [{ headers: {} }, { headers: { Authorization: "Bearer pdk_wrong" } }];
    for (const role of roles) {
      const caller = { role, roleHere: rolesHere[workspace][role] };
      callers.push(
        { ...caller, headers: await sessionOf(server.url, people[role]) },
        { ...caller, token: true, headers: tokens[role] },
      );
    }
    for (const { headers, ...caller } of callers) {
      for (const [permission, doors] of Object.entries(DOORS)) {
        for (const door of doors) {
          const [got, wanted] = [await knock(server.url, door, headers, target), expected(permission, door, caller)];
          if (got !== wanted) wrong.push(`${door} in ${workspace} as ${JSON.stringify(caller)}: ${got}, not ${wanted}`);
        }
      }
    }
  }
  expect(wrong).toEqual([]);

  const outsider = await sessionOf(server.url, people.approver);
  for (const path of [
    "/",
    "/approvals",
    "/projects",
    `/projects/${project}`,
    "/api/v1/workspaces",
    "/api/search",
    "/api/choices",
  ]) {
    expect(await (await fetch(server.url + path, { headers: outsider })).text()).not.toContain("private");
  }
});
