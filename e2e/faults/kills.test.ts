// KILLS=100 runs the long form, and SEED picks other moments.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { docker } from "@/e2e/lab/engine";
import { chance, SEED } from "./chance";
import { cli, engineIds, worker } from "./subjects";

const KILLS = Number(process.env.KILLS ?? 10);

const release = (number) => `
resource "docker_network" "main" { name = "net-${number}" }
resource "docker_volume" "main" { name = "data-${number}" }
resource "docker_container" "plain" {
  count   = 2
  name    = "plain-\${count.index}"
  image   = "alpine:3.22"
  command = ["sh", "-c", "test -e /filled && exec sleep infinity"]
  upload {
    file    = "/filled"
    content = "${number}"
  }
  volumes {
    volume_name    = docker_volume.main.name
    container_path = "/data"
  }
}
resource "docker_container" "rolling" {
  name    = "rolling-${number}"
  image   = "alpine:3.22"
  command = ["sleep", "infinity"]
  networks_advanced { name = docker_network.main.name }
  lifecycle { create_before_destroy = true }
}`;

/** `calls` is how many changing calls the phase makes. */
const PHASES = [
  { name: "create", text: release(1), calls: 12, running: ["plain-0", "plain-1", "rolling-1"] },
  { name: "replace", text: release(2), calls: 17, running: ["plain-0", "plain-1", "rolling-2"] },
  { name: "destroy", text: "locals {}", calls: 5, running: [] },
];

test.each([
  ["CLI", cli],
  ["worker", worker],
])(
  "the %s, killed at random moments, leaves no orphan and no phantom, and one apply converges",
  async (kind, start) => {
    const subject = await start();
    docker("run", "--detach", "--name", "bystander", "--network", "none", "alpine:3.22", "sleep", "infinity");
    const others = engineIds();
    const ours = () => engineIds().filter((id) => !others.includes(id));

    for (let kill = 0; kill < KILLS / 2; kill++) {
      const { name, text, calls, running } = PHASES[kill % PHASES.length];
      let left = Math.floor(chance(kind, kill, "call") * calls);
      // From just before the engine gets the call, to after it has answered.
      const delay = Math.floor(chance(kind, kill, "delay") ** 2 * 220) - 20;
      const moment = `kill ${kill} of seed ${SEED}: ${name}, ${delay} ms into call ${left}`;
      const killed = subject.proxy.next(
        () => left-- === 0,
        async (forward) => {
          const killing = sleep(Math.max(delay, 0)).then(() => subject.signal("SIGKILL"));
          await sleep(Math.max(-delay, 0));
          await forward();
          return { killing };
        },
      );
      await subject.apply(text);
      expect(left, moment).toBeLessThan(0);
      await (
        await killed
      ).killing;

      expect(await subject.recordedIds(), moment).toEqual(ours());
      const { succeeded, output } = await subject.apply(text);
      expect(succeeded, `${moment}\n${output}`).toBe(true);
      expect(await subject.recordedIds(), moment).toEqual(ours());
      expect(docker("ps", "--format", "{{.Names}}").split("\n").sort(), moment).toEqual(["bystander", ...running]);
      expect(ours(), moment).toHaveLength(running.length && 5);
    }
  },
  KILLS * 60_000,
);
