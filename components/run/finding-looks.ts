import type { Tone } from "@/components/ui/badge";
import type { Finding } from "@/lib/review/findings/finding";

const TITLES: Readonly<Record<string, string>> = {
  "data-loss": "Erases data",
  "volume-left-behind": "Leaves a volume behind",
  "name-conflict": "Name is taken",
  "port-conflict": "Port is taken",
  "image-missing": "Image not found",
  "in-use": "Still in use",
  exposure: "Exposes the host",
  "upload-not-on-host": "Not on the host",
  "index-shift": "Positions shift",
  rename: "Looks like a rename",
  "literal-interpolation": "Not interpolated",
  "hidden-dependency": "Hidden dependency",
  "reverted-before": "Taken back before",
  policy: "Policy",
  "not-checked": "Not checked",
};

export const titleOf = ({ code, port }: Finding): string => (port ? "Publishes a port" : (TITLES[code] ?? code));

export const toneOf = ({ severity }: Finding): Tone => (severity === "warning" ? "amber" : "red");
