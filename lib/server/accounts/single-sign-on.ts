import { betterAuth } from "better-auth";
import { isAPIError } from "better-auth/api";
import { nextCookies } from "better-auth/next-js";
import { genericOAuth } from "better-auth/plugins/generic-oauth";
import { sessionOptions } from "@/lib/server/access/auth";
import { audit } from "@/lib/server/audit";
import { db, transaction } from "@/lib/server/database/client";
import { refuse } from "@/lib/server/errors";
import { settings } from "@/lib/server/settings";
import { singleton } from "@/lib/server/singleton";

const PROVIDER = "oidc";
const NO_TOKENS = { accessToken: null, refreshToken: null, idToken: null };

/** The sign-in page has the words for each `error`. */
async function vet({ email = "", emailVerified = false }): Promise<{ error: string } | undefined> {
  const disabled = await db().user.count({ where: { email, disabled: true } });
  const error = !emailVerified ? "email_unverified" : disabled ? "account_disabled" : undefined;
  if (!error) return undefined;
  await transaction((tx) => audit(tx, { actor: { email } }, "sign-in.failed", `single sign-on: ${error}`));
  return { error };
}

/** Apart from `auth`, since it starts by calling the provider, and passwords must work while that is down. */
const singleSignOn = singleton("single-sign-on", () => {
  const { issuer, clientId, clientSecret } = settings().oidc ?? refuse("not-found", "Single sign-on is not set up.");
  const provider = genericOAuth({
    config: [
      {
        providerId: PROVIDER,
        discoveryUrl: `${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`,
        clientId,
        clientSecret,
        authentication: "basic",
        scopes: ["openid", "email"],
        requireIdTokenVerification: true,
        disableSignUp: true,
        // People are invited by email. A subject could mean someone else after a change of provider.
        accountSubject: ({ profile }) => profile.email?.toLowerCase() ?? "",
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
  const body = { provider: PROVIDER, callbackURL: settings().url + next, disableRedirect: true };
  const started = await singleSignOn()
    .api.signInSocial({ body, headers })
    .catch((error: unknown) => {
      if (!isAPIError(error)) throw error;
    });
  return (
    started?.url ?? refuse("unavailable", "The single sign-on provider did not answer. Try again, or use a password.")
  );
}

export async function finishSingleSignOn(request: Request): Promise<Response> {
  return singleSignOn().handler(request);
}
