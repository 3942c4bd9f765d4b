import { readFile, rename, writeFile } from "node:fs/promises";
import { remember } from "@/lib/collections/maps";
import { requiredProviders } from "@/lib/config/load/required-providers";
import { admits } from "@/lib/config/load/versions";
import type { Configuration } from "@/lib/config/module";
import type { ProviderFactory } from "@/lib/engine/provider";
import type { Job, Parent } from "@/lib/jobs/job";
import type { PinnedPlugin } from "@/lib/jobs/plugins";
import type { Plugin, SchemaCache } from "@/lib/providers/plugin/host";
import { failCall } from "@/lib/providers/sdk/validation";
import { launchInSandbox } from "./launch";

/** The newest of the workspace's that the configuration admits. With no pin, a pre-release does if there is nothing else. */
function choose({ plugins }: Job, configuration: Configuration, source: string): PinnedPlugin {
  const offered = plugins.filter((plugin) => plugin.source === source);
  if (offered.length === 0)
    failCall(
      "Provider not available in this workspace",
      `${source} is not built in, and no admin has added its plugin for this workspace, under Settings › Plugins. ` +
        "To review its changes without one, plan with Terraform or OpenTofu and import what `show -json` prints.",
    );
  const pins = requiredProviders(configuration).get(source)?.pins ?? [];
  return (
    offered.find(({ version }) => admits("provider", pins, version)) ??
    (pins.length === 0 ? offered[0] : undefined) ??
    failCall(
      "Provider version not available in this workspace",
      `The configuration asks for ${source} ${pins.map(({ text }) => text).join(", ")}, and the workspace has ` +
        `${offered.map(({ version }) => version).join(", ")}. Change the constraint, or ask an admin to add a version that meets it.`,
    )
  );
}

function cacheAt(path: string): SchemaCache {
  const part = `${path}.${process.pid}`;
  return {
    get: () => readFile(path).catch(() => undefined),
    put: (bytes) =>
      writeFile(part, bytes)
        .then(() => rename(part, path))
        .catch(() => {}),
  };
}

/** Providers from the plugins that an admin has given the job's workspace. Their processes end with this one. */
export function workspacePlugins(job: Job, configuration: Configuration, parent: Parent): ProviderFactory {
  async function open(source: string): Promise<Plugin> {
    const pinned = choose(job, configuration, source);
    const [{ openPlugin }, answer] = await Promise.all([import("@/lib/providers/plugin/host"), parent.install(pinned)]);
    if ("failure" in answer) failCall(`Cannot run the plugin ${source}`, answer.failure);
    parent.event({ kind: "progress", message: `Using the plugin ${source} ${pinned.version}.` });
    return openPlugin({
      source,
      cache: cacheAt(answer.found.schemas),
      launch: (handshake, scratch) => launchInSandbox(job, answer.found, handshake, scratch),
    });
  }
  const opened = new Map<string, Promise<Plugin>>();
  return async (source) => (await remember(opened, source, () => open(source))).provider();
}
