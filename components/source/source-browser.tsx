"use client";
import { type ReactNode, useState } from "react";
import { controlStyle } from "@/components/ui/fields";
import type { Location } from "@/lib/review/location";
import type { UploadView } from "@/lib/server/uploads/uploads";
import { firstFile } from "./first-file";
import { SourceFile } from "./source-file";

/** Shows the marked file, until the reader picks another. */
export function SourceBrowser({
  workspace,
  upload,
  mark,
  children,
}: Readonly<{
  workspace: string;
  upload: UploadView;
  mark?: Location;
  /** Shown beside the list of files. */ children?: ReactNode;
}>): ReactNode {
  const [picked, setPicked] = useState<{ path: string; despite?: Location }>();
  const path = picked && picked.despite === mark ? picked.path : (mark?.file ?? firstFile(upload.paths));
  return (
    <div className="flex h-full flex-col">
      <div className="flex items-center gap-2 border-b px-3 py-2">
        <select
          aria-label="File"
          value={path}
          onChange={({ target }) => setPicked({ path: target.value, despite: mark })}
          className={`${controlStyle} py-1! font-mono`}
        >
          {upload.paths.map((path) => (
            <option key={path}>{path}</option>
          ))}
        </select>
        {children}
      </div>
      <SourceFile key={path} workspace={workspace} uploadId={upload.id} path={path} mark={mark} />
    </div>
  );
}
