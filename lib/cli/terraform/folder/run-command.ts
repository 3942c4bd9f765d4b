import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Command } from "@/lib/engine/environment";

/** Runs a `local-exec` provisioner. */
export async function runCommand({
  argv: [program, ...rest],
  workingDirectory,
  environment,
  onLine,
}: Command): Promise<void> {
  const child = spawn(program, rest, {
    cwd: workingDirectory,
    env: { ...process.env, ...environment },
    stdio: ["ignore", "pipe", "pipe"],
  });
  for (const input of [child.stdout, child.stderr]) createInterface({ input }).on("line", onLine);
  const [code, signal] = await once(child, "close");
  if (code !== 0) throw new Error(signal ? `signal: ${signal}` : `exit status ${code}`);
}
