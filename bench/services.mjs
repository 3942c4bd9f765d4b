// Lets a benchmark call the server's services in its own process.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

const home = join(import.meta.dirname, "..");
const bundleOf = (benchmark) => join(home, `dist/bench/${benchmark}.js`);

/** `files` are paths from lib/server. */
export const bundleServices = (benchmark, files) =>
  build({
    stdin: { contents: files.map((name) => `export * from "@/lib/server/${name}";`).join("\n"), resolveDir: home },
    tsconfig: join(home, "tsconfig.json"),
    outfile: bundleOf(benchmark),
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
  });

/** All that the bundle exports, on the SQLite database in the folder `data`, or on the one that `env` names. */
export async function openServices(benchmark, data, env = {}) {
  const settings = { PLANDOCK_HOME: home, PLANDOCK_DATA: data, DATABASE_URL: "", PLANDOCK_LOG_LEVEL: "warn" };
  Object.assign(process.env, settings, env);
  const services = await import(pathToFileURL(bundleOf(benchmark)));
  await services.openData();
  return services;
}
