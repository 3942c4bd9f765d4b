import { execFileSync } from "node:child_process";

const LAB = "e2e/lab/docker-lab";

function labName() {
  if (!process.env.PLANDOCK_LAB) throw new Error("Run this through `npm test`, which starts an engine for it.");
  return process.env.PLANDOCK_LAB;
}

/** Removes every container, network, volume and pulled image from the tests' engine. */
export const resetEngine = () => void execFileSync(LAB, ["reset", labName()]);

export const docker = (...args) =>
  execFileSync(LAB, ["exec", labName(), "docker", ...args], { encoding: "utf8" }).trim();

export const containerNames = () => docker("ps", "--all", "--format", "{{.Names}}").split("\n").filter(Boolean).sort();
