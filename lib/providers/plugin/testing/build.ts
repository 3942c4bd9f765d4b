import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { platform } from "../install/package";

/** Writes the test plugin, `example/probe`, as one executable file in the folder, and gives its path. */
export async function buildTestPlugin(folder, version = "1.0.0") {
  const outfile = join(folder, `terraform-provider-probe_v${version}`);
  await build({
    entryPoints: [join(import.meta.dirname, "probe.ts")],
    outfile,
    bundle: true,
    platform: "node",
    banner: { js: `#!${process.execPath}` },
  });
  chmodSync(outfile, 0o755);
  return outfile;
}

/** Makes the folder a mirror that has the test plugin, and gives the variables with which `init` looks nowhere else. */
export async function mirrorTestPlugin(folder) {
  await buildTestPlugin(join(folder, "registry.terraform.io/example/probe/1.0.0", platform));
  const config = join(folder, "cli.tfrc");
  writeFileSync(config, `provider_installation {\n  filesystem_mirror { path = ${JSON.stringify(folder)} }\n}\n`);
  return { TF_CLI_CONFIG_FILE: config, XDG_CACHE_HOME: join(folder, "cache") };
}
