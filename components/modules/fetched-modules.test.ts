import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { FetchedModules } from "./fetched-modules";

const render = (run) => renderToStaticMarkup(createElement(FetchedModules, { run }));
const net = { address: "module.net", source: "team/net/docker", version: "1.1.0", commit: "b".repeat(40) };

test("the list starts open only if a module has changed, and says what that was", () => {
  expect(render({ modules: [] })).toBe("");
  expect(render({ modules: [net] })).not.toContain("<details open");
  const markup = render({ modules: [{ ...net, was: { version: "1.0.0", commit: "a".repeat(40) } }] });
  expect(markup).toContain("<details open");
  expect(markup.replace(/<[^>]+>/g, "")).toContain("1.1.0, commit bbbbbbbbbbbb (was 1.0.0, commit aaaaaaaaaaaa)");
});
