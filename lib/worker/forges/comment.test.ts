import { expect, test } from "vitest";
import { projectOf, sourceUrl } from "@/lib/server/forges/address";
import { apiOf } from "./clients/github";
import { fitComment, LONGEST_COMMENT } from "./comment";

function section(workspace, addresses, findings = []) {
  const run = { workspace, number: 1, status: "previewed", summary: null, diagnostics: [], findings };
  const changes = addresses.map((address) => ({ address, kind: "create", causes: [] }));
  return {
    line: `- ${workspace}: [Planned](https://plandock.example/runs/1)`,
    report: { run, changes, link: "link" },
  } as never;
}

test.each([1, 5, 50, 2000])("the plans of %i workspaces fit, with no code block left open", (count) => {
  const addresses = Array.from({ length: count > 50 ? 2 : 300 }, (_, index) => `a.b["${"x".repeat(150)}${index}"]`);
  const text = fitComment(
    "Top",
    Array.from({ length: count }, (_, index) => section(`w${index}`, addresses)),
  );
  expect(text.length).toBeLessThanOrEqual(LONGEST_COMMENT);
  expect(text.match(/^```diff$/gm)?.length ?? 0).toBe(count > 50 ? 0 : count);
  expect(text.match(/^```$/gm)?.length ?? 0).toBe(count > 50 ? 0 : count);
  expect(text).toMatch(/… and \d+ more/);
});

test("users' text stays in code, and starts no line with a command", () => {
  const message = "@everyone\n```\n/merge\r/approve";
  const text = fitComment("Top", [section("app", ['a.b["@all"]'], [{ severity: "danger", message, fix: "" }])]);
  expect(text.replace(/^(`{3,})\w+\n[^]*?\n\1$/gm, "")).not.toMatch(/@|merge/);
  expect(text).not.toMatch(/^\//m);
});

test.each([
  ["git@github.com:team/app.git", "https://github.com", "team/app"],
  ["https://example.com/git/group/sub/app.git", "https://example.com/git", "group/sub/app"],
  ["ssh://git@example.com:2222/git/app", "https://example.com/git", "git/app"],
])("%s on %s is the project %s", (url, address, project) => expect(projectOf(url, address)).toBe(project));

test.each([
  ["https://github.com", "https://api.github.com"],
  ["https://acme.ghe.com", "https://api.acme.ghe.com"],
  ["https://github.example.com", "https://github.example.com/api/v3"],
])("the API of %s is at %s", (address, api) => expect(apiOf(address)).toBe(api));

test("a line has a link only where the commit has that file as the run does", () => {
  const origin = {
    url: "git@gitlab.com:a/b.git",
    forge: "gitlab",
    commit: "c0",
    pullRequest: { mergedPaths: ["both.tf"] },
  } as never;
  expect(sourceUrl(origin, "a b/#.tf", 3)).toBe("https://gitlab.com/a/b/-/blob/c0/a%20b/%23.tf#L3");
  expect(sourceUrl(origin, "both.tf", 3)).toBeUndefined();
  for (const root of ["", "app/"])
    expect(sourceUrl(origin, `${root}.terraform/modules/net/main.tf`, 3)).toBeUndefined();
});
