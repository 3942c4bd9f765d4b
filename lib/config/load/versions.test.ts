// What Terraform 1.15.5 and OpenTofu 1.11.5 both install from a mirror and a registry that offer these versions.
import { expect, test } from "vitest";
import { admits } from "./versions";

const OFFERED = ["0.1.0", "1.0.0", "5.0.0", "5.0.1", "5.1.0-beta1", "5.1.0-beta2", "5.1.0", "5.1.3", "5.9.0", "6.0.0"];

const admitted = (subject, text) => OFFERED.filter((version) => admits(subject, [{ text }], version)).join(" ");

test.each([
  ["~> 5.0", "5.0.0 5.0.1 5.1.0 5.1.3 5.9.0"],
  ["~> 5.1", "5.1.0 5.1.3 5.9.0"],
  ["~> 5.1.0", "5.1.0 5.1.3"],
  ["~> 5.1.2", "5.1.3"],
  ["~> 0.1", "0.1.0"],
  ["5", "5.0.0"],
  ["= 5.1", "5.1.0"],
  ["!= 5.1", "0.1.0 1.0.0 5.0.0 5.0.1 5.1.3 5.9.0 6.0.0"],
  ["> 5", "5.0.1 5.1.0 5.1.3 5.9.0 6.0.0"],
  ["> 5.1", "5.1.3 5.9.0 6.0.0"],
  [">= 5.1", "5.1.0 5.1.3 5.9.0 6.0.0"],
  ["< 5.1", "0.1.0 1.0.0 5.0.0 5.0.1"],
  ["<= 5", "0.1.0 1.0.0 5.0.0"],
  ["5.1.0-beta1", "5.1.0-beta1"],
  [">= 5.1.0-beta1", "5.1.0 5.1.3 5.9.0 6.0.0"],
  ["> 5.1.0-beta1", "5.1.0 5.1.3 5.9.0 6.0.0"],
  ["<= 5.1.0-beta2", "0.1.0 1.0.0 5.0.0 5.0.1"],
  ["!= 5.1.0-beta1", "0.1.0 1.0.0 5.0.0 5.0.1 5.1.0 5.1.3 5.9.0 6.0.0"],
  ["5.1.0-beta1, >= 5.1.0", ""],
  ["5.1.0-beta1, ~> 5.1", ""],
  ["5.1.0-beta1, 5.1.0-beta2", ""],
  [">= 5.1.0+x", "5.1.0 5.1.3 5.9.0 6.0.0"],
])("%s admits the same of providers and modules", (text, versions) => {
  expect(admitted("provider", text)).toBe(versions);
  expect(admitted("module", text)).toBe(versions);
});

test.each([
  ["~> 5", "5.0.0 5.0.1 5.1.0 5.1.3 5.9.0", "5.0.0 5.0.1 5.1.0 5.1.3 5.9.0 6.0.0"],
  ["~> 0", "0.1.0", "0.1.0 1.0.0 5.0.0 5.0.1 5.1.0 5.1.3 5.9.0 6.0.0"],
  ["~> 5, != 5.9.0", "5.0.0 5.0.1 5.1.0 5.1.3", "5.0.0 5.0.1 5.1.0 5.1.3 6.0.0"],
  ["~> 5.1.0-beta1", "5.1.0 5.1.3", ""],
  ["5.1.0-beta1, >= 5.0", "5.1.0-beta1", ""],
  ["5.1.0-beta1, < 5.1.0", "5.1.0-beta1", ""],
  ["5.1.0-beta1, >= 5.1.0-alpha", "5.1.0-beta1", ""],
])("%s means one thing for providers, and another for modules", (text, providers, modules) => {
  expect(admitted("provider", text)).toBe(providers);
  expect(admitted("module", text)).toBe(modules);
});
