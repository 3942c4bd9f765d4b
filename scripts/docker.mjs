import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** Whether the Docker CLI is set to a context. `serve` reads that context, and says what is wrong with it. */
function hasContext() {
  const config = join(process.env.DOCKER_CONFIG || join(homedir(), ".docker"), "config.json");
  const stored = () => existsSync(config) && JSON.parse(readFileSync(config, "utf8").trim() || "{}").currentContext;
  try {
    return (process.env.DOCKER_CONTEXT || stored() || "default") !== "default";
  } catch {
    return true;
  }
}

const hasEngine = () => process.env.DOCKER_HOST || hasContext() || existsSync("/var/run/docker.sock");

/** Runs `work` with the environment that gives `serve` a Docker engine: the user's own, else a sandbox, else none. */
export async function withDocker(work) {
  // A shared database must not get a throwaway engine as its first host.
  if (hasEngine() || process.env.DATABASE_URL) return work({});

  console.log(
    "There is no DOCKER_HOST, Docker context or local Docker socket, so Plandock will run on a sandbox: a private engine in /var/lib/plandock-lab.",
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
