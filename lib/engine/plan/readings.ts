import { remember } from "@/lib/collections/maps";
import type { Step } from "@/lib/engine/types";

/** What a plan has read from outside. A plan may walk its configuration several times, and reads each object once. */
export class Readings {
  readonly #answers = new Map<string, Promise<unknown>>();

  once<Answer>({ key, action }: Step, read: () => Promise<Answer>): Promise<Answer> {
    return remember(this.#answers, `${action} ${key}`, read) as Promise<Answer>;
  }
}
