import { randomBytes } from "node:crypto";
import { beforeAll, beforeEach, expect, test, vi } from "vitest";
import { largeValue } from "@/app/api/large-value";
import { Evaluation } from "@/lib/evaluation/evaluation";
import { plan } from "@/lib/evaluation/jobs/plan";
import { checkValues } from "@/lib/evaluation/value-limit";
import { adjustLimits } from "@/lib/hcl/limits";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { shortenOldLogs } from "@/lib/server/erasing/long-logs";
import { findLongStrings } from "@/lib/server/erasing/long-strings";
import { revertTo } from "@/lib/server/history/revert";
import { readState } from "@/lib/server/history/store";
import { downloadState } from "@/lib/server/history/versions";
import { readFull, readRedacted } from "@/lib/server/storage/blobs";
import { keyedHash, seal } from "@/lib/server/storage/vault";
import { fileSet, newWorkspace, person, queueRun, withDatabase } from "@/lib/server/testing";
import { readUpload } from "@/lib/server/uploads/manifest";
import { readForm } from "@/lib/server/uploads/multipart";
import { withSpool } from "@/lib/server/uploads/spool";
import { createUpload, editUpload } from "@/lib/server/uploads/uploads";
import { setVariable, variableSchema } from "@/lib/server/workspaces/variables";
import { preparePlan } from "@/lib/worker/planning";
import { takeTo } from "@/lib/worker/testing";
import { abridgeRows, abridgeText } from "./abridge";
import { contentsOf } from "./contents";
import { placeSchema, sourceOf } from "./places";

withDatabase();
let admin, workspace;
beforeAll(async () => void (admin = await person("admin")));
beforeEach(async () => void (workspace = await newWorkspace(admin)));

const may = (permission, name = workspace) => authorize(admin, permission, { workspace: name });
const run = (status, text, request?) => takeTo(status, admin, queueRun(admin, workspace, { "main.tf": text }, request));
const holding = (input) => `resource "terraform_data" "it" { input = ${input} }\n`;

/** As the route answers it. */
async function load(url, name = workspace) {
  const [request, grant] = [new Request(`http://localhost${url}`), await may("workspace.read", name)];
  const place = placeSchema.parse(Object.fromEntries(new URL(request.url).searchParams));
  return largeValue(request, await contentsOf(grant, place), sourceOf(grant, place)).json();
}

test("a long text is shown from its first difference, and is found wherever it is shown", async () => {
  const [first, second] = ["first", "second"].map((end) => "-".repeat(20_000) + end);
  const output = 'output "it" { value = terraform_data.it.input }';
  await run("applied", holding(`"${first}"`) + output);
  const { id } = await run("applied", holding(`"${second}"`) + output);
  const [grant, address] = [await may("workspace.read"), "terraform_data.it"];
  async function shownIn(place) {
    const { lists } = await contentsOf(grant, place);
    return abridgeRows(lists[0].rows, sourceOf(grant, place)).find(({ after }) => after?.whole);
  }

  const changes = [
    { in: "run", run: id },
    { in: "comparison", earlier: 1, later: 2 },
    { in: "history", serial: 2, address, at: 2 },
  ];
  for (const place of changes) {
    const { before, after } = await shownIn(place);
    expect([before.text, after.text]).toEqual([`…${first.slice(-45)}`, `…${second.slice(-46)}`]);
    expect([await load(before.whole.url), await load(after.whole.url)]).toEqual([first, second]);
  }
  for (const place of [
    { in: "outputs", serial: 1 },
    { in: "attributes", serial: 1, address },
  ])
    expect(await load((await shownIn(place)).after.whole.url)).toBe(first);

  const { url } = (await shownIn(changes[0])).after.whole;
  await expect(load(url, await newWorkspace(admin))).rejects.toThrow("There is no such run.");
});

