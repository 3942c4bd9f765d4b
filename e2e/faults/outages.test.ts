import { describe, expect, onTestFinished, test } from "vitest";
import { containerNames, docker, restartEngine } from "@/e2e/lab/engine";
import { createDatabase, startPostgres } from "@/e2e/lab/postgres.mjs";
import { db } from "@/lib/server/database/client";
import { cli, engineIds, worker } from "./subjects";

const container = (name, rest = "") => `resource "docker_container" "${name}" {
  name         = "${name}"
  image        = "alpine:3.22"
  command      = ["sleep", "infinity"]
  network_mode = "none"
  ${rest}
}\n`;
/** Its records are larger than what is left of a block on a full disk. */
const padded = `env = ["PADDING=${"x".repeat(5000)}"]`;
const IN_A_ROW = container("first", padded) + container("second", "depends_on = [docker_container.first]");

const creates = (call) => call.startsWith("POST /containers/create");
const until = (read) => expect.poll(read, { timeout: 120_000 });

async function expectRecovery(subject) {
  expect(await subject.recordedIds()).toEqual(engineIds());
  expect(await subject.apply(IN_A_ROW)).toMatchObject({ succeeded: true });
  expect([containerNames(), await subject.recordedIds()]).toEqual([["first", "second"], engineIds()]);
}

describe.each([
  ["the CLI", cli, /Operation interrupted/],
  ["a worker", worker, /^$/],
])("%s", (_name, start, interrupted) => {
  test("on SIGTERM finishes the call in flight, records it, and starts no other", async () => {
    const subject = await start();
    const stopped = subject.proxy.next(creates, async (forward) => {
      const ended = subject.signal("SIGTERM");
      await forward();
      return { ended };
    });
    expect(await subject.apply(IN_A_ROW)).toEqual({ succeeded: false, output: expect.stringMatching(interrupted) });
    expect((await (await stopped).ended).code).toBe(start === cli ? 1 : 0);
    expect([docker("ps", "--format", "{{.Names}}"), await subject.recordedIds()]).toEqual(["first", engineIds()]);
  });

  test("makes way for itself when Docker ends a dropped create only after the next plan", async () => {
    const subject = await start();
    let finishLate;
    void subject.proxy.next(creates, async (forward, drop) => ((finishLate = forward), drop()));
    const text = `resource "docker_volume" "data" {}\n${container("first", "depends_on = [docker_volume.data]")}`;
    expect((await subject.apply(text)).output).toMatch("Cannot reach Docker");
    expect(containerNames()).toEqual([]);

    void subject.proxy.next(
      (call) => call.startsWith("POST /volumes"),
      async (forward) => (await finishLate(), forward()),
    );
    // The first volume stays: to erase it would take a snapshot, through a container of its own.
    const next = `${text.replaceAll(/\bdata\b/g, "other")}resource "docker_volume" "data" {}`;
    expect(await subject.apply(next)).toMatchObject({ succeeded: true });
    expect(subject.proxy.calls.filter((call) => call.startsWith("DELETE /containers"))).toHaveLength(1);
    expect(await subject.recordedIds()).toEqual(engineIds());
  });

  test("with a full disk does nothing that it cannot record", async () => {
    const subject = await start({ PLANDOCK_LEASE_SECONDS: "6" });
    const full = subject.proxy.next(creates, async (forward) => {
      // Or SQLite would write into the room that its log already has.
      if (start === worker) await db().$queryRaw`PRAGMA wal_checkpoint(TRUNCATE)`;
      subject.fillDisk();
      await forward();
    });
    const applying = subject.apply(IN_A_ROW);
    await full;
    const [evaluation] = start === worker ? subject.current().children() : [];
    await (start === cli ? applying : until(() => subject.current().children().includes(evaluation)).toBe(false));
    subject.freeDisk();
    expect((await applying).output).toMatch(
      start === cli ? /no space left.*Failed to save the state/ : /disk is full|could not write to the database/,
    );
    expect(subject.proxy.calls.at(-1)).toMatch("POST /containers/create?name=first");
    await expectRecovery(subject);
  });
});

test("a restart of Docker in mid-apply is named, and what it cut off is settled", async () => {
  const subject = await cli();
  void subject.proxy.next(creates, async (forward, drop) => (await forward(), restartEngine(), drop()));
  expect((await subject.apply(IN_A_ROW)).output).toMatch("Cannot reach Docker");
  await expectRecovery(subject);
});

