// The rules are those of normalize.go in github.com/distribution/reference.
import { expect, test } from "vitest";
import { fullName, isImageId, parseReference, registryOf } from "./reference";

const DIGEST = `sha256:${"a".repeat(64)}`;

test.each([
  ["nginx", "docker.io/library/nginx:latest"],
  ["nginx:1.28", "docker.io/library/nginx:1.28"],
  ["docker.io/nginx", "docker.io/library/nginx:latest"],
  ["index.docker.io/team/app:1", "docker.io/team/app:1"],
  ["team/group/app", "docker.io/team/group/app:latest"],
  ["app.test", "docker.io/library/app.test:latest"],
  ["localhost:5000", "docker.io/library/localhost:5000"],
  ["localhost/app", "localhost/app:latest"],
  ["registry:5000/app", "registry:5000/app:latest"],
  ["[2001:db8::1]:5000/app:1", "[2001:db8::1]:5000/app:1"],
  [`nginx@${DIGEST}`, `docker.io/library/nginx@${DIGEST}`],
  [`registry.test:5000/a/b:1@${DIGEST}`, `registry.test:5000/a/b@${DIGEST}`],
])("%s is %s", (name, expected) => expect(fullName(name)).toBe(expected));

test("a first part with a capital is a registry, which must not get Docker Hub's login", () =>
  expect(parseReference("Builds/app")).toMatchObject({ registry: "builds", repository: "app" }));

test.each([
  ["https://index.docker.io/v1/", "docker.io"],
  ["registry-1.docker.io", "docker.io"],
  ["http://Registry.Test:5000/v2/", "registry.test:5000"],
  ["docker.io.example.test", "docker.io.example.test"],
  ["notdocker.io", "notdocker.io"],
])("the address %s is the registry %s", (address, expected) => expect(registryOf(address)).toBe(expected));

test.each([
  [DIGEST, true],
  ["a".repeat(64), true],
  ["cafe", false],
  [`nginx@${DIGEST}`, false],
])("%s is an image's id: %s", (name, expected) => expect(isImageId(name)).toBe(expected));
