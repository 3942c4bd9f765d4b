// The formats are those of the Docker CLI's config.json.
import { expect, test } from "vitest";
import { parseDockerConfig, storedLogin } from "./config-file";

const HUB = "https://index.docker.io/v1/";

// prettier-ignore
test.each([
  [{ [HUB]: { auth: btoa("ada:secret") } }, "docker.io", { address: HUB, username: "ada", password: "secret" }],
  [{ "r.test": { auth: btoa("ada:a:b\nc") } }, "r.test", { address: "r.test", username: "ada", password: "a:b\nc" }],
  [{ "r.test": { username: "ada", password: "secret" } }, "r.test", { address: "r.test", username: "ada", password: "secret" }],
  [{ "r.test": { auth: btoa("ada:"), identitytoken: "token" } }, "r.test", { address: "r.test", username: "<token>", password: "token" }],
  [{ "r.test": {} }, "r.test", undefined],
  [{ "r.test:5000": { auth: btoa("ada:secret") } }, "r.test", undefined],
  [{ [HUB]: { auth: btoa("ada:secret") } }, "r.test", undefined],
  [{ "https://r.test/v1/": { auth: btoa("old:1") }, "r.test": { auth: btoa("new:2") } }, "r.test", { address: "r.test", username: "new", password: "2" }],
  [undefined, "r.test", undefined],
])("the logins %j give %s %j", (auths, registry, expected) => expect(storedLogin({ auths }, registry)).toEqual(expected));

test.each(["", " \n", "null"])("%j is an empty configuration", (text) => expect(parseDockerConfig(text)).toEqual({}));

test("the error for a broken file quotes none of it", () => {
  const parse = () => parseDockerConfig('{"auths": hunter2}');
  expect(parse).toThrow("not valid JSON");
  expect(parse).not.toThrow("hunter2");
});
