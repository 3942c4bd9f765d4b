// The size benchmark's large uploads.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { createGzip } from "node:zlib";
import { pack } from "tar-stream";
import { callAction } from "../e2e/browser/actions.mjs";
import { check, inWorker, MAIN, MB, range, watchMemory } from "./size-server.mjs";

/** A recorded plan for AWS, with its changes repeated in ever more modules. */
function externalPlan(bytes) {
  const plan = JSON.parse(readFileSync("e2e/external-plans/recorded/aws-after.terraform.json", "utf8"));
  const changes = plan.resource_changes;
  const copies = range(Math.ceil(bytes / JSON.stringify(changes).length)).flatMap((copy) =>
    changes.map(({ address, previous_address, ...change }) => ({
      ...change,
      address: `module.copy[${copy}].${address}`,
    })),
  );
  return JSON.stringify({ ...plan, resource_changes: [...changes, ...copies] });
}

function formOf(files, field = "files") {
  const form = new FormData();
  for (const [path, content] of files) form.append(field, new Blob([content]), path);
  return form;
}

const RULE = `rule "stays" {
  level   = "warn"
  types   = ["aws_s3_bucket"]
  require = change.after != null
  message = "A bucket is destroyed."
}`;
const manyFiles = () => [MAIN, ...range(4500).map((index) => [`site/${index % 50}/${index}.bin`, randomBytes(20_000)])];

async function archiveOf(files) {
  const tar = pack();
  for (const [name, content] of files) tar.entry({ name }, content);
  tar.finalize();
  return [["upload.tar.gz", await buffer(tar.pipe(createGzip({ level: 0 })))]];
}

const oneFile = () => [MAIN, ["large.bin", randomBytes(90 * MB)]];

/** `measure` takes the route, and the form to send by it. */
const UPLOADS = {
  "API, an archive with one large file": async ({ measure, byApi }) =>
    measure(byApi, formOf(await archiveOf(oneFile()))),
  "API, 4,500 files": ({ measure, byApi }) => measure(byApi, formOf(manyFiles())),
  "New run, an archive of 4,500 files": async ({ measure, byPage }) =>
    measure(byPage, formOf(await archiveOf(manyFiles()))),
  "New run, one large file": ({ measure, byPage }) => measure(byPage, formOf(oneFile())),
  async "New run, an edit of such an upload"({ measure, byPage }) {
    const base = await byPage(formOf(oneFile()));
    await measure((form) => byPage(form, `&base=${base}`), formOf([["main.tf", "locals {}"]]));
  },
  async "An external plan of 14 MB"({ measure, byApi }, team) {
    await measure(byApi, formOf([["plan.json", externalPlan(14 * MB)]], "plan"));
    await inWorker(team, "A new rule is asked of that plan", () => addRule(team));
  },
};

async function addRule({ server, session, services }) {
  const policy = { name: "new", scope: "all", source: RULE, version: "new" };
  const { error } = await callAction(server.url, "savePolicyAction", policy, session);
  check(!error, `a policy is saved: ${error}`);
  while (await services.db().run.count({ where: { kind: "externalPlan", policyHash: null } })) await sleep(100);
}

async function measureUploads(team, some) {
  const { server, env, api, session, services, worker } = team;
  const bearer = { Authorization: `Bearer ${api.token}` };
  async function post(path, headers, body) {
    const response = await fetch(server.url + path, { method: "POST", headers, body });
    check(response.ok, `${path} takes it: ${response.ok || (await response.text())}`);
    return (await response.json()).id;
  }
  async function byApi(form) {
    const { status } = await api.settled(await post("/api/v1/workspaces/app/runs", bearer, form));
    check(status === "planned", "it is planned");
  }
  const byPage = (form, query = "") => post(`/api/uploads?workspace=app${query}`, session, form);
  async function measure(what, send, form) {
    const workerData = {
      ...{ url: `${server.url}/api/v1/workspaces/app`, headers: bearer },
      ...{ file: join(server.data, "plandock.db"), databaseUrl: env.DATABASE_URL, lockNumber: services.WRITE_LOCK },
    };
    const probe = new Worker(new URL("size-probe.mjs", import.meta.url), { workerData });
    await once(probe, "message");
    const [web, working, start] = [watchMemory(server.pid), watchMemory(worker.pid), performance.now()];
    await send(form);
    const [{ before, peak, child }, seconds] = [web(), (performance.now() - start) / 1000];
    probe.postMessage("stop");
    const [{ slowest, locked }] = await once(probe, "message");
    await probe.terminate();
    console.log(
      `${what}: ${seconds.toFixed(1)} s; web ${before} + ${peak - before} MB, its child ${child} MB, worker ${working().peak} MB; slowest request ${slowest} ms; longest wait for the write lock ${locked} ms`,
    );
  }
  // A route's first request loads its code.
  await byApi(formOf([MAIN]));
  await byPage(formOf([MAIN]));
  if (some.length > 1) console.log("All of those in turn, on one server:");
  for (const what of some) await UPLOADS[what]({ measure: measure.bind(null, what), byApi, byPage }, team);
}

/** Each of these gets a new server, as memory that a process has kept would hide what a later upload needs. */
export const uploads = [...Object.keys(UPLOADS).map((what) => [what]), Object.keys(UPLOADS)].map(
  (some) => (team) => measureUploads(team, some),
);
