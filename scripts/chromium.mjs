import { spawnSync } from "node:child_process";
import { run } from "./setup.mjs";

/** The first draws no window around its pages, and so starts much faster. */
const NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];

const find = () =>
  spawnSync("sh", ["-c", NAMES.map((name) => `command -v ${name}`).join(" || ")], { encoding: "utf8" }).stdout.trim();

/** The path of the system's Chromium, which is installed if there is none. */
export async function findChromium() {
  const install = "apt-get install -yq --no-install-recommends";
  if (!find())
    await run("sh", ["-c", `apt-get update -q && (${install} ${NAMES[0]} || ${install} ${NAMES[1]})`], {
      DEBIAN_FRONTEND: "noninteractive",
    });
  return find();
}
