import { expect, test } from "vitest";
import { messageBody } from "./bodies";

const data = { url: "https://plandock.example.com/runs/1", workspace: "shop", number: 4, createdBy: "ana@example.com" };

test.each([
  ["<!channel> & <https://example.com|Approve>", "`&lt;!channel&gt; &amp; &lt;https://example.com|Approve&gt;`"],
  ["` @here\n*Approved*", "`' @here *Approved*`"],
  ["a".repeat(600), `\`${"a".repeat(500)}\``],
])("in Slack, a run's message stays text: %#", (message, shown) => {
  const { text } = JSON.parse(messageBody("slack", { type: "run.applied", data: { ...data, message } }));
  expect(text).toBe(`<${data.url}|shop, run 4> by ana@example.com was applied.\n${shown}`);
});

test("in Slack, an undone run says why, what is wrong and what runs", () => {
  const objects = [
    { outcome: "restored", text: "A network is back." },
    { outcome: "restored", runs: "old", text: "Web is back." },
    { outcome: "failed", text: "Db could not be put back." },
  ];
  const undo = { isWhole: false, reasons: ["Web fails its healthcheck."], objects };
  const { text } = JSON.parse(messageBody("slack", { type: "run.failed", data: { ...data, undo } }));
  expect(text.split("\n")).toEqual([
    `<${data.url}|shop, run 4> by ana@example.com was only partly undone.`,
    "`Web fails its healthcheck.`",
    "`Db could not be put back.`",
    "`Web is back.`",
    "The run's page has 1 more.",
  ]);
});
