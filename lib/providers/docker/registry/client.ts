import { createHash } from "node:crypto";
import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import type { DockerEndpoint, RegistryLogin } from "@/lib/providers/docker/connection/access";
import { tokenUser } from "@/lib/providers/docker/connection/config-file";
import { dockerHub, parseReference, type Reference, registryOf } from "@/lib/providers/docker/image/reference";
import { failCall } from "@/lib/providers/sdk/validation";
import { loginFor, type OwnLogin } from "./logins";

const answerSeconds = 30;
const largestAnswer = 16 * 2 ** 20;
const mostRedirects = 5;

const manifestTypes = [
  "application/vnd.docker.distribution.manifest.v2+json",
  "application/vnd.docker.distribution.manifest.list.v2+json",
  "application/vnd.oci.image.manifest.v1+json",
  "application/vnd.oci.image.index.v1+json",
].join(", ");

type Answer = Readonly<{ status: number; headers: IncomingHttpHeaders; body: Buffer }>;
type Call = Readonly<{ method: string; authorization?: string; form?: URLSearchParams }>;
export type RegistryTarget = Readonly<{
  name: string;
  insecure_skip_verify?: boolean;
  auth_config?: readonly OwnLogin[];
}>;

export function requireAllowed({ allowedRegistries }: DockerEndpoint, host: string): void {
  const isHub = registryOf(host) === dockerHub || host === "auth.docker.io";
  if (!allowedRegistries || isHub || allowedRegistries.some((allowed) => registryOf(allowed) === host)) return;
  failCall(
    "Registry not allowed",
    `The server does not contact ${host}. An admin can add it to the registries under Settings.`,
  );
}

/** One image's repository, spoken to directly rather than through the engine. */
export class Repository {
  readonly reference: Reference;
  readonly #login?: RegistryLogin;
  readonly #base: string;
  #authorization?: string;

  constructor(
    private readonly endpoint: DockerEndpoint,
    private readonly target: RegistryTarget,
  ) {
    const { registry, repository, tag, digest } = (this.reference = parseReference(target.name));
    if (!/^[\w.:[\]-]+(\/\w[\w.-]*)+ \w[\w.:-]*$/.test(`${registry}/${repository} ${digest ?? tag}`)) {
      failCall("Invalid image name", "An image's name has the form [registry/]repository[:tag].", ["name"]);
    }
    this.#login = loginFor(endpoint, registry, target.auth_config?.[0]);
    const scheme = this.#login?.address.startsWith("http://") ? "http" : "https";
    this.#base = `${scheme}://${registry === dockerHub ? "registry-1.docker.io" : registry}/v2/${repository}/`;
  }

  /** The image's digest, or undefined if the registry does not have it. */
  async digest(): Promise<string | undefined> {
    // Docker Hub does not count a HEAD against its limit on pulls.
    const answer = await this.#ask("HEAD", this.#manifestPath);
    return (
      answer && ((answer.headers["docker-content-digest"] as string | undefined) ?? (await this.manifest())?.digest)
    );
  }

