// Measures the server: `npm run bench -- server [plan] [load] [workers] [memory]`. See docs/performance.md.
import { execFile, execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { callAction, sessionOf } from "../e2e/browser/actions.mjs";
import { startServer, startWorker } from "../e2e/browser/server.mjs";
import { createDatabase, startPostgres } from "../e2e/lab/postgres.mjs";
import { startProxy } from "../e2e/lab/proxy.mjs";
import { labName, startLab, stopLab } from "../scripts/lab.mjs";
import { build } from "../scripts/setup.mjs";

const range = (length) => Array.from({ length }, (_, index) => index);
const percentile = (values, share) => values.toSorted((one, other) => one - other)[Math.floor(values.length * share)];

async function milliseconds(work) {
  const start = performance.now();
  await work();
  return Math.round(performance.now() - start);
}

function expectStatus(run, ...statuses) {
  if (!statuses.includes(run.status)) throw new Error(`A run ended as ${JSON.stringify(run)}`);
  return run;
}

/** Gives `work` a server with an admin and the workspaces app-0, app-1 and so on. */
async function withServer({ workspaces, env, flags, pollMs = 100 }, work) {
  const server = await startServer(env, 0, flags);
  try {
    const email = server.addUser("admin");
    const [api, session] = [server.apiAs(email, pollMs), await sessionOf(server.url, email)];
    const names = range(workspaces).map((index) => `app-${index}`);
    for (const name of names) await api.json("POST", "/workspaces", { name });
    const plan = async (name, text) => expectStatus(await api.plan(name, { "main.tf": text }), "planned", "unchanged");
    async function apply({ id, digest }) {
      await callAction(server.url, "approveRunAction", { runId: id, digest, acceptsDataLoss: true }, session);
      await api.json("POST", `/runs/${id}/apply`, {});
      return expectStatus(await api.settled(id), "applied");
    }
    return await work({ server, email, api, names, plan, apply });
  } finally {
    await server.stop();
  }
}

const smallStack = (name, release) => `resource "docker_volume" "data" { name = "${name}" }
resource "terraform_data" "part" {
  count = 20
  input = "\${docker_volume.data.name}-\${count.index}-${release}"
}`;

const parts = {
  plan: () =>
    withServer({ workspaces: 1 }, async ({ api, plan, apply }) => {
      const cwd = mkdtempSync(join(tmpdir(), "plandock-bench-"));
      execFileSync(process.execPath, ["bench/workload.mjs", "containers", "50", cwd]);
      const text = readFileSync(join(cwd, "main.tf"), "utf8");
      const tofu = (command) => promisify(execFile)(resolve("e2e/lab/reference-tools"), ["tofu", command], { cwd });
      async function compare(state) {
        const [ours, theirs] = [[], []];
        for (let round = 0; round < 5; round++) {
          theirs.push(await milliseconds(() => tofu("plan")));
          ours.push(await milliseconds(() => plan("app-0", text)));
          await sleep(2000);
        }
        const [own, other] = [ours, theirs].map((times) => percentile(times, 0.5));
        console.log(`Upload to plan, ${state}: ${own} ms; tofu plan ${other} ms; ratio ${(own / other).toFixed(2)}`);
      }
      await tofu("init");
      await compare("no state");
      await apply(await plan("app-0", text));
      writeFileSync(join(cwd, "terraform.tfstate"), await (await api.send("GET", "/workspaces/app-0/states/1")).text());
      await compare("50 containers in state");
      await apply(await plan("app-0", "locals {}"));
      rmSync(cwd, { recursive: true });
    }),

  load: () =>
    withServer(
      // Each run is followed as `push --wait` does it.
      { workspaces: 11, env: { PLANDOCK_WORKER_RUNS: "10" }, pollMs: 500 },
      async ({ server, email, api, names, plan, apply }) => {
        const [read, ...busy] = names;
        const { id } = await apply(await plan(read, smallStack(read, 0)));
        const pages = [
          "/",
          `/runs/${id}`,
          ...["", "/history", "/resources"].map((path) => `/workspaces/${read}${path}`),
        ];
        const sessions = [];
        while (sessions.length < 50) sessions.push(await sessionOf(server.url, email));
        let errors = 0;
        async function open(path, headers) {
          const response = await fetch(server.url + path, { headers, redirect: "manual" });
          await response.arrayBuffer();
          if (response.status !== 200) errors++;
        }
        async function minute(writers) {
          const end = performance.now() + 60_000;
          const [times, apiTimes] = [[], []];
          let runs = 0;
          async function reader(headers, index) {
            await sleep(index * 100);
            for (let turn = index; performance.now() < end; turn++) {
              // Counted from the request, so that a slow server gets no fewer of them.
              const interval = sleep(5000);
              times.push(await milliseconds(() => open(pages[turn % pages.length], headers)));
              await interval;
            }
          }
          async function caller(index) {
            await sleep(index * 100);
            while (performance.now() < end) {
              const interval = sleep(1000);
              apiTimes.push(await milliseconds(() => api.json("GET", `/runs/${id}`)));
              await interval;
            }
          }
          async function writer(name) {
            while (performance.now() < end) await apply(await plan(name, smallStack(name, ++runs)));
          }
          await Promise.all([...sessions.map(reader), ...range(10).map(caller), ...writers.map(writer)]);
          const [pageTime, apiTime] = [times, apiTimes].map((all) => percentile(all, 0.95));
          console.log(
            `${writers.length} runs at once: p95 of pages ${pageTime} ms, of API calls ${apiTime} ms; ${runs} applies, ${errors} errors`,
          );
        }
        for (const turn of range(50)) await open(pages[turn % pages.length], sessions[0]);
        await minute([]);
        await minute(busy);
      },
    ),

  async workers() {
    const [postgres, proxy] = [startPostgres(), await startProxy()];
    proxy.intercept = (_call, forward) => sleep(3000).then(forward);
    const env = {
      DATABASE_URL: await createDatabase(postgres.url),
      DOCKER_HOST: proxy.host,
      PLANDOCK_KEY: "a key that all the processes share",
      PLANDOCK_WORKER_RUNS: "1",
    };
    const workers = [];
    await withServer({ workspaces: 16, env, flags: ["--no-worker"] }, async ({ server, names, plan, apply }) => {
      async function drain(queue) {
        workers.push(startWorker(env));
        while ((await (await fetch(`${server.url}/api/health`)).json()).workers < workers.length) await sleep(200);
        const runs = await Promise.all(queue.map((name) => plan(name, smallStack(`queued-${name}`, 0))));
        return milliseconds(() => Promise.all(runs.map(apply)));
      }
      const [one, two] = [await drain(names.slice(0, 8)), await drain(names.slice(8))];
      console.log(`Eight applies: one worker ${one} ms, two ${two} ms; ratio ${(two / one).toFixed(2)}`);
    }).finally(async () => {
      await Promise.all(workers.map((worker) => worker.stop()));
      proxy.stop();
      postgres.stop();
    });
  },

  memory: () =>
    withServer({ workspaces: 2 }, async ({ server, names, plan, apply }) => {
      const worker = Number(readFileSync(`/proc/${server.pid}/task/${server.pid}/children`, "utf8"));
      const size = (pid) => Math.round(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024);
      for (let runs = 2; runs <= 500; runs += 2) {
        const planned = await Promise.all(names.map((name) => plan(name, smallStack(`memory-${name}`, runs))));
        if (runs % 10 === 0) await Promise.all(planned.map(apply));
        if (runs % 50 === 0) console.log(`${runs} runs: web ${size(server.pid)} MB, worker ${size(worker)} MB`);
      }
    }),
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
const unknown = chosen.find((name) => !Object.hasOwn(parts, name));
if (unknown) throw new Error(`There is no part ${unknown}. There are: ${Object.keys(parts).join(", ")}.`);

delete process.env.DATABASE_URL;
await build();
const lab = labName("bench");
process.env.DOCKER_HOST = startLab(lab);
process.on("exit", () => stopLab(lab)).on("SIGINT", () => process.exit(130));
for (const name of chosen) {
  console.log(`\n${name}, at a load average of ${loadavg()[0]}`);
  await parts[name]();
}
