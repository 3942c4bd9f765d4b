// The ephemeral resources that are open. They outlast the walk that opened them, since a provider that has logged in
// with one is called after that walk too.
import { append } from "@/lib/collections/maps";
import type { CallSite, Connection, Execution } from "@/lib/engine/execution";
import type { CallContext, Opened, ProviderFactory } from "@/lib/engine/provider";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { sameValue } from "@/lib/values/compare";
import { withDeclaredFlags } from "@/lib/values/flags";
import type { Value } from "@/lib/values/value";

/** A plugin that keeps asking for a renewal at once gets no more than this pace. Timers take no longer delay than that. */
const [SOONEST_MS, LATEST_MS] = [100, 2 ** 31 - 1];

type Request = Readonly<{
  site: CallSite & Readonly<{ key: string }>;
  connection: Connection;
  type: string;
  config: Value;
  /** One that is open already will not do. */
  isFresh: boolean;
}>;

class OpenEphemeral {
  #timer?: NodeJS.Timeout;
  #renewal?: Promise<unknown>;
  #isClosing = false;

  constructor(
    readonly opener: Execution,
    readonly request: Request,
    readonly opened: Opened,
  ) {
    this.#renewAt(opened.renewAt);
  }

  #renewAt(time?: Date): void {
    if (!time || this.#isClosing) return;
    const delay = Math.min(Math.max(time.getTime() - Date.now(), SOONEST_MS), LATEST_MS);
    const renew = async (): Promise<void> => this.#renewAt(await this.#call("renew", this.opened.renew));
    this.#timer = setTimeout(() => (this.#renewal = renew()), delay).unref();
  }

  /** A failure is a warning: what was changed stays changed, and a call that needs a lapsed login fails by itself. */
  async #call<Result>(
    action: "renew" | "close",
    work?: (context: CallContext) => Promise<Result>,
  ): Promise<Result | undefined> {
    const { site } = this.request;
    const values = [...site.values!, withDeclaredFlags(this.opened.value, { ephemeral: true })];
    const call = (): Promise<Result | undefined> =>
      this.opener.call({ ...site, values }, async (given) => work?.(given));
    try {
      return await this.opener.announce({ key: site.key, action }, undefined, call, () => undefined);
    } catch (thrown) {
      if (!(thrown instanceof DiagnosticError)) throw thrown;
      const subject = `Could not ${action} ${site.key}`;
      for (const { summary, ...rest } of thrown.diagnostics)
        this.opener.report.add([{ ...rest, severity: "warning", summary: `${subject}: ${summary}` }]);
      return undefined;
    }
  }

  async close(): Promise<void> {
    this.#isClosing = true;
    clearTimeout(this.#timer);
    await this.#renewal;
    await this.#call("close", this.opened.close);
  }
}

/** For each command or job: by address, and in the order of their opening. */
const open = new Map<ProviderFactory, { byKey: Map<string, OpenEphemeral[]>; inOrder: OpenEphemeral[] }>();

/** Gives its value, with no flags. One with the same arguments and provider is opened once, until it is closed. */
export async function openEphemeral(execution: Execution, request: Request): Promise<Value> {
  const { site, connection, type, config, isFresh } = request;
  const { providers } = execution.environment;
  // The questions around a plan share what is open. A run that reports its steps opens its own.
  const isAlike = ({ opener, request: other }: OpenEphemeral): boolean =>
    (opener === execution || !execution.environment.onEvent) &&
    other.connection.address === connection.address &&
    sameValue(other.connection.config, connection.config) &&
    sameValue(other.config, config);
  const known = isFresh ? undefined : open.get(providers)?.byKey.get(site.key)?.findLast(isAlike);
  if (known) return known.opened.value;
  await connection.start?.();
  const opened = await execution.perform(
    { key: site.key, action: "open" },
    undefined,
    () => execution.call(site, (context) => connection.provider.ephemerals!.open(type, config, context)),
    () => undefined,
  );
  if (!open.has(providers)) open.set(providers, { byKey: new Map(), inOrder: [] });
  const [{ byKey, inOrder }, made] = [open.get(providers)!, new OpenEphemeral(execution, request, opened)];
  append(byKey, site.key, made);
  inOrder.push(made);
  return opened.value;
}

let closing = Promise.resolve();

/** Closes those of one command or job, or all. The last comes first, as it may have been opened with an earlier one. */
export function closeEphemerals(only?: ProviderFactory): Promise<void> {
  const owners = only ? [only] : [...open.keys()];
  const all = owners.flatMap((owner) => open.get(owner)?.inOrder ?? []).reverse();
  for (const owner of owners) open.delete(owner);
  return (closing = closing.then(async () => {
    for (const one of all) await one.close();
  }));
}