test("a value is stored once in a plan and its review, and a plan reads a file of two uploads once", async () => {
  const text = "-".repeat(600_000);
  const files = (more) => ({ "main.tf": holding('file("text")') + more, text });
  const output = 'output "it" { value = terraform_data.it.input }';
  await takeTo("applied", admin, queueRun(admin, workspace, files(output)));
  const row = await db().workspace.findUnique({ where: { name: workspace } });
  expect(JSON.parse((await readState(row, 1)).records[0]).attributes.output.value === text).toBe(true);

  const { id } = await takeTo("planned", admin, queueRun(admin, workspace, files(output.replace("it", "renamed"))));
  const stored = await db().run.findUnique({ where: { id }, include: { fullPlan: true } });
  expect(stored.fullPlan.sealed.length).toBeLessThan(610_000);
  const { redacted } = await db().blob.findUnique({ where: { hash: stored.planHash } });
  expect(redacted.length).toBeLessThan(610_000);
  const [{ outputs }] = await readRedacted([stored.planHash]);
  expect(outputs.map(({ rows: [{ before, after }] }) => (after?.text ?? before.text) === text)).toEqual([true, true]);

  const plan = vi.fn(async () => ({ diagnostics: [] }));
  await (await preparePlan.plan(stored)).plan({ plan }, async (job) => ({ job, diagnostics: [] }));
  const [[job, , , { whole }]] = plan.mock.calls;
  expect(whole.files.get("text").content === job.files.get("text").content).toBe(true);
});

test("a variable's address gives nothing once the variable is secret", async () => {
  const variable = variableSchema.parse({ name: "long", text: "v".repeat(20_000) });
  await setVariable(await may("workspace.variables"), variable);
  const { url } = abridgeText(variable, sourceOf(await may("workspace.read"), { in: "variables" })).whole;
  expect(await load(url)).toBe(variable.text);
  await setVariable(await may("workspace.variables"), { ...variable, sensitive: true });
  await expect(load(url)).rejects.toThrow("no longer here");
});

test("a large map comes some rows at a time, and its one change is not among those left out", async () => {
  const map = (last) =>
    holding(`{ for n in range(700) : "key-\${1000 + n}" => n == 699 ? "${last}" : "${"=".repeat(50)}" }`);
  await run("applied", map("old"));
  const { id } = await run("planned", map("new"));
  const [grant, place] = [await may("workspace.read"), { in: "run", run: id } as const];
  const [{ rows }] = (await contentsOf(grant, place)).lists;
  const shown = abridgeRows(rows, sourceOf(grant, place));
  expect(shown.length).toBeLessThan(300);
  expect(shown.find(({ path }) => path === "input.key-1699").after.text).toBe("new");

  const expand = async (some) =>
    (await Promise.all(some.map(async (row) => (row.more ? expand(await load(row.more.url)) : row.path)))).flat();
  expect((await expand(shown)).sort()).toEqual(rows.map(({ path }) => path).sort());
});

test("a plan is refused for a value past the limit, unless state has it already", async ({ onTestFinished }) => {
  const large = holding(`["${"a".repeat(600)}", "${"b".repeat(600)}"]`);
  await run("applied", large);
  adjustLimits({ PLANDOCK_MAX_VALUE_CHARACTERS: 1000 });
  onTestFinished(() => adjustLimits({ PLANDOCK_MAX_VALUE_CHARACTERS: 8_000_000 }));
  await run("unchanged", large);
  const limit =
    "Plandock allows at most 1,000 characters in one attribute or output. PLANDOCK_MAX_VALUE_CHARACTERS sets this limit.";
  for (const [text, what] of [
    [large.replace("aa", "cc"), "terraform_data.it.input"],
    [`${large}output "copy" { value = terraform_data.it.input }`, "The output copy"],
  ])
    expect((await run("failed", text)).diagnostics[0].detail).toBe(`${what} is too large. ${limit}`);
  await run("planned", large, { options: { mode: "destroy" } });
  await run("applied", holding(1));
  const revert = await preparePlan.revert(await revertTo(await may("workspace.plan"), 1));
  const evaluator = { plan: (job, state, options, runs) => plan(new Evaluation(job, hooks), state, options, runs) };
  const hooks = { reporter: { event() {}, async journal() {} }, signal: new AbortController().signal };
  const reverted = await revert.plan(evaluator as never, async (job) => ({ job, diagnostics: [] }));
  expect(reverted.plan).toMatchObject({ applyable: true });
});

