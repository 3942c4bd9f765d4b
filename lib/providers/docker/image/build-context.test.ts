// The rules are those of "Build context" in Docker's manual.
import { buffer } from "node:stream/consumers";
import tar from "tar-stream";
import { expect, test } from "vitest";
import { filesOf } from "@/lib/config/testing";
import { buildContext } from "./build-context";

async function pack(texts, build = {}) {
  const context = await buildContext({ context: "app", dockerfile: "Dockerfile", ...build }, filesOf(texts));
  const extract = tar.extract();
  extract.end(context.archive);
  const sent = {};
  for await (const entry of extract) {
    const content = await buffer(entry);
    if (entry.header.type === "file") sent[entry.header.name] = content.toString();
  }
  return { ...context, sent };
}

test.each([
  ["# a.txt", ["a.txt"], []],
  ["*/temp*", ["temp1", "a/b/temp1"], ["a/temp1", "a/temp/x"]],
  ["temp?", ["temp", "temp12"], ["temp1"]],
  ["*.log", ["a/x.log", "x.LOG"], ["x.log"]],
  ["**/*.log", ["x.txt"], ["x.log", "a/b/x.log"]],
  ["/cache/", ["a/cache/x"], ["cache/x"]],
  ["*.md\n!README*.md\nREADME-secret.md", ["README.md"], ["a.md", "README-secret.md"]],
  ["*.md\nREADME-secret.md\n!README*.md", ["README-secret.md"], ["a.md"]],
  ["vendor\n!vendor/ours", ["vendor/ours/x"], ["vendor/theirs/x"]],
  ["*\n!src", ["src/a/x"], ["x"]],
  ["  .env  \r\nkeys\r\n", ["x"], [".env", "keys/x"]],
  ["# old Mac\r.env\r", ["x"], [".env"]],
  [Buffer.from("\uFEFF.env\r\n", "utf16le"), ["x"], [".env"]],
  ["\uFEFF.env", ["x"], [".env"]],
  ["./.env\na/../keys", ["x"], [".env", "keys/x"]],
])("the .dockerignore %j keeps %j and drops %j", async (rules, kept, dropped) => {
  const texts = Object.fromEntries(["Dockerfile", ...kept, ...dropped].map((path) => [`app/${path}`, ""]));
  const { sent } = await pack({ ...texts, "app/.dockerignore": rules });
  expect(
    Object.keys(sent)
      .filter((path) => !/docker/i.test(path))
      .sort(),
  ).toEqual(kept.toSorted());
});

test("a Dockerfile is sent even if it is ignored", async () =>
  expect((await pack({ "app/Dockerfile": "FROM a", "app/.dockerignore": "*" })).sent.Dockerfile).toBe("FROM a"));

test("a Dockerfile's own ignore file takes the place of the context's", async () => {
  const rules = { "app/.dockerignore": "a", "app/Dockerfile.dockerignore": "b" };
  const { sent } = await pack({ "app/Dockerfile": "", "app/a": "", "app/b": "", ...rules });
  expect(sent).toHaveProperty("a");
  expect(sent).not.toHaveProperty("b");
});

test.each([
  ["inside the context", "ci/Dockerfile", "app/ci/Dockerfile"],
  ["named from the configuration's folder", "app/ci/Dockerfile", "app/ci/Dockerfile"],
  ["outside the context", "../ci/Dockerfile", "ci/Dockerfile"],
  ["with an absolute path", "/project/ci/Dockerfile", "ci/Dockerfile"],
])("a Dockerfile %s is in the archive under the name that Docker is told", async (_, dockerfile, path) => {
  const context = await pack({ "app/Dockerfile": "FROM other", [path]: "FROM wanted" }, { dockerfile });
  expect(context.sent[context.dockerfile]).toBe("FROM wanted");
  expect(context.dockerfile).not.toContain("..");
  expect(context.sent.Dockerfile).toBe("FROM other");
});

test.each([
  [{ "other/Dockerfile": "" }, 'There is no folder "app"'],
  [{ "app/a": "" }, '"app" has no Dockerfile'],
  [{ "app/a": "", Dockerfile: "" }, '"app" has no Dockerfile'],
])("%j is refused: %s", (texts, message) => expect(pack(texts)).rejects.toThrow(message));
