import { describe, expect, test } from "vitest";
import { digestOf, Repository } from "./client";
import { deleteTag } from "./delete-tag";
import { serve } from "./testing";

const IMAGE = '{"schemaVersion": 2}';
const LIST = JSON.stringify({ manifests: [{ digest: digestOf(IMAGE) }] });

/** The status with which each kind of registry refuses a delete, as its source or its manual has it. */
const kinds = {
  "Distribution 2": ({ isTag }) => isTag && 400,
  "Distribution 3": () => false,
  "Google's": ({ isTag, isTagged }) => !isTag && isTagged && 400,
};

async function registry(refusal, contents, { isImmutable = false } = {}) {
  const tags = new Map(Object.entries<string>(contents).map(([tag, content]) => [tag, digestOf(content)]));
  const manifests = new Map(Object.values<string>(contents).map((content) => [digestOf(content), content]));
  const { host } = await serve(({ method, url }, response, body) => {
    if (url.endsWith("/tags/list")) return response.end(JSON.stringify({ tags: [...tags.keys()] }));
    const version = url.split("/").at(-1);
    const [isTag, digest] = [!version.includes(":"), tags.get(version) ?? version];
    const holders = [...tags.keys()].filter((tag) => tags.get(tag) === digest);
    const refused =
      method === "DELETE" ? refusal({ isTag, isTagged: holders.length > 0 }) : method === "PUT" && isImmutable && 412;
    if (refused) return response.writeHead(refused).end();
    if (method === "PUT") {
      manifests.set(digestOf(body), String(body));
      tags.set(version, digestOf(body));
      return response.writeHead(201).end();
    }
    if (!manifests.has(digest)) return response.writeHead(404).end();
    if (method !== "DELETE")
      return response.writeHead(200, { "docker-content-digest": digest }).end(manifests.get(digest));
    for (const tag of isTag ? [version] : holders) tags.delete(tag);
    if (!isTag) manifests.delete(digest);
    response.writeHead(202).end();
  });
  const endpoint = { host: "", registries: [{ address: `http://${host}`, username: "", password: "" }] };
  const drop = (tag) => deleteTag(new Repository(endpoint, { name: `${host}/app:${tag}` }), digestOf(IMAGE));
  return { tags, manifests, drop };
}

describe.each(Object.entries(kinds))("on %s", (_, refusal) => {
  test("a tag goes alone, and the manifest goes with its last tag", async () => {
    const { tags, manifests, drop } = await registry(refusal, { one: IMAGE, two: IMAGE });
    expect(await drop("one")).toBe(true);
    expect([...tags]).toEqual([["two", digestOf(IMAGE)]]);
    expect(await drop("two")).toBe(true);
    expect([...tags]).toEqual([]);
    expect([...manifests]).toEqual([]);
  });

  test("a manifest stays while a list of platforms has it", async () => {
    const { tags, manifests, drop } = await registry(refusal, { amd64: IMAGE, latest: LIST });
    await drop("amd64");
    expect([...tags.keys()]).toEqual(["latest"]);
    expect([...manifests.values()]).toEqual([IMAGE, LIST]);
  });

  test("a tag that has moved on is left alone", async () => {
    const { tags, drop } = await registry(refusal, { one: "{}", two: IMAGE });
    await drop("one");
    expect([...tags.keys()]).toEqual(["one", "two"]);
  });
});

test("a registry that deletes nothing keeps its tags as they were", async () => {
  const { tags, drop } = await registry(() => 405, { one: IMAGE, two: IMAGE });
  await expect(drop("one")).rejects.toThrow("Set keep_remotely");
  expect(tags.get("one")).toBe(digestOf(IMAGE));
});

test("a shared tag that can be neither deleted nor moved stays", async () => {
  const { tags, drop } = await registry(kinds["Distribution 2"], { one: IMAGE, two: IMAGE }, { isImmutable: true });
  expect(await drop("one")).toBe(false);
  expect(tags.size).toBe(2);
});