test("a data source past the limit is refused only when it changes", () => {
  const stateWith = (letter) => ({
    records: new Map([["data.a.b", { address: { mode: "data" }, attributes: { logs: letter.repeat(8_000_001) } }]]),
  });
  const read = (letter) =>
    checkValues(
      { changes: [], outputs: [], options: {}, priorState: stateWith(letter) } as never,
      stateWith("a") as never,
    );
  expect(() => read("a")).not.toThrow();
  expect(() => read("b")).toThrow();
});

test("long strings are found however the text is cut into chunks", async () => {
  const long = String.raw`one\ntwo \\n \"three\"\nfour\\`;
  const json = Buffer.from(`{"short":"a\\n","log":"${long}"}`);
  for (const size of [1, 7, 100]) {
    async function* chunks() {
      for (let at = 0; at < json.length; at += size) yield json.subarray(at, at + size);
    }
    const [start, lead] = [json.indexOf(long), String.raw`{"short":"a\n","log":"`];
    expect(await findLongStrings(chunks(), 10, 22)).toEqual([
      { start, end: start + long.length, tailStart: json.indexOf("\\nfour"), lead, hash: keyedHash(long) },
    ]);
  }
});

test("a huge log that release 0.1.0 stored is cut for plans, and whole in a download", async () => {
  await run("applied", `${holding('{ container_logs = "LOG" }')}output "log" { value = "LOG" }`);
  const { workspace: row } = await may("workspace.read");
  const where = { workspaceId: row.id };
  const hashes = [
    (await db().resourceRevision.findFirst({ where })).recordHash,
    (await db().stateVersion.findFirst({ where })).outputsHash,
  ];
  const log = `"цена" \\n ${"x".repeat(990)}\n`.repeat(2500);
  vi.stubEnv("PLANDOCK_MAX_VALUE_CHARACTERS", "2000000");
  for (const hash of hashes) {
    const forms = [String((await readFull([hash]))[0]), JSON.stringify((await readRedacted([hash]))[0])];
    const [full, redacted] = forms.map((json) => json.replace('"LOG"', JSON.stringify(log)));
    await db().blob.updateMany({ where: { hash }, data: { sealed: seal(full), redacted } });
  }
  await db().run.updateMany({ where, data: { hasOldCopies: true } });

  const delta = await db().blob.create({ data: { hash: "delta", baseHash: hashes[0], sealed: seal("") } });
  await shortenOldLogs();
  expect((await readFull(hashes))[0].length).toBeGreaterThan(log.length);
  await db().blob.delete({ where: { hash: delta.hash } });

  await shortenOldLogs();
  expect(await db().logHolder.count({ where })).toBe(1);
  const { records, outputs } = await readState(row, 1);
  for (const json of [...records, outputs, ...(await readRedacted(hashes)).map((shown) => JSON.stringify(shown))])
    expect(json.length).toBeLessThan(1_010_000);
  const state = JSON.parse(await downloadState(await may("workspace.download-state"), 1));
  expect(state.resources[0].instances[0].attributes.input.value.container_logs === log).toBe(true);
  expect(state.outputs.log.value === log).toBe(true);
});

test("an upload that goes through a spool is stored as it was sent, and an edit keeps what it does not read", async () => {
  const sent = { "large.bin": randomBytes(4_500_001), empty: "", "odd.bin": randomBytes(33), "main.tf": "locals {}" };
  const body = new FormData();
  for (const [path, content] of Object.entries(sent)) body.append("files", new Blob([content]), `top/${path}`);
  body.append("files", new Blob(['{"format_version":"1.2","resource_changes":[]}']), "top/plan.json");
  const grant = await may("workspace.plan");
  const { id, manifestHash } = await withSpool(async (spool) =>
    createUpload(grant, (await readForm(new Request("http://localhost", { method: "POST", body }), { spool })).files),
  );
  const hashesOf = (files) =>
    Object.fromEntries(Array.from(files, ([path, { content }]) => [path, keyedHash(content)]));
  expect(hashesOf(await readUpload(id))).toEqual(hashesOf(fileSet(sent)));
  expect((await createUpload(grant, fileSet(sent))).manifestHash).toBe(manifestHash);

  const edited = await editUpload(grant, id, fileSet({ "odd.bin": "new" }), ["empty"]);
  const { empty, ...kept } = sent;
  expect(hashesOf(await readUpload(edited.id))).toEqual(hashesOf(fileSet({ ...kept, "odd.bin": "new" })));
});
