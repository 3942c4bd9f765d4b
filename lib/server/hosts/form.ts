import { createPrivateKey, X509Certificate } from "node:crypto";
import { z } from "zod";
import type { Credentials } from "./connections";

/** A text area with one item to a line. */
export const lines = <Item extends z.ZodType<string, string>>(
  item: Item,
): z.ZodType<z.output<Item>[], string | undefined> =>
  z
    .string()
    .default("")
    .transform((text) => text.split(/[\s,]+/).filter(Boolean))
    .pipe(z.array(item).max(200));

const addressSchema = z
  .string()
  .trim()
  .max(500)
  .regex(
    /^(unix:\/\/\/\S+|npipe:\/\/\S+|tcp:\/\/[^\s/@]+\/?|ssh:\/\/[^\s/@:]+@[^\s/@]+(\/\S*)?)$/,
    "An address is like unix:///var/run/docker.sock, tcp://host:2376 or ssh://user@host:22.",
  );

function pem(parse: (text: string) => unknown, message: string): z.ZodType<string, string | undefined> {
  const parses = (text: string): boolean => {
    try {
      return !text || Boolean(parse(text));
    } catch {
      return false;
    }
  };
  return z.string().trim().max(100_000).default("").refine(parses, message);
}

const certificate = (what: string): ReturnType<typeof pem> =>
  pem((text) => new X509Certificate(text), `The ${what} is not a PEM certificate.`);

export const strandingSchema = z.object({ acceptsStranding: z.boolean().default(false) });

/** An empty key or certificate keeps the stored one. */
export const hostFormSchema = strandingSchema.extend({
  id: z.string().optional(),
  name: z
    .string()
    .trim()
    .regex(/^[\w.-]{1,63}$/, "A host's name has up to 63 Latin letters, digits, dots, dashes and underscores."),
  address: addressSchema,
  aliases: lines(addressSchema),
  guests: z.array(z.string()).default([]),
  useTls: z.boolean().default(false),
  ca: certificate("CA certificate"),
  cert: certificate("client certificate"),
  key: pem(createPrivateKey, "The client key is not a PEM private key without a passphrase."),
  sshKey: pem(
    (text) => /^-----BEGIN [A-Z ]*PRIVATE KEY-----/.test(text),
    "The SSH key is not a private key. Paste the file without .pub in its name.",
  ),
});

export type HostForm = z.output<typeof hostFormSchema>;

export function credentialsFrom(
  { address, useTls, ca, cert, key, sshKey }: HostForm,
  { tls, ...stored }: Credentials,
): Credentials {
  return {
    logins: stored.logins,
    sshKey: address.startsWith("ssh://") ? (sshKey && `${sshKey}\n`) || stored.sshKey : undefined,
    tls:
      address.startsWith("tcp://") && useTls
        ? { ca: ca || tls?.ca, cert: cert || tls?.cert, key: key || tls?.key }
        : undefined,
  };
}