test("what someone else makes under the name of a dead create is not adopted", async () => {
  const subject = await cli();
  void subject.proxy.next(creates, () => subject.signal("SIGKILL"));
  await subject.apply(IN_A_ROW);
  docker("run", "--detach", "--name", "first", "--network", "none", "alpine:3.22", "sleep", "infinity");
  expect((await subject.apply(IN_A_ROW)).output).toMatch("already in use");
  expect([containerNames(), await subject.recordedIds()]).toEqual([["first"], []]);
});

test("a volume that turns up under the name of a dead create is never erased", async () => {
  const subject = await cli();
  const text = 'resource "docker_volume" "data" { name = "data" }';
  const inVolume = (script) =>
    docker("run", "--rm", "--network=none", "-v", "data:/v", "alpine:3.22", "sh", "-c", script);
  void subject.proxy.next(
    (call) => call.startsWith("POST /volumes"),
    () => subject.signal("SIGKILL"),
  );
  await subject.apply(text);
  inVolume("echo kept > /v/file");
  expect(await subject.apply(text)).toMatchObject({ succeeded: true });
  expect([inVolume("cat /v/file"), await subject.recordedIds()]).toEqual(["kept", ["data"]]);
});

test("a worker that has lost its lease calls Docker no more, and the run says how far it got", async () => {
  const subject = await worker();
  const frozen = subject.current();
  void subject.proxy.next(creates, async (forward) => {
    // Inside a transaction it would freeze SQLite too.
    await db().$transaction(async () => void frozen.signal("SIGSTOP"));
    await forward();
    await subject.expireLease();
    subject.start();
  });
  expect((await subject.apply(IN_A_ROW)).output).toMatch(
    /Done: nothing.\nBegun but not finished: docker_container.first.\nNot done: docker_container.second./,
  );
  void frozen.signal("SIGCONT");
  expect((await frozen.signal("SIGTERM")).code).toBe(0);
  expect(subject.proxy.calls.at(-1)).toMatch("POST /containers/create?name=first");
  expect(await db().stateVersion.count()).toBe(1);
  await expectRecovery(subject);
});

test("an apply that no worker can settle frees its workspace, and the next one records what it did", async () => {
  const subject = await worker();
  void subject.proxy.next(
    (call) => call.includes("name=second"),
    () => subject.signal("SIGKILL", { attempts: 4 }),
  );
  expect((await subject.apply(IN_A_ROW)).output).toMatch("could not be settled");
  const made = engineIds();
  expect(await subject.apply(container("first", padded))).toMatchObject({ succeeded: true });
  expect([await subject.recordedIds(), engineIds()]).toEqual([made, made]);
});

test("an apply waits out a restart of PostgreSQL", async () => {
  const postgres = startPostgres();
  onTestFinished(postgres.stop);
  const subject = await worker({ DATABASE_URL: await createDatabase(postgres.url), PLANDOCK_LEASE_SECONDS: "60" });
  const down = subject.proxy.next(creates, (forward) => (postgres.crash(), forward()));
  const applying = subject.apply(IN_A_ROW);
  await down;
  await until(subject.current().output).toMatch(/"level":"error".*"level":"error"/s);
  expect(subject.proxy.calls.at(-1)).toMatch("POST /containers/create?name=first");
  postgres.start();
  expect(await applying).toMatchObject({ succeeded: true });
  await expectRecovery(subject);
});

test("a configuration that loops, explodes or eats memory fails its own run, with the limit named", async () => {
  const subject = await worker({
    PLANDOCK_MAX_COMPUTE_SECONDS: "3",
    PLANDOCK_MAX_MEMORY_MB: "300",
    PLANDOCK_MAX_INSTANCES: "50",
  });
  const runs = await Promise.all(
    [
      'locals { text = format("%1000000s", "") }\noutput "a" { value = [for a in range(1000) : [for b in range(1000) : sha512(local.text)]] }',
      'output "a" { value = [for a in range(1000) : upper(format("%30000000s", a))] }',
      'resource "terraform_data" "a" { count = 51 }',
      'resource "terraform_data" "a" { count = 2 }',
    ].map(subject.plan),
  );
  expect(runs).toMatchObject([
    { status: "failed", output: expect.stringMatching(/over 3 s.*PLANDOCK_MAX_COMPUTE_SECONDS/) },
    { status: "failed", output: expect.stringMatching(/300 MB.*PLANDOCK_MAX_MEMORY_MB/) },
    { status: "failed", output: expect.stringMatching(/at most 50 instances.*PLANDOCK_MAX_INSTANCES/) },
    { status: "planned" },
  ]);
});
