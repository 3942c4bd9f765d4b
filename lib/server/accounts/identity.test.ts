import { UnsecuredJWT } from "jose";
import { afterEach, expect, test, vi } from "vitest";
import { serve } from "@/lib/providers/docker/registry/testing";
import { db, transaction } from "@/lib/server/database/client";
import { settings } from "@/lib/server/settings";
import { person, withDatabase } from "@/lib/server/testing";
import { followGroups, readIdentity } from "./identity";
import { issuePasswordLink, redeemPasswordLink } from "./password-links";
import { signIn } from "./sign-in";

withDatabase();

const OFF = ["ISSUER", "CLIENT_ID", "CLIENT_SECRET", "TRUST_EMAILS", "VIEWER_GROUPS", "APPROVER_GROUPS"];
afterEach(() =>
  [...OFF.map((name) => `OIDC_${name}`), "PASSWORDS"].forEach((name) => vi.stubEnv(`PLANDOCK_${name}`, "")),
);

function configured(env = {}) {
  for (const [name, value] of Object.entries({
    ISSUER: "http://127.0.0.1:1",
    CLIENT_ID: "a",
    CLIENT_SECRET: "b",
    ...env,
  }))
    vi.stubEnv(`PLANDOCK_OIDC_${name}`, value);
  return settings().oidc;
}

/** Without `info`, the provider's UserInfo is down. */
async function identityFrom(token, info, env = {}) {
  const { host } = await serve(({ url, headers }, response) => {
    if (url.startsWith("/.well-known")) return response.end(JSON.stringify({ userinfo_endpoint: `http://${host}/me` }));
    response
      .writeHead(info && headers.authorization === "Bearer access" ? 200 : 503)
      .end(JSON.stringify({ sub: "1", ...info }));
  });
  return readIdentity(
    configured({ ISSUER: `http://${host}/`, ...env }),
    new UnsecuredJWT({ sub: "1", ...token }).encode(),
    "access",
  );
}

const email = "ana@example.com";
const verified = { email, email_verified: true };

test.each([
  ["Okta", { email: "Ana@example.com" }, { ...verified, groups: ["sre"] }, true, ["sre"]],
  ["Entra ID", { email, groups: ["07dd8a60"] }, { email }, false, ["07dd8a60"]],
  ["Entra ID, with over 200 groups", { email, _claim_names: { groups: "src1" } }, { email }, false, undefined],
  ["Authentik", { email, email_verified: false, groups: ["sre"] }, { email, email_verified: false }, false, ["sre"]],
  [
    "one that has the email only in UserInfo, and texts for all",
    {},
    { email, email_verified: "true", groups: "sre" },
    true,
    ["sre"],
  ],
  ["one whose UserInfo is down", verified, undefined, true, undefined],
  ["one that has verified another email", { email }, { ...verified, email: "bo@example.com" }, false, []],
  ["one whose UserInfo is about someone else", { email }, { ...verified, sub: "2", groups: ["sre"] }, false, undefined],
])("the claims of %s", async (_provider, token, info, emailVerified, groups) => {
  expect(await identityFrom(token, info)).toEqual({ sub: "1", email, emailVerified, groups });
  expect(await identityFrom(token, info, { TRUST_EMAILS: "on" })).toMatchObject({ email, emailVerified: true });
});

test("groups make an account and set its role at each sign-in, but leave the last admin one", async () => {
  const roleAfter = async (oidc, email, groups, emailVerified = true) =>
    (await followGroups(oidc, { sub: "1", email, emailVerified, groups })) ??
    (await db().user.findUnique({ where: { email } }))?.role;
  expect(await roleAfter(configured(), email, ["sre"])).toBeUndefined();
  const oidc = configured({ VIEWER_GROUPS: "all", APPROVER_GROUPS: "sre, On call" });
  expect(await roleAfter(oidc, email, ["sre"], false)).toBeUndefined();
  expect(await roleAfter(oidc, email, ["all", "On call"])).toBe("approver");
  expect(await roleAfter(oidc, email, ["all"])).toBe("viewer");
  expect(await roleAfter(oidc, email, ["other"])).toBe("in_no_group");
  expect(await roleAfter(oidc, email, undefined)).toBe("groups_unknown");

  const admin = await person("admin");
  expect(await roleAfter(oidc, admin.email, ["all"])).toBe("admin");
  await person("admin");
  expect(await roleAfter(oidc, admin.email, ["all"])).toBe("viewer");
  expect((await db().auditEntry.findMany({ orderBy: { id: "asc" } })).map(({ detail }) => detail)).toEqual([
    `${email} as approver`,
    `${email} from approver to viewer`,
    `${admin.email} from admin to viewer`,
  ]);
});

test("with passwords off, neither a password nor a link signs anyone in", async () => {
  const { id } = await person("viewer");
  const token = new URL(await transaction((tx) => issuePasswordLink(tx, id))).searchParams.get("token");
  vi.stubEnv("PLANDOCK_PASSWORDS", "off");
  expect(settings).toThrow("Set up single sign-on first");
  configured();
  await expect(signIn(new Headers(), { email, password: "any password" })).rejects.toThrow("Passwords are turned off");
  await expect(redeemPasswordLink({ token, email, password: "any password" })).rejects.toThrow(
    "Passwords are turned off",
  );
});
