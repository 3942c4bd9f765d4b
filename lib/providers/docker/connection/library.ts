import { createRequire } from "node:module";
import type Dockerode from "dockerode";

let loaded: typeof Dockerode | undefined;

/** We have our own BuildKit session, SSH client and build context, and dockerode's take most of its loading time. */
const UNUSED = ["./session", "docker-modem/lib/ssh", "tar-fs"];

export function dockerode(): typeof Dockerode {
  if (loaded) return loaded;
  const load = createRequire(createRequire(import.meta.url).resolve("dockerode"));
  for (const unused of UNUSED) load.cache[load.resolve(unused)] ??= { exports: {}, loaded: true } as NodeJS.Module;
  return (loaded = load("./docker"))!;
}

/** dockerode reads DOCKER_HOST whatever it is given, and throws at forms that Docker takes, such as `tcp://:2375`. */
export function openDockerode(options: Dockerode.DockerOptions): Dockerode {
  const { DOCKER_HOST } = process.env;
  delete process.env.DOCKER_HOST;
  try {
    return new (dockerode())(options);
  } finally {
    if (DOCKER_HOST !== undefined) process.env.DOCKER_HOST = DOCKER_HOST;
  }
}
