// Fills a SQLite database for scale.bench.mjs. One workspace is made by the server's own code, and the rest are copies of its rows.
import { randomUUID } from "node:crypto";
import Database from "better-sqlite3";
import { PASSWORD } from "../e2e/browser/server.mjs";

export const SERVICES = [
  ...["startup", "database/client", "access/authorize", "workspaces/workspaces", "workspaces/sort-names"],
  ...["accounts/users", "hosts/hosts", "hosts/form", "uploads/uploads", "queue/leases", "runs/create", "runs/apply"],
  ...["gate/approvals", "history/testing", "health/workloads", "../worker/runs", "../worker/held-lease"],
];

/** Each workspace's runs, and how many of them wait. The first is the one whose pages are timed. */
export const SIZES = {
  small: Array(5).fill({ runs: 2, waiting: 1 }),
  large: [{ runs: 10_090, waiting: 1004 }, ...Array(999).fill({ runs: 90, waiting: 4 })],
};

const CONTAINERS = 3;

/** An applied run and a waiting one, a few containers, and the people. */
export async function makeTemplate(server) {
  const people = {};
  for (const [name, role] of Object.entries({ admin: "admin", member: "viewer", author: "planner" })) {
    const email = `${name}@example.com`;
    people[name] = await server.db().user.create({ data: { email, name, role } });
    await server.storePassword(server.db(), people[name].id, await server.hashPassword(PASSWORD));
  }
  const { admin, author } = people;
  const workspace = "template";
  await server.createWorkspace(await server.authorize(admin, "server.create-workspace", {}), workspace);
  const { signal } = new AbortController();
  const work = async () =>
    server.holding(await server.claimJob({ kind: "run" }), (held) => server.workOn(held, signal));
  async function plan(version) {
    const grant = await server.authorize(author, "workspace.plan", { workspace });
    const content = Buffer.from(`resource "terraform_data" "app" {\n  count = 3\n  input = "${version}"\n}\n`);
    const { id: uploadId } = await server.createUpload(grant, new Map([["main.tf", { content, mode: 0o644 }]]));
    const { id: runId } = await server.createRun(
      grant,
      server.newRunSchema.parse({ uploadId, message: `Release ${version}` }),
    );
    await work();
    return (permission) => server.authorize(admin, permission, { runId });
  }
  const may = await plan("1.0");
  const approver = await may("run.approve");
  await server.approveRun(approver, { digest: approver.run.digest, acceptsDataLoss: false });
  await server.applyRun(await may("run.apply"));
  await work();
  await plan("1.1");

  const form = server.hostFormSchema.parse({ name: "prod", address: "unix:///nonexistent" });
  await server.saveHost(await server.authorize(admin, "server.settings", {}), form);
  const containers = Array.from({ length: CONTAINERS }, (_, index) => ({
    ...server.newRecord(`docker_container.web[${index}]`, {
      id: `c${index}`,
      name: `web-${index}`,
      image: "nginx:1.27",
    }),
    objectId: `docker_container c${index}`,
  }));
  await server.addVersion(workspace, author, containers);
  await server.fillWorkloads();
}

const running = (port) => ({
  ...{ state: "running", problem: null, startedAt: new Date(1.7e12 + port * 1000).toISOString(), exitCode: null },
  ...{ restarts: port % 3, healthcheck: "healthy", tasks: null },
  ports: [{ ip: "0.0.0.0", external: port, internal: 80, protocol: "tcp" }],
});

const COPIED = ["Workspace", "Run", "Upload", "RunEvent", "AuditEntry", "Approval", "StateVersion"];
const OF_STATE = ["ResourceRevision", "Address", "Workload"];

