import { resolve } from "node:path";
import ipaddr from "ipaddr.js";
import { z } from "zod";
import { limitSettings } from "@/lib/hcl/limits";
import { authorityProblem } from "@/lib/network/authorities";
import type { Role } from "./access/permissions";
import { parseInput, refuse } from "./errors";
import type { UploadLimits } from "./uploads/rules";

const amount = (name: string, fallback: number, least = 1, most = 10_000): z.ZodType<number> => {
  const error = `${name} must be a whole number from ${least} to ${most}.`;
  return z.coerce.number({ error }).int({ error }).min(least, { error }).max(most, { error }).default(fallback);
};

export const LONGEST_WATCH_SECONDS = 3600;

const names = (separator: RegExp): z.ZodType<string[]> =>
  z
    .string()
    .transform((text) => text.split(separator).flatMap((name) => name.trim() || []))
    .default([]);

const onOrOff = (name: string, fallback: boolean): z.ZodType<boolean> =>
  z.stringbool({ error: `${name} must be on or off.` }).default(fallback);

const environment = z.object({
  /** Where the package is, for its migrations and examples. The command sets it. */
  PLANDOCK_HOME: z.string().default("."),
  PLANDOCK_DATA: z.string().default("data"),
  PLANDOCK_URL: z
    .url({ protocol: /^https?$/, error: "PLANDOCK_URL must be an address such as https://plandock.example.com." })
    .refine(
      (url) => (URL.parse(url)?.pathname ?? "/") === "/",
      "PLANDOCK_URL must have no path: Plandock needs a host name or a port of its own.",
    )
    .default("http://127.0.0.1:3000"),
  PLANDOCK_KEY: z
    .string()
    .min(32, "PLANDOCK_KEY must have at least 32 characters: try `openssl rand -base64 32`.")
    .optional(),
  PLANDOCK_OIDC_ISSUER: z
    .url({ protocol: /^https?$/, error: "PLANDOCK_OIDC_ISSUER must be an address such as https://id.example.com." })
    .optional(),
  PLANDOCK_OIDC_CLIENT_ID: z.string().optional(),
  PLANDOCK_OIDC_CLIENT_SECRET: z.string().optional(),
  PLANDOCK_OIDC_TRUST_EMAILS: onOrOff("PLANDOCK_OIDC_TRUST_EMAILS", false),
  PLANDOCK_OIDC_SCOPES: names(/[\s,]/),
  PLANDOCK_OIDC_GROUPS_CLAIM: z.string().default("groups"),
  PLANDOCK_OIDC_VIEWER_GROUPS: names(/,/),
  PLANDOCK_OIDC_PLANNER_GROUPS: names(/,/),
  PLANDOCK_OIDC_APPROVER_GROUPS: names(/,/),
  PLANDOCK_OIDC_ADMIN_GROUPS: names(/,/),
  PLANDOCK_PASSWORDS: onOrOff("PLANDOCK_PASSWORDS", true),
  PLANDOCK_SMTP_HOST: z
    .string()
    .regex(
      /^[\w.-]+$|^[\da-f]*:[\da-f]*:[\da-f:.]*$/i,
      "PLANDOCK_SMTP_HOST must be a name or an IP address, with no port.",
    )
    .optional(),
  PLANDOCK_SMTP_PORT: amount("PLANDOCK_SMTP_PORT", 587, 1, 65_535),
  PLANDOCK_SMTP_SECURITY: z
    .enum(["starttls", "tls", "none"], "PLANDOCK_SMTP_SECURITY must be starttls, tls or none.")
    .optional(),
  PLANDOCK_SMTP_USER: z.string().optional(),
  PLANDOCK_SMTP_PASSWORD: z.string().optional(),
  PLANDOCK_SMTP_FROM: z.email("PLANDOCK_SMTP_FROM must be an address such as plandock@example.com.").optional(),
  PLANDOCK_TRUSTED_PROXIES: z
    .string()
    .default("127.0.0.0/8, ::1/128")
    .transform((text) => text.split(/[\s,]+/).filter(Boolean))
    .refine(
      (ranges) => ranges.every((range) => ipaddr.isValidCIDR(range)),
      "PLANDOCK_TRUSTED_PROXIES must list ranges such as 10.0.0.0/8, 192.0.2.7/32.",
    ),
  PLANDOCK_NOTICE: z.string().optional(),
  PLANDOCK_PLUGIN_CACHE: z.string().optional(),
  DATABASE_URL: z
    .string()
    .regex(
      /^postgres(ql)?:\/\//,
      "DATABASE_URL must look like postgresql://user:password@host/database. For SQLite, unset it.",
    )
    .optional(),
  PLANDOCK_LOG_LEVEL: z
    .enum(["debug", "info", "warn", "error"], "PLANDOCK_LOG_LEVEL must be debug, info, warn or error.")
    .default("info"),
  PLANDOCK_WORKER_RUNS: amount("PLANDOCK_WORKER_RUNS", 8),
  PLANDOCK_LEASE_SECONDS: amount("PLANDOCK_LEASE_SECONDS", 20, 2),
  PLANDOCK_WATCH_SECONDS: amount("PLANDOCK_WATCH_SECONDS", 30, 0, LONGEST_WATCH_SECONDS),
  PLANDOCK_RECOVERY_SECONDS: amount("PLANDOCK_RECOVERY_SECONDS", 60, 0),
  PLANDOCK_SNAPSHOT_DAYS: amount("PLANDOCK_SNAPSHOT_DAYS", 7),
  PLANDOCK_MAX_MEMORY_MB: amount("PLANDOCK_MAX_MEMORY_MB", 2048, 200, 1_000_000),
  PLANDOCK_MAX_COMPUTE_SECONDS: amount("PLANDOCK_MAX_COMPUTE_SECONDS", 60),
  PLANDOCK_MAX_PLAN_MINUTES: amount("PLANDOCK_MAX_PLAN_MINUTES", 10),
  PLANDOCK_MAX_APPLY_MINUTES: amount("PLANDOCK_MAX_APPLY_MINUTES", 240),
  PLANDOCK_MAX_FETCH_SECONDS: amount("PLANDOCK_MAX_FETCH_SECONDS", 120, 1, 600),
  // A file passes through PostgreSQL's driver as one string of hexadecimal digits, which V8 caps at 512 MB.
  PLANDOCK_MAX_UPLOAD_MB: amount("PLANDOCK_MAX_UPLOAD_MB", 100, 1, 250),
  PLANDOCK_MAX_UPLOAD_FILES: amount("PLANDOCK_MAX_UPLOAD_FILES", 5000, 1, 100_000),
});

