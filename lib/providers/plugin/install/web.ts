import { createWriteStream } from "node:fs";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import * as z from "zod/mini";
import { fail } from "@/lib/hcl/diagnostic";
import { networkFailure } from "@/lib/network/failures";
import type { CliConfig } from "./cli-config";

const SILENCE_MS = 60_000;
const [LARGEST_DOCUMENT, LARGEST_DOWNLOAD] = [32 << 20, 2 ** 31];

/** A query or a login in a URL may be a secret. */
export const failDownload = (url: URL, reason: string): never =>
  fail(undefined, "Download failed", `${url.origin}${url.pathname} ${reason}.`);

const isLoopback = ({ hostname }: URL): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

export type Reply = Readonly<{ url: URL; headers: Headers; body: AsyncIterable<Uint8Array> }>;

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
export async function get(url: URL, access?: Access, most = LARGEST_DOCUMENT, hops = 0): Promise<Reply | undefined> {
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
    return failDownload(url, `could not be fetched: ${token ? message.replaceAll(token, "…") : message}`);
  }
  const signal = guard.signal ? AbortSignal.any([guard.signal, controller.signal]) : controller.signal;
  const request = { headers: token ? { authorization: `Bearer ${token}` } : undefined, signal };
  const response = await fetch(url, { ...request, redirect: "manual" }).catch(unreachable);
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
    return get(next, next.origin === url.origin || typeof access === "object" ? access : undefined, most, hops + 1);
  const hint = status === 401 || status === 403 ? `. ${guard.tokenAdvice}` : "";
  return failDownload(url, `answered ${status}${hint}`);
}

export async function bytesOf({ body }: Reply): Promise<Buffer> {
  const chunks = [];
  for await (const chunk of body) chunks.push(chunk);
  return Buffer.concat(chunks);
}

export async function jsonOf<Shape>(reply: Reply, shape: z.ZodMiniType<Shape>): Promise<Shape> {
  const text = new TextDecoder().decode(await bytesOf(reply));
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

export const getExisting = async (url: URL, access?: Access, most?: number): Promise<Reply> =>
  (await get(url, access, most)) ?? failDownload(url, "was not found");

export async function download(url: URL, path: string, token?: string): Promise<void> {
  const { body } = await getExisting(url, token, LARGEST_DOWNLOAD);
  await pipeline(Readable.from(body), createWriteStream(path));
}

export const asFolder = (text: string, base?: URL): URL => new URL(text.replace(/\/?$/, "/"), base);

/** Where a host serves one of the registry protocols. */
export async function discover(config: Registries, host: string, service: "providers.v1" | "modules.v1"): Promise<URL> {
  const url = new URL(`https://${host}/.well-known/terraform.json`);
  const configured = config.service(host, service);
  if (configured) return asFolder(configured, url);
  const reply = await getExisting(url, config.token(host));
  const location = (await jsonOf(reply, z.record(z.string(), z.unknown())))[service];
  return typeof location === "string" ? asFolder(location, reply.url) : failDownload(url, `does not offer ${service}`);
}
