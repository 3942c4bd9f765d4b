import { useMemo } from "react";
import { useJson } from "@/components/hooks/use-json";
import type { Surroundings } from "@/components/source/assisted-editor";
import { outline } from "@/lib/config/editing/outline";
import { typesIn } from "@/lib/config/editing/scope";
import { isConfiguration } from "@/lib/config/load/file-kinds";
import type { EditingAids } from "@/lib/server/drafts/editing-aids";
import type { DraftFiles } from "./use-draft-files";

const MOST_ASKED = 100;

/** The schemas, and what each file declares as it has been edited. */
export function useSurroundings(
  workspace: string,
  { upload, edits }: DraftFiles,
  root?: string,
): Surroundings | undefined {
  const edited = useMemo(
    () =>
      [...edits].flatMap(([path, text]) => (isConfiguration(path) ? [[path, outline(path, text ?? "")] as const] : [])),
    [edits],
  );
  const url = `/api/workspaces/${workspace}/draft?${new URLSearchParams({ upload: upload?.id ?? "", root: root ?? "" })}`;
  const { data: stored } = useJson<EditingAids>(url);
  const lacking = [...new Set(typesIn(edited.flatMap(([, { names }]) => names)))]
    .filter((type) => stored?.schemas.types.includes(type) && !(type in stored.schemas.shapes))
    .sort()
    .slice(0, MOST_ASKED);
  const { data: more } = useJson<EditingAids>(
    lacking.length > 0 ? `${url}&${new URLSearchParams(lacking.map((type) => ["type", type]))}` : undefined,
  );
  return useMemo(
    () => stored && { schemas: (more ?? stored).schemas, outlines: new Map([...stored.outlines, ...edited]) },
    [stored, more, edited],
  );
}
