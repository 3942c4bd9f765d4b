import { expect, test } from "vitest";
import { commitUrl, forgeAt, isRefName, parseGitUrl } from "./url";

test.each([
  "/srv/git/app.git",
  "file:///srv/git/app.git",
  "ext::sh -c id",
  "git://example.com/app.git",
  "-oProxyCommand=id@example.com:app",
  "ssh://-oProxyCommand=id/app",
  "git@example.com:--upload-pack=id",
  "https://me:token@example.com/app",
  'https://example.com/app"\n[core]',
  "https://example.com/app?ref=main",
])("%s is no URL to fetch from", (url) => expect(parseGitUrl(url)).toBeUndefined());

test.each([
  ["https://github.com/team/app.git", "https://github.com/team/app/commit/abc"],
  ["git@gitlab.com:team/group/app.git", "https://gitlab.com/team/group/app/-/commit/abc"],
  ["ssh://git@codeberg.org:2222/team/app", "https://codeberg.org/team/app/commit/abc"],
  ["https://git.example.com/team/app", undefined],
])("a commit of %s is at %s", (url, link) => expect(commitUrl({ url, forge: forgeAt(url) }, "abc")).toBe(link));

test("a ref's name is as git allows it", () => {
  const names = ["main", "release/1.2", "größe", "-x", "a:b", "a*", "a..b", "a b", "a/", "a.lock", "+a", "a\nb", ""];
  expect(names.filter(isRefName)).toEqual(["main", "release/1.2", "größe"]);
});
