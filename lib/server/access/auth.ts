import { betterAuth, type BetterAuthOptions } from "better-auth";
import { prismaAdapter } from "better-auth/adapters/prisma";
import { APIError } from "better-auth/api";
import { nextCookies } from "better-auth/next-js";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction } from "@/lib/server/database/client";
import { writeUnawaited } from "@/lib/server/database/unawaited";
import { settings } from "@/lib/server/settings";
import { singleton } from "@/lib/server/singleton";
import { keyFor } from "@/lib/server/storage/vault";
import { CLIENT_ADDRESS_HEADER } from "./headers";

/**
 * Every way of signing in ends by creating a session, so that is where it is checked and audited. Better Auth also
 * writes as it reads a session, to prolong it or to delete an expired one, and no page may wait for that.
 */
const auditedDatabase = (): object =>
  db().$extends({
    query: {
      session: {
        create: ({ args }) =>
          transaction(async (tx) => {
            const user = await tx.user.findUniqueOrThrow({ where: { id: args.data.userId } });
            if (user.disabled) throw new APIError("FORBIDDEN", { message: "This account is disabled. Ask an admin." });
            await audit(tx, { actor: user }, "sign-in", args.data.ipAddress ?? "");
            // An invitation that was taken up through single sign-on must not stay open.
            await tx.passwordLink.deleteMany({ where: { userId: user.id } });
            await tx.session.deleteMany({ where: { userId: user.id, expiresAt: { lt: new Date() } } });
            return tx.session.create({ data: args.data });
          }),
        findFirst: ({ args, query }) => query({ ...args, where: { ...args.where, expiresAt: { gte: new Date() } } }),
        async update({ args: { where, data } }) {
          const session = await db().session.findUnique({ where });
          if (session) writeUnawaited(session.id, () => db().session.updateMany({ where: { id: session.id }, data }));
          return session && { ...session, ...data };
        },
      },
    },
  });

export const sessionOptions = (): Pick<
  BetterAuthOptions,
  "baseURL" | "secret" | "database" | "advanced" | "logger" | "telemetry"
> => ({
  baseURL: settings().url,
  secret: keyFor("sessions").toString("base64"),
  database: prismaAdapter(auditedDatabase(), { provider: settings().databaseUrl ? "postgresql" : "sqlite" }),
  advanced: {
    cookiePrefix: "plandock",
    useSecureCookies: settings().url.startsWith("https:"),
    ipAddress: { ipAddressHeaders: [CLIENT_ADDRESS_HEADER] },
  },
  logger: { level: "error" },
  telemetry: { enabled: false },
});

/** Better Auth's own HTTP routes include public sign-up, so the services call it directly instead. */
export const auth = singleton("auth", () =>
  betterAuth({
    ...sessionOptions(),
    emailAndPassword: { enabled: true, disableSignUp: true },
    plugins: [nextCookies()],
  }),
);
