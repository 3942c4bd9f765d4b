import Provider from "oidc-provider";
import { test as base, button, expect, signIn } from "./fixtures";
import { alertIn, listenOnLoopback, row, storedBytes, submitDialog, takeSecret } from "./team";

const CLIENT = { client_id: "plandock", client_secret: "a secret of the test" };

/** A real provider, down until `open`. It signs in whoever `person` is, with no page of its own. */
async function startProvider() {
  let handle = (_request, response) => response.writeHead(503).end();
  const listener = await listenOnLoopback((request, response) => handle(request, response));
  const provider = {
    ...listener,
    person: undefined,
    accessTokens: [],
    open(server) {
      const oidc = new Provider(listener.url, {
        clients: [{ ...CLIENT, redirect_uris: [`${server.url}/api/auth/callback/oidc`] }],
        claims: { email: ["email", "email_verified", "groups"] },
        features: { devInteractions: { enabled: false } },
        findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...provider.person }) }),
      });
      oidc.on("access_token.saved", ({ jti }) => provider.accessTokens.push(jti));
      handle = async (request, response) => {
        if (!request.url.startsWith("/interaction/")) return oidc.callback()(request, response);
        if (!provider.person) return oidc.interactionFinished(request, response, { error: "access_denied" });
        const accountId = provider.person.email;
        const grant = new oidc.Grant({ accountId, clientId: CLIENT.client_id });
        grant.addOIDCScope("openid email");
        await oidc.interactionFinished(request, response, {
          login: { accountId },
          consent: { grantId: await grant.save() },
        });
      };
    },
  };
  return provider;
}

const test = base.extend({
  async provider({}, provide) {
    const provider = await startProvider();
    await provide(provider);
    provider.stop();
  },
  moreEnv: [{}, { option: true }],
  serverEnv: ({ provider, moreEnv }, provide) =>
    provide({
      ...moreEnv,
      PLANDOCK_OIDC_ISSUER: provider.url,
      PLANDOCK_OIDC_CLIENT_ID: CLIENT.client_id,
      PLANDOCK_OIDC_CLIENT_SECRET: CLIENT.client_secret,
    }),
});

test("single sign-on lets in invited people with a verified email, and no one else", async ({
  page,
  browser,
  server,
  provider,
}) => {
  const email = "ana@example.com";
  const visitor = await browser.newPage();
  async function signOn(person, from = `${server.url}/sign-in`) {
    provider.person = person;
    await visitor.context().clearCookies();
    await visitor.goto(from);
    await button(visitor, "Use single sign-on").click();
  }

  await signOn(undefined);
  await expect(visitor.getByText("The single sign-on provider did not answer")).toBeVisible();
  await signIn(page, server, server.addUser("admin"));
  await page.goto(`${server.url}/settings`);
  const link = await takeSecret(await submitDialog(page, button(page, "Invite"), { Email: email, Role: "approver" }));
  provider.open(server);

  for (const [person, refusal] of [
    [undefined, "was canceled"],
    [{ email: "stranger@example.com", email_verified: true }, "has no account here"],
    [{ email, email_verified: false }, "has not verified your email"],
    [{ email }, "has not verified your email"],
  ]) {
    await signOn(person);
    await expect(alertIn(visitor)).toContainText(refusal);
  }

  await signOn({ email: "Ana@example.com", email_verified: true }, link);
  await expect(visitor.getByRole("link", { name: email })).toBeVisible();
  await visitor.goto(link);
  await expect(visitor.getByRole("heading")).toHaveText("This link no longer works");
  await signOn({ email, email_verified: true }, `${server.url}/account`);
  await expect(visitor.getByRole("heading", { name: "Your account" })).toBeVisible();
  await expect(button(visitor, "Change password")).toHaveCount(0);
  await button(visitor, "Sign out").click();
  await expect(visitor).toHaveURL(/sign-in/);
  await signOn({ email, email_verified: false });
  await expect(alertIn(visitor)).toContainText("has not verified your email");

  expect(provider.accessTokens.length).toBeGreaterThan(2);
  const idTokenStart = Buffer.from('{"alg":"RS256').toString("base64url").slice(0, 16);
  for (const token of [...provider.accessTokens, idTokenStart]) expect(storedBytes(server).includes(token)).toBe(false);

  await page.reload();
  await expect(row(page, "People", "@")).toHaveCount(2);
  await submitDialog(page, button(row(page, "People", email), "Disable"));
  await expect(row(page, "People", email)).toContainText("Disabled");
  await signOn({ email, email_verified: true });
  await expect(alertIn(visitor)).toContainText("This account is disabled");

  await visitor.goto(`${server.url}/api/auth/callback/oidc?code=old&state=old`);
  await expect(alertIn(visitor)).toContainText("Single sign-on did not finish");
  const api = server.apiAs("admin@example.com");
  const refusals = async () =>
    (await api.json("GET", "/audit?action=sign-in.failed")).map(({ actor, detail }) => `${actor} ${detail}`);
  expect(await refusals()).toEqual([
    "unknown single sign-on: access_denied",
    "stranger@example.com single sign-on: signup_disabled",
    `${email} single sign-on: account_not_linked`,
    `${email} single sign-on: account_not_linked`,
    `${email} single sign-on: email_unverified`,
    `${email} single sign-on: account_disabled`,
    expect.stringMatching(/^unknown single sign-on: state_/),
  ]);
  for (let count = 0; count < 12; count++) await fetch(`${server.url}/api/auth/callback/oidc`, { redirect: "manual" });
  expect((await refusals()).filter((refusal) => refusal.startsWith("unknown"))).toHaveLength(10);
  for (const path of ["sign-up/email", "sign-in/social", "link-social"])
    expect((await fetch(`${server.url}/api/auth/${path}`, { method: "POST" })).status).toBe(404);
});

test.describe("with groups, trusted emails and no passwords", () => {
  test.use({
    moreEnv: { PLANDOCK_OIDC_APPROVER_GROUPS: "sre", PLANDOCK_OIDC_TRUST_EMAILS: "on", PLANDOCK_PASSWORDS: "off" },
  });

  test("a member of a listed group gets in with no invitation, and no one else", async ({ page, server, provider }) => {
    provider.open(server);
    async function signOn(person) {
      provider.person = person;
      await page.context().clearCookies();
      await page.goto(`${server.url}/sign-in?next=/account`);
      await expect(button(page, "Use single sign-on")).toBeEnabled();
      await expect(page.getByLabel("Password")).toHaveCount(0);
      await button(page, "Use single sign-on").click();
    }
    await signOn({ email: "bo@example.com", groups: ["sales"] });
    await expect(alertIn(page)).toContainText("none of the groups");
    await signOn({ email: "ana@example.com", email_verified: false, groups: ["sre"] });
    await expect(page.getByRole("heading", { name: "Your account" })).toBeVisible();
    await expect(page.getByRole("main")).toContainText(/approver/i);
  });
});
