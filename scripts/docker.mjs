import { existsSync } from "node:fs";

/** Runs `work` with the environment that gives `serve` a Docker engine: the user's own, else a sandbox, else none. */
export async function withDocker(work) {
  // A shared database must not get a throwaway engine as its first host.
  if (process.env.DOCKER_HOST || process.env.DATABASE_URL || existsSync("/var/run/docker.sock")) return work({});

  console.log(
    "There is no DOCKER_HOST and no local Docker socket, so Plandock will run on a sandbox: a private engine in /var/lib/plandock-lab.",
  );
  let sandbox;
  try {
    sandbox = (await import("./sandbox.mjs")).startSandbox();
  } catch (error) {
    console.error(`${error.message} Going on without Docker.`);
    return work({});
  }
  return work(sandbox.env).finally(sandbox.stop);
}
