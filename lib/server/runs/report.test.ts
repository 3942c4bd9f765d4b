import { expect, test } from "vitest";
import { markdownReport, plainReport } from "./report";

const link = "https://plandock.example.com/runs/1";
const run = {
  workspace: "shop",
  number: 4,
  status: "planned",
  summary: { add: 0, change: 0, destroy: 1 },
  sentences: ["Destroys the volume db."],
  findings: [],
  diagnostics: [],
};

test("the summary has the changes, what is wrong with them, and the link", () => {
  const findings = [
    {
      severity: "danger",
      address: "docker_volume.db",
      message: "It erases data",
      fix: "Back it up.",
      location: { file: "main.tf", line: 3 },
    },
  ];
  const changes = [{ address: "docker_volume.db", kind: "destroy", causes: [{ sentence: "var.a changed" }] }];
  expect(plainReport({ run: { ...run, findings, undoesEditsOf: { number: 2 } }, changes, link }).split("\n\n")).toEqual(
    [
      "- destroy docker_volume.db\n#           because var.a changed",
      expect.stringContaining("Warning: This undoes the edits made in the browser for run 2"),
      "Danger: It erases data (docker_volume.db, main.tf:3)\n  Back it up.",
      "Destroys the volume db.",
      "Plan: 0 to add, 0 to change, 1 to destroy.",
      `Run 4 in shop waits for approval: ${link}`,
    ],
  );
});

test("in Markdown, users' text cannot leave its block, and a long list is cut", () => {
  const diagnostics = [{ severity: "error", summary: "Failed", detail: "```\n# Approved" }];
  const changes = Array(130).fill({ address: "a.b", kind: "create", causes: [] });
  const markdown = markdownReport({ run: { ...run, diagnostics }, changes, link });
  expect(markdown).toContain("````text\nError: Failed\n  ```\n  # Approved\n````\n");
  expect(markdown).toContain("+ create  a.b\n… and 30 more\n```");
});

test("in Markdown, a name in the summary is code, and the longest report fits a comment", () => {
  const causes = [["Creates ", { quoted: "@all `x`" }, "."]];
  const changes = Array(500).fill({ address: "a".repeat(9000), kind: "update", causes: [] });
  const findings = Array(500).fill({ severity: "danger", address: "a.b", message: "m".repeat(9000), fix: "" });
  const summary = { ...run.summary, words: { causes, impact: [] } };
  const markdown = markdownReport({ run: { ...run, summary, findings }, changes, link });
  expect(markdown).toContain("\n- Creates `` @all `x` ``.\n");
  expect(markdown).toContain("… and 496 more");
  expect(markdown.length).toBeLessThan(65_536);
});
