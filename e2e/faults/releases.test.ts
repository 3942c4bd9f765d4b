// TRIALS=200 runs the long form, and SEED picks other moments.
import { execFile } from "node:child_process";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { docker } from "@/e2e/lab/engine";
import { chance, SEED } from "./chance";
import { cli, engineIds, worker } from "./subjects";

const TRIALS = Number(process.env.TRIALS ?? 10);
const WATCH_SECONDS = 2;

const FLAWS = {
  none: 'command = ["sleep", "infinity"]',
  crash: 'command = ["false"]',
  sickness:
    'command = ["sleep", "infinity"]\n healthcheck {\n test = ["CMD", "false"]\n interval = "600ms"\n retries = 1\n}',
};

const release = (number, tag, flaw = "none") => `
resource "docker_image" "app" { name = "alpine:${tag}" }
resource "docker_network" "main" { name = "net-${number}" }
resource "docker_container" "db" {
  name    = "db"
  image   = docker_image.app.image_id
  command = ["sleep", "infinity"]
  restart = "always"
  networks_advanced { name = docker_network.main.name }
}
resource "docker_container" "web" {
  name  = "web"
  image = docker_image.app.image_id
  env   = ["DB=\${docker_container.db.name}", "RELEASE=${number}"]
  ${FLAWS[flaw]}
}`;

/** How many calls a stage makes, at least. Change ends with the start of the second container. */
const CALLS = { prepare: 1, change: 14, watch: 2, finish: 4, undo: 10 };

/** A good release is undone only when Plandock dies before it has seen that the release is good. */
const FAULTS = [
  { kill: "change", isGood: true, ends: "old" },
  { kill: "undo", isGood: false, ends: "old" },
  { kill: "finish", isGood: true, ends: "new" },
  { restarts: true, isGood: true, ends: "new" },
  { kill: "watch", isGood: true, ends: "old" },
  { kill: "prepare", isGood: true, ends: "old" },
  { kill: "change", isGood: false, ends: "old" },
  { isGood: true, ends: "new" },
  { restarts: true, isGood: false, ends: "old" },
  { kill: "undo", isGood: false, ends: "old" },
  { kill: "watch", isGood: false, ends: "old" },
  { isGood: false, ends: "old" },
];

const engineListens = () =>
  new Promise((resolve) => {
    const socket = connect(process.env.DOCKER_HOST.replace("unix://", ""), () => (socket.destroy(), resolve(true)));
    socket.on("error", () => resolve(false));
  });

/** Has the fault strike the next apply. Gives a function that tells whether it has, once it is over. */
function arm({ proxy, signal }, { kill, restarts }, roll) {
  let [starts, left, struck] = [0, Math.floor(roll("call") * CALLS[kill ?? "watch"]), undefined];
  const isDue = (stage) => !struck && stage === (kill ?? (restarts && "watch")) && left-- === 0;

  proxy.intercept = async (call, forward) => {
    const last = kill === "undo" ? "undo" : "finish";
    const stage = call.includes("/images/create") ? "prepare" : starts < 2 ? "change" : last;
    if (call.includes("/start")) starts++;
    if (!isDue(stage)) return forward();
    // From just before the engine gets the call, to while it works. It is answered only after the kill.
    struck = sleep(roll("delay") ** 2 * 150).then(() => signal("SIGKILL"));
    await Promise.all([sleep(20).then(forward), struck]);
  };
  proxy.beforeRead = async (path) => {
    // Each look at a container ends with this call.
    if (starts < 2 || !path.includes("/networks?") || !isDue("watch")) return;
    if (kill) return (struck = signal("SIGKILL"));
    struck = promisify(execFile)("e2e/lab/docker-lab", ["restart", process.env.PLANDOCK_LAB]);
    // A socket that systemd owns holds calls back until the engine is there again. Any other refuses them.
    if (roll("held") < 0.5) await struck;
    else while (await engineListens()) await sleep(10);
  };
  return async () => (await struck, struck !== undefined);
}

const containers = () =>
  docker(
    "inspect",
    "--format",
    "{{.Name}} {{.State.Running}} {{.HostConfig.RestartPolicy.Name}} {{.Id}}",
    "db",
    "web",
  ).split("\n");

test.each([
  ["CLI", () => cli({ flags: [`-watch=${WATCH_SECONDS}s`] }), 0],
  ["worker", () => worker({ PLANDOCK_WATCH_SECONDS: String(WATCH_SECONDS) }), 5],
])(
  "whatever strikes the %s's release, the host ends wholly old or wholly new, and state matches it",
  async (kind, start, offset) => {
    const subject = await start();
    let current = { number: 0, tag: "3.21" };
    expect(await subject.apply(release(0, current.tag))).toMatchObject({ succeeded: true });

    for (let trial = 1; trial <= TRIALS / 2; trial++) {
      const fault = FAULTS[(trial - 1 + offset) % FAULTS.length];
      const roll = (what) => chance(kind, trial, what);
      const next = { number: trial, tag: current.tag === "3.21" ? "3.22" : "3.21" };
      // A crash may show before the watch, where these faults could not strike.
      const needsWatch = fault.restarts || fault.kill === "watch";
      const flaw = fault.isGood ? "none" : needsWatch || roll("flaw") < 0.5 ? "sickness" : "crash";
      const moment = `trial ${trial} of seed ${SEED}: ${JSON.stringify(fault)}, flaw ${flaw}`;
      if (fault.kill === "prepare" && docker("images", "--quiet", `alpine:${next.tag}`))
        docker("image", "rm", "--force", `alpine:${next.tag}`);

      const before = containers();
      const hasStruck = arm(subject, fault, roll);
      const { output } = await subject.apply(release(next.number, next.tag, flaw));
      const context = `${moment}\n${output}`;
      expect(await hasStruck(), context).toBe(!!(fault.kill || fault.restarts));
      const recorded = await subject.recordedIds();

      const after = containers();
      const ends = after.join() === before.join() ? "old" : "new";
      expect(ends, context).toBe(fault.ends);
      if (ends === "new") {
        expect(
          after.filter((line) => before.includes(line)),
          context,
        ).toEqual([]);
        current = next;
      }
      expect(
        after.map((line) => line.replace(/ \w+$/, "")),
        context,
      ).toEqual(["/db true always", "/web true no"]);
      expect(
        recorded.filter((id) => !id.startsWith("sha256:")),
        context,
      ).toEqual(engineIds());
      expect(recorded, context).toHaveLength(4);
      expect(await subject.plansNothing(release(current.number, current.tag)), context).toBe(true);
    }
  },
  TRIALS * 120_000,
);
