// On the server, a terraform_remote_state only picks among the outputs that its job came with. No backend is contacted.
import { ProviderError } from "@/lib/engine/provider";
import type { SharedOutputs, SharedSource } from "@/lib/jobs/shared-outputs";
import {
  invalidBackend,
  localPath,
  NO_STATE,
  settingAt,
  type StateRequest,
} from "@/lib/providers/builtin/remote-state";
import { failCall } from "@/lib/providers/sdk/validation";
import { backendCredentials } from "@/lib/secrets/backend-credentials";
import { type Place, placeKey, placeNamed, placeOf, placeText } from "@/lib/state/places";
import { decodeValue } from "@/lib/values/encoding";
import { parseJson } from "@/lib/values/json";
import { valueAt } from "@/lib/values/path";
import type { Value } from "@/lib/values/value";

const ASK = "An admin can share a workspace's outputs in its settings, under Shared outputs";

function remoteName({ config, workspace }: StateRequest): string {
  const block = valueAt(config, ["workspaces", 0]) ? ["workspaces", 0] : ["workspaces"];
  const [name, prefix] = ["name", "prefix"].map((setting) => settingAt(config, [...block, setting]));
  const isDefault = !workspace || workspace === "default";
  if (!name === !prefix)
    invalidBackend('Give config = { workspaces = { name = "…" } }, or a prefix in place of the name.');
  if (name && !isDefault) invalidBackend("With workspaces.name, leave out the workspace argument, or use a prefix.");
  if (prefix && isDefault)
    invalidBackend("With workspaces.prefix, give the rest of the name as the workspace argument.");
  return name || `${prefix}${workspace}`;
}

function placeMeant(request: StateRequest): Place {
  const { backend, config, workspace } = request;
  if (backend === "remote") return placeNamed(remoteName(request));
  const place = placeOf(backend, (name) =>
    backend === "local" ? localPath(request) : name === "workspace" ? workspace : settingAt(config, [name]),
  );
  return typeof place === "string" ? invalidBackend(`The ${backend} backend needs its ${place} in config.`) : place;
}

function notShared({ backend, settings }: Place): string {
  if (backend === "remote")
    return `No workspace named ${JSON.stringify(settings.name)} shares its outputs with this one. ${ASK}.`;
  const isQuotable = !Object.keys(settings).some((name) => backendCredentials.has(name));
  const named = isQuotable ? placeText({ backend, settings }) : `this state of the ${backend} backend`;
  return `The server reads no backend, and ${named} is not mapped to a workspace that shares its outputs with this one. ${ASK}, and map these settings to it there.`;
}

export function unlessRefused<Found>(find: () => Found): Found | undefined {
  try {
    return find();
  } catch (error) {
    if (error instanceof ProviderError) return undefined;
    throw error;
  }
}

/** Finds the workspace that a `terraform_remote_state` means, and notes which ones have been read. */
export class SharedSources {
  readonly read = new Set<SharedSource>();
  readonly #fallbacks = new Map<string, Map<string, Value>>();

  constructor(private readonly shared: SharedOutputs = { sources: [], ownPlaces: [] }) {}

  /** A workspace's present name comes before another's former one. */
  find(request: StateRequest): SharedSource {
    const { sources, ownPlaces } = this.shared;
    const place = placeMeant(request);
    const key = placeKey(place);
    const named = sources.find(({ name }) => placeKey(placeNamed(name)) === key);
    const [source, rival] = named ? [named] : sources.filter(({ aliases }) => aliases.includes(key));
    if (rival)
      failCall(
        "Ambiguous remote state",
        "These settings are mapped to several workspaces that share their outputs with this one. Ask an admin to leave one.",
      );
    if (source) return source;
    if (ownPlaces.includes(key))
      failCall("Cycle of shared outputs", "This names the workspace itself, which cannot read its own outputs.");
    return failCall(NO_STATE, notShared(place));
  }

  /** `outputs` stand in for those that the same request no longer gets. */
  fallBackOn(request: StateRequest, outputs: Value): void {
    const key = unlessRefused(() => placeKey(placeMeant(request)));
    if (!key || !("entries" in outputs)) return;
    const kept = Array.from(outputs.entries.keys(), (name) => [name, valueAt(outputs, [name])!] as const);
    this.#fallbacks.set(key, new Map(kept));
  }

  outputsFor(request: StateRequest): Map<string, Value> {
    const fallback = this.#fallbacks.get(placeKey(placeMeant(request)));
    if (fallback && !unlessRefused(() => this.find(request))?.serial) return fallback;
    const source = this.find(request);
    this.read.add(source);
    if (source.serial === 0) failCall(NO_STATE, "Nothing has been applied in that workspace yet.");
    const outputs = Array.from(source.outputs, ([name, encoded]) => [name, decodeValue(parseJson(encoded))] as const);
    return new Map([...(fallback ?? []), ...outputs]);
  }
}
