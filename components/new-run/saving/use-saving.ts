import { useRouter } from "next/navigation";
import { useEffect, useState } from "react";
import { postForm } from "@/components/hooks/requests";
import { useLeaveQuestion } from "@/components/hooks/use-leave-question";
import type { DraftContent } from "@/lib/server/drafts/content";
import type { DraftStart } from "@/lib/server/drafts/start";
import { DraftSaver, type SaveState } from "./draft-saver";

export type Saving = Readonly<{ state: SaveState; saver: DraftSaver }>;

/** Keeps the form's content on the server as it changes. */
export function useSaving(workspace: string, { entry, pageId, saved }: DraftStart, content: DraftContent): Saving {
  const router = useRouter();
  const json = JSON.stringify(content);
  const [state, setState] = useState<SaveState>();
  const [saver] = useState(() => {
    function send(latest: string, known: object): Promise<{ version: string }> {
      const body = new FormData();
      const draft = JSON.stringify({ entry, pageId, ...known, content: JSON.parse(latest) });
      body.append("files", new Blob([draft]), "draft.json");
      return postForm(`/api/workspaces/${workspace}/draft`, body);
    }
    return new DraftSaver(json, saved?.version, send, setState);
  });
  useEffect(() => saver.save(json), [saver, json]);

  // A link within the app leaves the saver at work, so it needs a question only while saving fails.
  useLeaveQuestion(state?.kind === "failing" || state?.kind === "conflict");
  useEffect(() => {
    const over = new AbortController();
    addEventListener("beforeunload", (event) => saver.isUnsaved && event.preventDefault(), { signal: over.signal });
    return () => {
      over.abort();
      // The Back button would otherwise show the form as it was first sent.
      if (saver.state.kind !== "untouched") void saver.settled().then(() => router.refresh());
    };
  }, [saver, router]);
  return { state: state ?? saver.state, saver };
}