  async manifest(): Promise<{ digest: string; mediaType: string; json: Record<string, unknown> } | undefined> {
    const answer = await this.#ask("GET", this.#manifestPath);
    if (!answer) return undefined;
    const digest = `sha256:${createHash("sha256").update(answer.body).digest("hex")}`;
    return { digest, mediaType: answer.headers["content-type"] ?? "", json: this.#parse(answer) };
  }

  async tags(): Promise<string[] | undefined> {
    const tags: string[] = [];
    const seen = new Set<string>();
    for (let page: string | undefined = "tags/list"; page && !seen.has(page);) {
      seen.add(page);
      const answer: Answer | undefined = await this.#ask("GET", page);
      if (!answer) return undefined;
      tags.push(...((this.#parse(answer).tags as string[] | null) ?? []));
      const query: string | undefined = /<[^>?]*(\?[^>]*)>;\s*rel="?next/.exec(String(answer.headers.link))?.[1];
      page = query && `tags/list${query}`;
    }
    return tags;
  }

  async delete(digest: string): Promise<void> {
    await this.#ask("DELETE", `manifests/${digest}`);
  }

  get #manifestPath(): string {
    return `manifests/${this.reference.digest ?? this.reference.tag}`;
  }

  #fail(cause: string): never {
    failCall("Registry request failed", `For ${this.target.name}, ${this.reference.registry} ${cause}`);
  }

  #parse({ body }: Answer): Record<string, unknown> {
    try {
      return { ...JSON.parse(body.toString()) };
    } catch {
      this.#fail("did not answer as a registry does. Check the name.");
    }
  }

  async #ask(method: string, path: string): Promise<Answer | undefined> {
    const url = new URL(path, this.#base);
    let answer = await this.#send(url, { method, authorization: this.#authorization });
    if (answer.status === 401) {
      this.#authorization = await this.#authorize(answer.headers["www-authenticate"] ?? "");
      answer = await this.#send(url, { method, authorization: this.#authorization });
    }
    if (answer.status === 404) return undefined;
    if (answer.status < 300) return answer;
    if (answer.status === 405) this.#fail("does not allow deletes. Set keep_remotely = true.");
    const remedy = [401, 403].includes(answer.status) ? "Check the name and the registry login." : "Try again later.";
    this.#fail(`answered with status ${answer.status}. ${remedy}`);
  }

  async #authorize(challenge: string): Promise<string | undefined> {
    const { username, password = "" } = this.#login ?? {};
    const basic = username && `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
    if (!/^bearer/i.test(challenge)) return basic;
    const { realm = "", ...wanted } = Object.fromEntries(
      [...challenge.matchAll(/(realm|service|scope)="([^"]*)"/g)].map((match) => match.slice(1)),
    );
    const isPlain = this.#base.startsWith("http:") && realm.startsWith("http:");
    if (!URL.canParse(realm) || !(isPlain || realm.startsWith("https:")))
      this.#fail("names no token service that uses TLS.");
    const url = new URL(realm);
    for (const [name, value] of Object.entries(wanted)) url.searchParams.set(name, String(value));
    const form = new URLSearchParams({
      ...wanted,
      grant_type: "refresh_token",
      refresh_token: password,
      client_id: "plandock",
    });
    const answer = await this.#send(
      url,
      username === tokenUser ? { method: "POST", form } : { method: "GET", authorization: basic },
    );
    if (answer.status !== 200)
      this.#fail(`refused a token, with status ${answer.status}. Check the name and the registry login.`);
    const { token, access_token } = this.#parse(answer);
    return `Bearer ${token ?? access_token}`;
  }

  async #send(url: URL, call: Call, redirects = 0): Promise<Answer> {
    requireAllowed(this.endpoint, url.host);
    const answer = await exchange(url, call, !this.target.insecure_skip_verify).catch((cause: Error) =>
      this.#fail(
        `cannot be reached: "${cause.message.trim()}". For a registry without TLS, give a registry_auth block whose address starts with http://.`,
      ),
    );
    const { location } = answer.headers;
    if (!location || Math.floor(answer.status / 100) !== 3 || redirects === mostRedirects) return answer;
    const next = new URL(location, url);
    return this.#send(next, next.origin === url.origin ? call : { method: call.method }, redirects + 1);
  }
}

/** `fetch` cannot be told to skip the check of a certificate. */
async function exchange(url: URL, { method, authorization, form }: Call, rejectUnauthorized: boolean): Promise<Answer> {
  const { request } = await (url.protocol === "http:" ? import("node:http") : import("node:https"));
  const headers = {
    accept: `${manifestTypes}, application/json`,
    ...(authorization && { authorization }),
    ...(form && { "content-type": "application/x-www-form-urlencoded" }),
  };
  const options = { method, headers, rejectUnauthorized, signal: AbortSignal.timeout(answerSeconds * 1000) };
  const response = await new Promise<IncomingMessage>((resolve, reject) =>
    request(url, options, resolve).on("error", reject).end(form?.toString()),
  );
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    if ((size += chunk.length) > largestAnswer) throw new Error("the answer is too large");
    chunks.push(chunk);
  }
  return { status: response.statusCode!, headers: response.headers, body: Buffer.concat(chunks) };
}