export type Oidc = Readonly<{
  issuer: string;
  clientId: string;
  clientSecret: string;
  trustsEmails: boolean;
  scopes: readonly string[];
  groupsClaim: string;
  /** The provider's groups that give each role. With none at all, roles are set in Plandock. */
  groups: Readonly<Record<Role, readonly string[]>>;
}>;

function oidcSettings(values: z.output<typeof environment>): Oidc | undefined {
  const {
    PLANDOCK_OIDC_ISSUER: issuer,
    PLANDOCK_OIDC_CLIENT_ID: clientId,
    PLANDOCK_OIDC_CLIENT_SECRET: clientSecret,
  } = values;
  if (issuer && clientId && clientSecret)
    return {
      ...{ issuer, clientId, clientSecret },
      trustsEmails: values.PLANDOCK_OIDC_TRUST_EMAILS,
      scopes: [...new Set(["openid", "email", ...values.PLANDOCK_OIDC_SCOPES])],
      groupsClaim: values.PLANDOCK_OIDC_GROUPS_CLAIM,
      groups: {
        viewer: values.PLANDOCK_OIDC_VIEWER_GROUPS,
        planner: values.PLANDOCK_OIDC_PLANNER_GROUPS,
        approver: values.PLANDOCK_OIDC_APPROVER_GROUPS,
        admin: values.PLANDOCK_OIDC_ADMIN_GROUPS,
      },
    };
  if (!values.PLANDOCK_PASSWORDS)
    refuse("invalid", "With PLANDOCK_PASSWORDS off, no one could sign in. Set up single sign-on first.");
  if (issuer || clientId || clientSecret)
    refuse(
      "invalid",
      "Single sign-on needs all of PLANDOCK_OIDC_ISSUER, PLANDOCK_OIDC_CLIENT_ID and PLANDOCK_OIDC_CLIENT_SECRET.",
    );
}

type Smtp = Readonly<{
  host: string;
  port: number;
  security: "starttls" | "tls" | "none";
  login?: Readonly<{ user: string; pass: string }>;
  from: string;
}>;

const IMPLICIT_TLS_PORT = 465;

