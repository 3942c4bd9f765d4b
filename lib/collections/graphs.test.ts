import { expect, test } from "vitest";
import { dependantsOf, inDependencyOrder, reachable, withoutImplied } from "./graphs";

const edges = { app: ["db", "network", "image"], db: ["volume"], volume: ["network"], network: [], image: [] };
const needsOf = (name) => edges[name];

test("a need that another one leads to is implied, however long the way", () =>
  expect(withoutImplied(edges.app, needsOf)).toEqual(["db", "image"]));

test("what is reachable includes the start", () =>
  expect([...reachable(["db"], needsOf)]).toEqual(["db", "volume", "network"]));

test("each item comes after what it needs", () =>
  expect(inDependencyOrder(["app"], needsOf)).toEqual({
    order: ["network", "volume", "db", "image", "app"],
    inCycles: [],
  }));

test("an edge that would close a cycle is passed over, and its target noted", () =>
  expect(inDependencyOrder(["a"], (name) => [name === "a" ? "b" : "a"])).toEqual({
    order: ["b", "a"],
    inCycles: ["a"],
  }));

test("dependants are needs turned around", () =>
  expect(dependantsOf(Object.keys(edges), needsOf)("network")).toEqual(["app", "volume"]));
