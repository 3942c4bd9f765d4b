import { createWriteStream } from "node:fs";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import * as z from "zod/mini";
import { type Diagnostic, DiagnosticError, error } from "@/lib/hcl/diagnostic";
import { networkFailure } from "@/lib/network/failures";
import { send } from "@/lib/network/http";
import type { CliConfig } from "./cli-config";
import { isTransientFailure, isTransientStatus, TransientError, withRetries } from "./retries";

const SILENCE_MS = 60_000;
const [LARGEST_DOCUMENT, LARGEST_DOWNLOAD] = [32 << 20, 2 ** 31];

/** A query or a login in a URL may be a secret. */
const downloadError = (url: URL, reason: string): Diagnostic =>
  error(undefined, "Download failed", `${url.origin}${url.pathname} ${reason}.`);

function failDownload(url: URL, reason: string): never {
  throw new DiagnosticError([downloadError(url, reason)]);
}

const isLoopback = ({ hostname }: URL): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

type Reply<Body = Buffer> = Readonly<{ url: URL; headers: Headers; body: Body }>;

/** `tokenFor` is asked before each request, a redirect's too, and throws for a URL that may not be fetched. */
export type Guard = Readonly<{ tokenFor(url: URL): string | undefined; tokenAdvice: string; signal?: AbortSignal }>;

/** A bare token goes only to the origin that is asked first. */
type Access = string | Guard | undefined;

export type Registries = Pick<CliConfig, "service"> & Readonly<{ token(host: string): Access }>;

const guardOf = (access: Access): Guard =>
  typeof access === "object"
    ? access
    : {
        tokenFor: () => access,
        tokenAdvice: "If it needs a token, set TF_TOKEN_ and its host's name",
      };

/** Undefined for a 404. */
async function getOnce(
  url: URL,
  access: Access,
  most: number,
  hops = 0,
): Promise<Reply<AsyncIterable<Uint8Array>> | undefined> {
  const guard = guardOf(access);
  const token = guard.tokenFor(url);
  if (url.protocol !== "https:" && !(url.protocol === "http:" && isLoopback(url)))
    failDownload(url, "is not served over HTTPS");
  if (url.username || url.password) failDownload(url, "has a login in its address. Use a credentials block");
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(new Error("it sent nothing for a minute")), SILENCE_MS).unref();
  function unreachable(thrown: unknown): never {
    const known = networkFailure(thrown);
    const message = known ? `its server ${known.what}` : (((thrown as Error).cause ?? thrown) as Error).message;
    const reason = `could not be fetched: ${token ? message.replaceAll(token, "…") : message}`;
    if (isTransientFailure(thrown)) throw new TransientError(downloadError(url, reason));
    return failDownload(url, reason);
  }
  const signal = guard.signal ? AbortSignal.any([guard.signal, controller.signal]) : controller.signal;
  const request = { headers: token ? { authorization: `Bearer ${token}` } : undefined, signal };
  const response = await send(url, { ...request, redirect: "manual" }).catch(unreachable);
  const { status, headers } = response;
  async function* body(): AsyncIterable<Uint8Array> {
    let size = 0;
    try {
      for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
        if ((size += chunk.length) > most) throw new Error(`it is over ${most / 2 ** 20} MB`);
        timer.refresh();
        yield chunk;
      }
    } catch (thrown) {
      unreachable(thrown);
    }
  }
  if (response.ok) return { url, headers, body: body() };
  await response.body?.cancel();
  if (status === 404) return undefined;
  const next = status < 400 && hops < 10 && headers.has("location") && new URL(headers.get("location")!, url);
  if (next)
    return getOnce(next, next.origin === url.origin || typeof access === "object" ? access : undefined, most, hops + 1);
  if (isTransientStatus(status))
    throw new TransientError(downloadError(url, `answered ${status}`), headers.get("retry-after"));
  const hint = status === 401 || status === 403 ? `. ${guard.tokenAdvice}` : "";
  return failDownload(url, `answered ${status}${hint}`);
}

/** Reads the whole body, so that one that is cut off is asked for again. Undefined for a 404. */
const get = (url: URL, access: Access): Promise<Reply | undefined> =>
  withRetries("document", guardOf(access).signal, async () => {
    const reply = await getOnce(url, access, LARGEST_DOCUMENT);
    return reply && { ...reply, body: await buffer(reply.body) };
  });

export function jsonOf<Shape>(reply: Reply, shape: z.ZodMiniType<Shape>): Shape {
  const text = new TextDecoder().decode(reply.body);
  try {
    return shape.parse(JSON.parse(text));
  } catch {
    return failDownload(reply.url, "did not answer as a registry or a mirror does");
  }
}

export async function getJson<Shape>(
  url: URL,
  access: Access,
  shape: z.ZodMiniType<Shape>,
): Promise<Shape | undefined> {
  const reply = await get(url, access);
  return reply && jsonOf(reply, shape);
}

export const getExisting = async (url: URL, access?: Access): Promise<Reply> =>
  (await get(url, access)) ?? failDownload(url, "was not found");

export const download = (url: URL, path: string, access?: Access, most = LARGEST_DOWNLOAD): Promise<void> =>
  withRetries("package", guardOf(access).signal, async () => {
    const { body } = (await getOnce(url, access, most)) ?? failDownload(url, "was not found");
    await pipeline(Readable.from(body), createWriteStream(path));
  });

export const asFolder = (text: string, base?: URL): URL => new URL(text.replace(/\/?$/, "/"), base);

/** Where a host serves one of the registry protocols. */
export async function discover(config: Registries, host: string, service: "providers.v1" | "modules.v1"): Promise<URL> {
  const url = new URL(`https://${host}/.well-known/terraform.json`);
  const configured = config.service(host, service);
  if (configured) return asFolder(configured, url);
  const reply = await getExisting(url, config.token(host));
  const location = jsonOf(reply, z.record(z.string(), z.unknown()))[service];
  return typeof location === "string" ? asFolder(location, reply.url) : failDownload(url, `does not offer ${service}`);
}
