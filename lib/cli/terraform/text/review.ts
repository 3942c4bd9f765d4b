import { columns, paint, wrap } from "@/lib/cli/terminal";
import { groupBy } from "@/lib/collections/maps";
import type { Cause, Causes } from "@/lib/review/causes/cause";
import { listed } from "@/lib/review/findings/detector";
import type { Finding } from "@/lib/review/findings/finding";
import { describePin, type PinView } from "@/lib/review/images/describe";

const COLOURS = { error: "red", danger: "magenta", warning: "yellow" } as const;

const indented = (text: string): string =>
  wrap(text, columns() - 2)
    .trimEnd()
    .replace(/^(?=.)/gm, "  ");
const place = ({ location }: Cause | Finding): string => (location ? ` (${location.file}:${location.line})` : "");

function formatFinding(finding: Finding): string {
  const { severity, code, rule, address, message, fix } = finding;
  return [
    `${paint(COLOURS[severity], severity)} ${rule ? `${code} ${rule}` : code}: ${paint("bold", address || "the whole run")}${place(finding)}`,
    indented(message),
    indented(fix),
  ].join("\n");
}

function formatCauses([address, causes]: readonly [string, readonly Cause[]]): string {
  const lines = Array.from(
    groupBy(causes, ({ sentence }) => sentence),
    ([sentence, alike]) => {
      const attributes = alike.flatMap(({ attribute }) => attribute || []).join(", ");
      return `  ${attributes && `${attributes}: `}because ${sentence}${alike[0].kind === "edit" ? "" : place(alike[0])}`;
    },
  );
  return [paint("bold", address), ...lines].join("\n");
}

export function formatReview(
  summary: readonly string[],
  findings: readonly Finding[],
  causes: Causes,
  images: readonly PinView[],
): string {
  const reasons = Object.entries(causes).map(formatCauses);
  const pins = images.map((pin) => `${paint("bold", "image")} ${listed(pin.addresses)}\n${indented(describePin(pin))}`);
  return [
    ...(summary.length > 0 ? [summary.join("\n")] : []),
    ...reasons,
    ...pins,
    ...(findings.length > 0 ? findings.map(formatFinding) : [paint("green", "No findings.")]),
  ].join("\n\n");
}
