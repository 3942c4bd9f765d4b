// Asks registries about tags. Each question is put once in a check, however many workspaces have the image.
import pLimit from "p-limit";
import { remember } from "@/lib/collections/maps";
import { ProviderError } from "@/lib/engine/provider";
import type { DockerEndpoint } from "@/lib/providers/docker/connection/access";
import { fullName, parseReference, repositoryOf, withoutTag } from "@/lib/providers/docker/image/reference";
import { requireAllowed } from "@/lib/providers/docker/registry/allowed";
import { Repository } from "@/lib/providers/docker/registry/client";
import { type Answer, secondsToWait } from "@/lib/providers/docker/registry/exchange";
import { loginFor } from "@/lib/providers/docker/registry/logins";
import { newerTags, patternOf, type Step } from "@/lib/review/updates/tags";

const USUAL_WAIT_SECONDS = 3600;
const LONGEST_WAIT_SECONDS = 86_400;

export type OnOffer = { digest?: string; tags?: ReadonlyMap<Step, string>; failure?: string };

export class Registries {
  readonly #answers = new Map<string, Promise<unknown>>();
  readonly #turns = new Map<string, ReturnType<typeof pLimit>>();

  /** `waits` has, and gains, the time before which a registry has asked not to be called again. */
  constructor(
    readonly waits: Map<string, string>,
    private readonly signal: AbortSignal,
  ) {}

  async look(endpoint: DockerEndpoint, name: string): Promise<OnOffer> {
    const tag = parseReference(name).tag!;
    const found: OnOffer = {};
    try {
      // A HEAD, which Docker Hub does not count as a pull.
      found.digest = await this.#ask(endpoint, name, fullName(name), (repository) => repository.digest());
      // A failure names what was asked for, and reaches every workspace with that repository. So it names no tag.
      const all =
        patternOf(tag) &&
        (await this.#ask(endpoint, withoutTag(name), repositoryOf(name), (repository) => repository.tags()));
      found.tags = newerTags(tag, all ?? []);
      if (!found.digest) found.failure = "Its registry no longer has that tag.";
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
      found.failure = error.problems[0].detail;
    }
    return found;
  }

  /** What one login was told is not passed on to a host that has another. A registry gets one request at a time. */
  #ask<Found>(
    endpoint: DockerEndpoint,
    name: string,
    subject: string,
    read: (repository: Repository) => Promise<Found>,
  ): Promise<Found> {
    const { registry } = parseReference(name);
    requireAllowed(endpoint, registry);
    const { waits, signal } = this;
    class Limited extends Repository {
      override failWith(answer: Answer): never {
        const seconds = Math.min(secondsToWait(answer.headers) ?? USUAL_WAIT_SECONDS, LONGEST_WAIT_SECONDS);
        if (answer.status === 429) waits.set(registry, new Date(Date.now() + seconds * 1000).toISOString());
        return super.failWith(answer);
      }
    }
    function put(): Promise<Found> {
      signal.throwIfAborted();
      const repository = new Limited(endpoint, { name }, signal);
      if (waits.has(registry)) repository.fail("has asked for a pause in our requests. A later check asks again.");
      return read(repository);
    }
    const inTurn = remember(this.#turns, registry, () => pLimit(1));
    return remember(this.#answers, JSON.stringify([subject, loginFor(endpoint, registry)]), () =>
      inTurn(put),
    ) as Promise<Found>;
  }
}
