import { expect, test } from "vitest";
import { fromJson } from "@/lib/values/json";
import { t } from "@/lib/values/type";
import { outlookOf } from "./outlook";

const valueOf = (json) => fromJson(json, t.dynamic);
function foreseen(key, action, { before = {}, after = before, ...rest } = {}) {
  const [type, name] = key.split(".");
  const address = { module: [], mode: "managed", type: `docker_${type}`, name };
  return { change: { address, action, before: valueOf(before), after: valueOf(after) }, ...rest };
}
const WATCH = { seconds: 30, leavesFailure: false };
const web = foreseen("container.web", "delete-create", { was: "well", retirement: "swap" });
const mounting = (rest = {}) => ({ volumes: [{ volume_name: "data", ...rest }] });

test("only what runs is said to stop", () => {
  const { restarts, stops } = outlookOf(
    [
      web,
      foreseen("container.off", "delete-create", { was: "stopped" }),
      foreseen("container.limited", "update", { was: "well" }),
      foreseen("container.sick", "delete", { was: "failing" }),
      foreseen("service.scaled", "update", { was: "well", before: { task_spec: ["a"] } }),
      foreseen("service.api", "update", { was: "well", before: { task_spec: ["a"] }, after: { task_spec: ["b"] } }),
    ],
    WATCH,
  );
  expect(restarts.some).toEqual(["docker_container.web", "docker_service.api"]);
  expect(stops.some).toEqual(["docker_container.sick"]);
});

test.each([
  [undefined, [web], WATCH],
  ["no-watch", [web], { ...WATCH, seconds: 0 }],
  ["left-in-place", [web], { ...WATCH, leavesFailure: true }],
  ["only-deletes", [foreseen("container.web", "delete", { was: "well" })], WATCH],
  [
    "nothing-well",
    [foreseen("container.web", "create"), foreseen("container.db", "update", { was: "failing" })],
    WATCH,
  ],
])("the reason for no undo is %s", (reason, all, watch) => expect(outlookOf(all, watch).noUndo).toBe(reason));

test.each([
  [
    [
      foreseen("network.back", "delete", { retirement: "last" }),
      foreseen("volume.old", "delete", { retirement: "last" }),
      foreseen("registry_image.old", "delete", { retirement: "last", isFinal: true }),
    ],
    [],
  ],
  [[foreseen("container.db", "create", { after: mounting({ read_only: true }) })], []],
  [[foreseen("container.db", "create", { after: mounting() })], ["What is written"]],
  [[foreseen("container.job", "create", { after: { must_run: false } })], ["A job"]],
  [[foreseen("network.back", "delete-create", { retirement: "first" })], ["A network"]],
  [
    [foreseen("registry_image.app", "create", { isFinal: true, runsProvisioner: true })],
    ["A provisioner", "a registry"],
  ],
  [
    [
      foreseen("volume.data", "delete-create", { retirement: "first", before: { name: "data" } }),
      foreseen("container.db", "delete", { retirement: "aside", before: mounting() }),
    ],
    ["comes back empty", "A new volume", "without its own files"],
  ],
])("what an undo would not take back: %#", (changes, notes) =>
  expect(outlookOf([web, ...changes], WATCH).exceptions.map(({ note }) => note)).toEqual(
    notes.map((note) => expect.stringContaining(note)),
  ),
);

test("with snapshots a volume that keeps its name is no exception, and neither is the new one of a restore", () => {
  const all = [
    web,
    foreseen("volume.same", "delete-create", { retirement: "first", before: { name: "same" } }),
    foreseen("volume.data", "create", { after: { name: "data" } }),
  ];
  const notes = (restores) => outlookOf(all, WATCH, { areTaken: true, restores }).exceptions.map(({ note }) => note);
  expect(notes([])).toEqual(["A new volume stays if it is not empty"]);
  expect(notes(["docker_volume.data"])).toEqual([]);
});
