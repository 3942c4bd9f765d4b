import { resolve } from "node:path";
import { z } from "zod";
import { parseInput, refuse } from "./errors";

const environment = z.object({
  /** Where the package is, for its migrations and examples. The command sets it. */
  PLANDOCK_HOME: z.string().default("."),
  PLANDOCK_DATA: z.string().default("data"),
  PLANDOCK_URL: z
    .url({ protocol: /^https?$/, error: "PLANDOCK_URL must be an address such as https://plandock.example.com." })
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
  PLANDOCK_NOTICE: z.string().optional(),
  DOCKER_HOST: z.string().optional(),
  DOCKER_CERT_PATH: z.string().optional(),
  DATABASE_URL: z
    .undefined("DATABASE_URL is set, but this version keeps its data in SQLite only. Unset it.")
    .optional(),
});

type Oidc = Readonly<{ issuer: string; clientId: string; clientSecret: string }>;

function oidcSettings({
  PLANDOCK_OIDC_ISSUER: issuer,
  PLANDOCK_OIDC_CLIENT_ID: clientId,
  PLANDOCK_OIDC_CLIENT_SECRET: clientSecret,
}: z.output<typeof environment>): Oidc | undefined {
  if (issuer && clientId && clientSecret) return { issuer, clientId, clientSecret };
  if (issuer || clientId || clientSecret)
    refuse(
      "invalid",
      "Single sign-on needs all of PLANDOCK_OIDC_ISSUER, PLANDOCK_OIDC_CLIENT_ID and PLANDOCK_OIDC_CLIENT_SECRET.",
    );
}

export type Settings = Readonly<{
  home: string;
  data: string;
  url: string;
  key?: string;
  oidc?: Oidc;
  notice?: string;
  dockerHost?: string;
  dockerCertificates?: string;
}>;

export function settings(): Settings {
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
    notice: values.PLANDOCK_NOTICE,
    dockerHost: values.DOCKER_HOST,
    dockerCertificates: values.DOCKER_CERT_PATH,
  };
}
