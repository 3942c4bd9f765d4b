import { createHash } from "node:crypto";
import type { DockerEndpoint } from "@/lib/providers/docker/connection/access";
import { dockerHub, parseReference, type Reference } from "@/lib/providers/docker/image/reference";
import { failCall } from "@/lib/providers/sdk/validation";
import { type Answer, secondsToWait } from "./exchange";
import { loginFor, type OwnLogin } from "./logins";
import { Session } from "./session";

const MOST_PAGES = 1000;

export type RegistryTarget = Readonly<{
  name: string;
  insecure_skip_verify?: boolean;
  auth_config?: readonly OwnLogin[];
}>;

export type Manifest = Readonly<{ digest: string; mediaType: string; json: Record<string, unknown> }>;

export const digestOf = (content: Buffer | string): string =>
  `sha256:${createHash("sha256").update(content).digest("hex")}`;

/** One image's repository, spoken to directly rather than through the engine. A `version` is a tag or a digest. */
export class Repository {
  readonly reference: Reference;
  readonly #base: string;
  readonly #session: Session;

  constructor(
    endpoint: DockerEndpoint,
    private readonly target: RegistryTarget,
    signal?: AbortSignal,
  ) {
    const { registry, repository, tag, digest } = (this.reference = parseReference(target.name));
    if (!/^[\w.:[\]-]+(\/\w[\w.-]*)+ \w[\w.:-]*$/.test(`${registry}/${repository} ${digest ?? tag}`)) {
      failCall("Invalid image name", "An image's name has the form [registry/]repository[:tag].", ["name"]);
    }
    const login = loginFor(endpoint, registry, target.auth_config?.[0]);
    const isPlain = login?.address.startsWith("http://") || endpoint.allowedRegistries?.includes(`http://${registry}`);
    const scheme = isPlain ? "http" : "https";
    const origin = `${scheme}://${registry === dockerHub ? "registry-1.docker.io" : registry}`;
    this.#base = `${origin}/v2/${repository}/`;
    const checksCertificate = !target.insecure_skip_verify;
    this.#session = new Session({
      endpoint,
      origin,
      login,
      checksCertificate,
      signal,
      fail: (cause) => this.fail(cause),
    });
  }

  /** The image's digest, or undefined if the registry does not have it. */
  async digest(version = this.#version): Promise<string | undefined> {
    // Docker Hub does not count a HEAD against its limit on pulls.
    const answer = await this.#read("HEAD", `manifests/${version}`);
    const digest = answer?.headers["docker-content-digest"] as string | undefined;
    return answer && (digest ?? (await this.manifest(version))?.digest);
  }

  async manifest(version = this.#version): Promise<Manifest | undefined> {
    const answer = await this.#read("GET", `manifests/${version}`);
    if (!answer) return undefined;
    const mediaType = answer.headers["content-type"] ?? "";
    return { digest: digestOf(answer.body), mediaType, json: this.#session.parse(answer) };
  }

  async tags(): Promise<string[] | undefined> {
    const tags: string[] = [];
    const seen = new Set<string>();
    for (let page: string | undefined = "tags/list"; page && !seen.has(page);) {
      if (seen.add(page).size > MOST_PAGES) this.fail(`lists over ${MOST_PAGES} pages of tags.`);
      const answer: Answer | undefined = await this.#read("GET", page);
      if (!answer) return undefined;
      tags.push(...((this.#session.parse(answer).tags as string[] | null) ?? []));
      const query: string | undefined = /<[^>?]*(\?[^>]*)>;\s*rel="?next/.exec(String(answer.headers.link))?.[1];
      page = query && `tags/list${query}`;
    }
    return tags;
  }

  /** Registries differ in what they let a client delete or write, so the caller reads the answer. */
  delete(version: string): Promise<Answer> {
    return this.#session.send(new URL(`manifests/${version}`, this.#base), { method: "DELETE" });
  }

  put(tag: string, type: string, content: string): Promise<Answer> {
    return this.#session.send(new URL(`manifests/${tag}`, this.#base), { method: "PUT", body: { type, content } });
  }

  fail(cause: string): never {
    failCall("Registry request failed", `For ${this.target.name}, ${this.reference.registry} ${cause}`);
  }

  failWith({ status, headers }: Answer): never {
    const seconds = secondsToWait(headers);
    const later = seconds ? `It asks for a wait of ${seconds} seconds.` : "Try again later.";
    this.fail(
      `answered with status ${status}. ${[401, 403].includes(status) ? "Check the name and the registry login." : later}`,
    );
  }

  get #version(): string {
    return this.reference.digest ?? this.reference.tag!;
  }

  async #read(method: string, path: string): Promise<Answer | undefined> {
    const answer = await this.#session.send(new URL(path, this.#base), { method });
    if (answer.status === 404) return undefined;
    return answer.status < 300 ? answer : this.failWith(answer);
  }
}