function smtpSettings({
  PLANDOCK_SMTP_HOST: host,
  PLANDOCK_SMTP_PORT: port,
  PLANDOCK_SMTP_SECURITY: security = port === IMPLICIT_TLS_PORT ? "tls" : "starttls",
  PLANDOCK_SMTP_USER: user,
  PLANDOCK_SMTP_PASSWORD: pass,
  PLANDOCK_SMTP_FROM: from,
}: z.output<typeof environment>): Smtp | undefined {
  if (!host && !from && !user && !pass) return undefined;
  if (!host || !from) refuse("invalid", "Email needs both PLANDOCK_SMTP_HOST and PLANDOCK_SMTP_FROM.");
  if (!user !== !pass) refuse("invalid", "PLANDOCK_SMTP_USER and PLANDOCK_SMTP_PASSWORD go together.");
  if (pass && security === "none")
    refuse("invalid", "PLANDOCK_SMTP_PASSWORD is not sent without TLS. Set PLANDOCK_SMTP_SECURITY to starttls or tls.");
  return { host, port, security, from, login: user && pass ? { user, pass } : undefined };
}

export type Settings = Readonly<{
  home: string;
  data: string;
  url: string;
  key?: string;
  oidc?: Oidc;
  allowsPasswords: boolean;
  smtp?: Smtp;
  trustedProxies: readonly string[];
  notice?: string;
  pluginCache: string;
  /** Set for PostgreSQL. */
  databaseUrl?: string;
  logLevel: string;
  workerRuns: number;
  leaseMs: number;
  /** For a workspace that has chosen no length of its own. */
  watchSeconds: number;
  /** How long a problem must stay away for its incident to end. */
  recoveryMs: number;
  snapshotDays: number;
  limits: UploadLimits &
    Readonly<{
      memoryMb: number;
      computeSeconds: number;
      planMinutes: number;
      applyMinutes: number;
      fetchSeconds: number;
    }>;
  /** The language's limits that have been moved, by their variable's name. */
  languageLimits: Readonly<Record<string, number>>;
}>;

let checkedAuthorities: string | undefined;

function checkAuthorities(): void {
  const problem = process.env.PLANDOCK_CA_FILE !== checkedAuthorities && authorityProblem();
  if (problem) refuse("invalid", `${problem}.`);
  checkedAuthorities = process.env.PLANDOCK_CA_FILE;
}

export function settings(): Settings {
  checkAuthorities();
  const values = parseInput(
    environment,
    Object.fromEntries(Object.keys(environment.shape).map((name) => [name, process.env[name] || undefined])),
  );
  return {
    home: resolve(values.PLANDOCK_HOME),
    data: resolve(values.PLANDOCK_DATA),
    url: new URL(values.PLANDOCK_URL).origin,
    key: values.PLANDOCK_KEY,
    oidc: oidcSettings(values),
    allowsPasswords: values.PLANDOCK_PASSWORDS,
    smtp: smtpSettings(values),
    trustedProxies: values.PLANDOCK_TRUSTED_PROXIES,
    notice: values.PLANDOCK_NOTICE,
    // Root's plugins run as another user, who cannot enter the data folder.
    pluginCache: resolve(
      values.PLANDOCK_PLUGIN_CACHE ??
        (process.getuid?.() === 0 ? "/var/cache/plandock" : `${values.PLANDOCK_DATA}/plugins`),
    ),
    databaseUrl: values.DATABASE_URL,
    logLevel: values.PLANDOCK_LOG_LEVEL,
    workerRuns: values.PLANDOCK_WORKER_RUNS,
    leaseMs: values.PLANDOCK_LEASE_SECONDS * 1000,
    watchSeconds: values.PLANDOCK_WATCH_SECONDS,
    recoveryMs: values.PLANDOCK_RECOVERY_SECONDS * 1000,
    snapshotDays: values.PLANDOCK_SNAPSHOT_DAYS,
    limits: {
      memoryMb: values.PLANDOCK_MAX_MEMORY_MB,
      computeSeconds: values.PLANDOCK_MAX_COMPUTE_SECONDS,
      planMinutes: values.PLANDOCK_MAX_PLAN_MINUTES,
      applyMinutes: values.PLANDOCK_MAX_APPLY_MINUTES,
      fetchSeconds: values.PLANDOCK_MAX_FETCH_SECONDS,
      uploadMb: values.PLANDOCK_MAX_UPLOAD_MB,
      uploadFiles: values.PLANDOCK_MAX_UPLOAD_FILES,
    },
    languageLimits: Object.fromEntries(
      limitSettings
        .filter((name) => process.env[name])
        .map((name) => [name, parseInput(amount(name, 1, 1, 1_000_000_000), process.env[name])]),
    ),
  };
}
