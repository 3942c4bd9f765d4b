import { createRequire } from "node:module";
import type Dockerode from "dockerode";

let loaded: typeof Dockerode | undefined;

/** dockerode, less its own BuildKit session and SSH client: we have ours, and theirs take most of its loading time. */
export function dockerode(): typeof Dockerode {
  if (loaded) return loaded;
  const load = createRequire(createRequire(import.meta.url).resolve("dockerode"));
  for (const unused of ["./session", "docker-modem/lib/ssh"])
    load.cache[load.resolve(unused)] ??= { exports: {}, loaded: true } as NodeJS.Module;
  return (loaded = load("./docker"))!;
}
