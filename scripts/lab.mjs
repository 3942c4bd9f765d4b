import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";

export const LAB = "e2e/lab/docker-lab";

/** Two checkouts on one machine get an engine each. */
export const labName = (purpose) =>
  `${purpose}-${createHash("sha256").update(process.cwd()).digest("hex").slice(0, 6)}`;

/** Starts a private Docker engine, or finds it running, and returns its DOCKER_HOST. */
export function startLab(name) {
  try {
    return execFileSync("bash", [LAB, "up", name], { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] })
      .trim()
      .split("=")[1];
  } catch {
    stopLab(name);
    throw new Error(
      "The private Docker engine could not start. It needs root on Debian or Ubuntu, and the right to make namespaces.",
    );
  }
}

export function stopLab(name) {
  if (process.getuid?.() === 0) execFileSync("bash", [LAB, "down", name], { stdio: "inherit" });
}
