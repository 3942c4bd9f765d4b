import { ProviderError } from "@/lib/engine/provider";
import { changeOf } from "@/lib/review/testing";
import { findProblems } from "./find-problems";

/** Each takes HCL for the object, and sets all that it names. */
const change = (address, action, before, after, rest = {}) => {
  const made = changeOf(address, action, before, after, { provider: "p", ...rest });
  return { ...made, configured: [...(made.after.entries?.keys() ?? [])] };
};
export const created = (address, after, rest?) => change(address, "create", "null", after, rest);
export const deleted = (address, before, rest?) => change(address, "delete", before, "null", rest);
export const forgotten = (address, before) => change(address, "forget", before, "null");
export const kept = (address, object, rest?) => change(address, "no-op", object, object, rest);
export const updated = (address, before, after) => change(address, "update", before, after);
export const replaced = (address, before, after = before) => change(address, "delete-create", before, after);
export const replacedLate = (address, before, after = before) => change(address, "create-delete", before, after);

/** A host's answers, for the cases that need no more. The real one is asked in e2e/review.test.ts. */
export const hostWith = ({ sizes = {}, paths = {}, images = [], offered = [], ...objects } = {}) => ({
  address: "host",
  objects: async (type) => objects[type.replace("docker_", "")] ?? [],
  sharedBy: async () => [],
  volumeSizes: async () => new Map(Object.entries(sizes)),
  pathsBehind: async (_type, name) => paths[name] ?? [],
  hasImage: async (name) => images.includes(name),
  canPull: async (name) => offered.includes(name),
});

export const refusing = (detail) => () =>
  Promise.reject(new ProviderError([{ severity: "error", summary: "No", detail }]));

export const findingsOf = (detector, changes, { host = hostWith(), ...rest } = {}) =>
  findProblems({ changes, hosts: new Map(host ? [["p", host]] : []), ...rest }, [detector]);

/** One line for each finding. */
export const said = async (detector, changes, subject?) =>
  (await findingsOf(detector, changes, subject)).map(({ address, message }) => `${address}: ${message}`).join("\n");
