import type { ReactNode } from "react";
import { shortImage } from "@/components/health/image-name";
import { plural } from "@/components/ui/plural";
import type { ImageChange } from "@/lib/server/history/image-changes";

const MOST_CHANGES = 3;
const MOST_NAMES = 2;

const TAG = /:[^:/@]+$/;

/** It names what the two have in common once. */
function changeText({ before, after }: ImageChange): string {
  const name = shortImage(after.name);
  if (!before) return `+ ${name}`;
  if (before.name === after.name) return `${name} ${shortImage(before.id ?? "")} → ${shortImage(after.id ?? "")}`;
  const old = shortImage(before.name);
  const isNewTag = TAG.test(old) && TAG.test(name) && old.replace(TAG, "") === name.replace(TAG, "");
  return `${old} → ${isNewTag ? name.slice(name.lastIndexOf(":") + 1) : name}`;
}

export function ImageChanges({ images }: Readonly<{ images: readonly ImageChange[] }>): ReactNode {
  return (
    <>
      {images.slice(0, MOST_CHANGES).map((change) => (
        <p key={changeText(change)} className="text-xs leading-5 wrap-anywhere">
          <span className="mr-1 font-mono">{changeText(change)}</span>{" "}
          <span className="text-muted">
            {change.containers.slice(0, MOST_NAMES).join(", ")}
            {change.containers.length > MOST_NAMES && ` and ${change.containers.length - MOST_NAMES} more`}
          </span>
        </p>
      ))}
      {images.length > MOST_CHANGES && (
        <p className="text-xs text-muted">and {plural(images.length - MOST_CHANGES, "more image")}</p>
      )}
    </>
  );
}
