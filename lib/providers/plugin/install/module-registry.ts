import * as z from "zod/mini";
import { newestAdmitted } from "@/lib/config/load/releases";
import { fail } from "@/lib/hcl/diagnostic";
import type { Span } from "@/lib/hcl/source";
import { discover, getExisting, getJson, jsonOf, type Registries } from "./web";

const listing = z.object({ modules: z.array(z.object({ versions: z.array(z.object({ version: z.string() })) })) });

/** Asks a registry for the newest version that the call admits, and for the source that it is kept at. */
export async function locateModule(
  config: Registries,
  { host, name }: Readonly<{ host: string; name: string }>,
  { version: text, span }: Readonly<{ version?: string; span?: Span }>,
): Promise<{ version: string; location: string }> {
  const [base, token] = [await discover(config, host, "modules.v1"), config.token(host)];
  const found =
    (await getJson(new URL(`${name}/versions`, base), token, listing)) ??
    fail(span, "Module not found", `${host} has no module ${name}.`);
  const versions = found.modules[0]?.versions.map(({ version }) => version) ?? [];
  const version =
    newestAdmitted("module", versions, text ? [{ text }] : []) ??
    fail(
      span,
      "Unresolvable module version constraint",
      `No version of ${name} is ${text ?? "a final one"}. The newest is ${newestAdmitted("module", versions, []) ?? "a pre-release"}.`,
    );
  const reply = await getExisting(new URL(`${name}/${version}/download`, base), token);
  const location = reply.headers.get("x-terraform-get") ?? jsonOf(reply, z.object({ location: z.string() })).location;
  return { version, location: /^\.{0,2}\//.test(location) ? new URL(location, reply.url).href : location };
}