/** Replaces the template in `file` with these workspaces. Returns what the pages' addresses need. */
export function fill(file, workspaces, named) {
  const database = new Database(file);
  database.exec("PRAGMA foreign_keys = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -200000; BEGIN");
  const rows = Object.fromEntries(
    [...COPIED, ...OF_STATE].map((table) => [table, database.prepare(`SELECT * FROM ${table}`).all()]),
  );
  for (const table of [...COPIED, ...OF_STATE, "FullPlan", "KeptChanges", "QueuedJob"])
    database.exec(`DELETE FROM ${table}`);
  const statements = {};
  function insert(table, row) {
    const names = Object.keys(row);
    statements[table] ??= database.prepare(
      `INSERT INTO ${table} ("${names.join('", "')}") VALUES (@${names.join(", @")})`,
    );
    statements[table].run(row);
  }
  const memberId = database.prepare("SELECT id FROM User WHERE name = 'member'").pluck().get();
  const [applied, waiting] = [1, 2].map((number) => {
    const run = rows.Run.find((one) => one.number === number);
    const own = (table) => rows[table].filter(({ runId }) => runId === run.id);
    const upload = rows.Upload.find(({ id }) => id === run.uploadId);
    return { run, upload, events: own("RunEvent"), entries: own("AuditEntry"), approvals: own("Approval") };
  });

  const sample = { host: rows.Workspace[0].hostId };
  let projectId;
  for (const [index, counts] of workspaces.entries()) {
    const [workspaceId, name] = [randomUUID(), `app-${index}`];
    let serial = 0;
    for (let number = 1; number <= counts.runs; number++) {
      // The newest wait. Of the others every third was applied, the first among them, and the rest were discarded.
      const status = number > counts.runs - counts.waiting ? "planned" : number % 3 === 1 ? "applied" : "discarded";
      const { run, upload, events, entries, approvals } = status === "applied" ? applied : waiting;
      const [runId, uploadId] = [randomUUID(), randomUUID()];
      const at = new Date(Date.now() - (1 - number / counts.runs) * 3e10 - index * 1000)
        .toISOString()
        .replace("Z", "+00:00");
      const common = { workspaceId, createdAt: at };
      insert("Upload", { ...upload, ...common, id: uploadId });
      insert("Run", {
        ...run,
        ...common,
        id: runId,
        uploadId,
        number,
        status,
        updatedAt: at,
        revision: rows.Workspace[0].revision,
      });
      for (const event of events.slice(0, 3)) insert("RunEvent", { ...event, id: null, runId });
      for (const entry of entries)
        insert("AuditEntry", { ...entry, id: null, at, runId, workspaceId, workspace: name });
      for (const approval of approvals) insert("Approval", { ...approval, runId });
      if (status === "applied") insert("StateVersion", { ...rows.StateVersion[0], ...common, runId, serial: ++serial });
      if (index === 0 && (status === "planned" || number === 1)) sample[status] = runId;
    }
    if (index % 2 === 0) {
      const project = { id: (projectId = randomUUID()), ...named(`Project ${index / 2}`), promotedNames: "[]" };
      insert("Project", { ...project, createdAt: rows.Workspace[0].createdAt });
      sample.project ??= projectId;
    }
    const place = { projectId, position: 1 + (index % 2) };
    insert("Workspace", {
      ...rows.Workspace[0],
      ...named(name),
      ...place,
      id: workspaceId,
      restricted: 1,
      serial,
      runCount: counts.runs,
    });
    if (index < 3 || index % 10 === 0) insert("Member", { workspaceId, userId: memberId, role: "approver" });
    for (const row of rows.ResourceRevision.filter(({ untilSerial }) => !untilSerial))
      insert("ResourceRevision", { ...row, workspaceId, fromSerial: 1 });
    for (const row of rows.Address.filter(({ goneAt }) => !goneAt)) insert("Address", { ...row, workspaceId });
    for (const [place, row] of rows.Workload.entries()) {
      const health = JSON.stringify(running(8000 + index * CONTAINERS + place));
      insert("Workload", { ...row, workspaceId, outdated: 0, runId: null, health });
    }
  }
  database.exec("COMMIT");
  database.close();
  return sample;
}
