import { AsyncLocalStorage } from "node:async_hooks";
import { betterAuth, type OAuth2Tokens } from "better-auth";
import { isAPIError } from "better-auth/api";
import { nextCookies } from "better-auth/next-js";
import { genericOAuth } from "better-auth/plugins/generic-oauth";
import { routeGlobalFetch } from "@/lib/network/http";
import { sessionOptions } from "@/lib/server/access/auth";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction } from "@/lib/server/database/client";
import { Refusal, refuse } from "@/lib/server/errors";
import { type Oidc, settings } from "@/lib/server/settings";
import { singleton } from "@/lib/server/singleton";
import { discoveryUrl, followGroups, readIdentity } from "./identity";
import { countAttempt } from "./sign-in";

const PROVIDER = "oidc";
const NO_TOKENS = { accessToken: null, refreshToken: null, idToken: null };

const UNKNOWN_PERSON = "unknown";

type Visitor = { email?: string; refusal?: string };

/** Whom the provider named, in the callback that is being answered. Better Auth's refusals do not say. */
const visitors = singleton("single-sign-on visitors", () => new AsyncLocalStorage<Visitor>());

async function identify(oidc: Oidc, { idToken, accessToken }: OAuth2Tokens) {
  if (!idToken) return null;
  const identity = await readIdentity(oidc, idToken, accessToken);
  const { sub, email, emailVerified } = identity;
  const visitor = Object.assign(visitors().getStore()!, { email, refusal: await followGroups(oidc, identity) });
  return visitor.refusal ? null : { id: sub, sub, email, emailVerified };
}

/** The sign-in page has the words for each `error`. */
async function vet({ email = "", emailVerified = false }): Promise<{ error: string } | undefined> {
  if (!emailVerified) return { error: "email_unverified" };
  return (await db().user.count({ where: { email, disabled: true } })) ? { error: "account_disabled" } : undefined;
}

/** Apart from `auth`, since it starts by calling the provider, and passwords must work while that is down. */
const singleSignOn = singleton("single-sign-on", () => {
  const oidc = settings().oidc ?? refuse("not-found", "Single sign-on is not set up.");
  const provider = genericOAuth({
    config: [
      {
        providerId: PROVIDER,
        discoveryUrl: discoveryUrl(oidc),
        clientId: oidc.clientId,
        clientSecret: oidc.clientSecret,
        authentication: "basic",
        scopes: [...oidc.scopes],
        getUserInfo: (tokens) => identify(oidc, tokens),
        requireIdTokenVerification: true,
        disableSignUp: true,
        // People are invited by email. A subject could mean someone else after a change of provider.
        accountSubject: ({ profile }) => profile.email ?? "",
      },
    ],
  });
  return betterAuth({
    ...sessionOptions(),
    user: { validateUserInfo: ({ user }) => vet(user) },
    // Nothing here calls the provider after a sign-in, so its tokens are not kept.
    account: { updateAccountOnSignIn: false },
    databaseHooks: { account: { create: { before: async () => ({ data: NO_TOKENS }) } } },
    onAPIError: { errorURL: "/sign-in" },
    plugins: [provider, nextCookies()],
  });
});

/** Returns the provider's address to go to, and sets the cookie that ties its answer to this browser. */
export async function startSingleSignOn(headers: Headers, next: string): Promise<string> {
  await routeGlobalFetch();
  const body = { provider: PROVIDER, callbackURL: settings().url + next, disableRedirect: true };
  const started = await singleSignOn()
    .api.signInSocial({ body, headers })
    .catch((error: unknown) => {
      if (!isAPIError(error)) throw error;
    });
  return (
    started?.url ??
    refuse(
      "unavailable",
      `The single sign-on provider did not answer. Try again${settings().allowsPasswords ? ", or use a password" : ""}.`,
    )
  );
}

async function auditRefusal(email: string | undefined, error: string): Promise<void> {
  try {
    // Anyone can call the callback, so those whom the provider did not name cannot be allowed to fill the log.
    if (!email) await countAttempt(UNKNOWN_PERSON, UNKNOWN_PERSON);
  } catch (failure) {
    if (failure instanceof Refusal) return;
    throw failure;
  }
  const actor = { email: email?.slice(0, 254) || UNKNOWN_PERSON };
  const reason = /^\w{1,60}$/.test(error) ? error : "refused";
  await transaction((tx) => audit(tx, { actor }, "sign-in.failed", `single sign-on: ${reason}`));
}

export async function finishSingleSignOn(request: Request): Promise<Response> {
  await routeGlobalFetch();
  const visitor: Visitor = {};
  const response = await visitors().run(visitor, () => singleSignOn().handler(request));
  const next = new URL(response.headers.get("Location") ?? "", settings().url);
  const error = next.pathname === "/sign-in" && next.searchParams.get("error");
  if (error) await auditRefusal(visitor.email, visitor.refusal ?? error);
  if (visitor.refusal) response.headers.set("Location", `/sign-in?error=${visitor.refusal}`);
  return response;
}
