import { spawnSync } from "node:child_process";
import { run } from "./setup.mjs";

/** The path of the system's Chromium, which is installed if there is none. */
export async function findChromium() {
  const find = () =>
    spawnSync("sh", ["-c", "command -v chromium || command -v chromium-browser || command -v google-chrome"], {
      encoding: "utf8",
    }).stdout.trim();
  if (!find())
    await run("sh", ["-c", "apt-get update -q && apt-get install -yq --no-install-recommends chromium"], {
      DEBIAN_FRONTEND: "noninteractive",
    });
  return find();
}
