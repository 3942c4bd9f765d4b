import { concealEchoes } from "@/lib/secrets/spread";
import {
  concealedTexts,
  logScrubber,
  messageScrubber,
  objectSecrets,
  openTexts,
  secretsGiven,
} from "@/lib/secrets/texts";
import { sensitive } from "@/lib/values/flags";
import { string, type Value } from "@/lib/values/value";

/** The secrets that one run of the engine has come across, to find them again in what providers say and return. */
export class RunSecrets {
  /** What every call is given besides its own values. */
  private readonly ambient: Value[];
  private readonly texts = new Set<string>();
  /** Most runs never need the texts, so values wait here. */
  private unread: [type: string, value: Value][] = [];

  constructor(fromElsewhere: readonly string[] = []) {
    this.ambient = fromElsewhere.map((secret) => sensitive(string(secret)));
  }

  /** What is merely concealed, such as a log, is mostly not secret. `type` is the resource's, if it is one. */
  note(value: Value, type = ""): void {
    this.unread.push([type, value]);
  }

  noteVariable(value: Value): void {
    for (const text of concealedTexts(value)) this.texts.add(text);
  }

  noteProviderConfig(config: Value): void {
    this.ambient.push(config);
  }

  private known(): ReadonlySet<string> {
    for (const text of this.unread.flatMap((noted) => objectSecrets(...noted))) this.texts.add(text);
    this.unread = [];
    return this.texts;
  }

  /** Cleans what was said, and printed, in a call that was given `values`. */
  scrub<Name extends string>(
    values: readonly Value[],
    said: Readonly<Record<Name, string>>,
    log?: string,
  ): Record<Name, string> & { log?: string } {
    const given = [...this.ambient, ...values];
    const scrub = messageScrubber(given, this.known());
    const texts = Object.entries<string>(said).map(([name, text]) => [name, scrub(text)]);
    return { ...Object.fromEntries(texts), log: log && logScrubber(given, this.known())(log) };
  }

  /** Conceals whatever in a call's result repeats a secret that the call was given. */
  concealEchoes(values: readonly Value[], result: Value): Value {
    const given = [...this.ambient, ...values];
    return concealEchoes(secretsGiven(given, this.known()), new Set(given.flatMap(openTexts)))(result);
  }
}
