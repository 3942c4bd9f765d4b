import { expect, test } from "vitest";
import { commonName, imageLabel } from "./labels";

test.each([
  [["web"], "web"],
  [["shop-worker-1", "shop-worker-2"], "shop-worker"],
  [["worker10", "worker11"], "worker"],
  [["shop-cart", "shop-catalog"], "shop"],
  [["app", "app-2"], "app"],
  [["cart", "catalog"], "cart, …"],
])("%j are together called %s", (names, expected) => expect(commonName(names)).toBe(expected));

test.each([
  ["replace", "acme/shop:1.0.0", "acme/shop:1.1.0", "acme/shop:1.0.0 → 1.1.0"],
  ["replace", "registry:5000/shop", "registry:5000/shop:2", "registry:5000/shop → 2"],
  ["update", "nginx:1.28", "caddy:2", "nginx:1.28 → caddy:2"],
  ["replace", "nginx:1.28", "nginx", "nginx:1.28 → latest"],
  ["replace", "nginx:1.28", undefined, "nginx:1.28 → not known yet"],
  ["replace", "nginx:1.28", "nginx:1.28", "nginx:1.28"],
  ["destroy", "nginx:1.28", undefined, "nginx:1.28"],
  ["create", undefined, "nginx:1.28", "nginx:1.28"],
  ["create", undefined, undefined, undefined],
])("%s from %s to %s reads %s", (kind, before, after, expected) =>
  expect(imageLabel({ kind, image: { before, after } })?.join("")).toBe(expected),
);
