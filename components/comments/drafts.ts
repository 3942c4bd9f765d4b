// Comments that are not sent yet. They outlast their form, which goes with its tab or its file, and a reload.
import { useEffect, useMemo, useSyncExternalStore } from "react";
import { remember } from "@/lib/collections/maps";

/** Who reads which run's comments. */
export type Commenter = Readonly<{ runId: string; userId: string; mayComment: boolean }>;

/** Each open form's text, by what it is about. */
type Drafts = Readonly<Partial<Record<string, string>>>;

const known = new Map<string, Drafts>();
const listeners = new Set<() => void>();

const keyOf = ({ runId, userId }: Commenter): string => `comments ${runId} ${userId}`;

function read(key: string): Drafts {
  return remember(known, key, () => {
    try {
      return JSON.parse(sessionStorage.getItem(key) ?? "{}");
    } catch {
      return {};
    }
  });
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** An empty text opens the form, and none closes it. */
export function setDraft(commenter: Commenter, subject: string, text: string | undefined): void {
  const key = keyOf(commenter);
  known.set(key, { ...read(key), [subject]: text });
  try {
    sessionStorage.setItem(key, JSON.stringify(read(key)));
  } catch {
    // Without storage, the question before the page is left is all that guards the text.
  }
  for (const listener of listeners) listener();
}

export const openDraft = (commenter: Commenter, subject: string): void =>
  setDraft(commenter, subject, read(keyOf(commenter))[subject] ?? "");

export const useDraft = (commenter: Commenter, subject: string): string | undefined =>
  useSyncExternalStore(
    subscribe,
    () => read(keyOf(commenter))[subject],
    () => undefined,
  );

/** What the open forms are about. Typing in one does not change it. */
export function useDraftSubjects(commenter: Commenter): readonly string[] {
  const subjects = useSyncExternalStore(
    subscribe,
    () =>
      JSON.stringify(Object.entries(read(keyOf(commenter))).flatMap(([one, text]) => (text === undefined ? [] : one))),
    () => "[]",
  );
  return useMemo(() => JSON.parse(subjects), [subjects]);
}

/** The browser's storage goes with its tab, so closing that takes a question. */
export function useUnsentQuestion(commenter: Commenter): void {
  const key = keyOf(commenter);
  useEffect(() => {
    function ask(event: Event): void {
      if (Object.values(read(key)).some((text) => text?.trim())) event.preventDefault();
    }
    addEventListener("beforeunload", ask);
    return () => removeEventListener("beforeunload", ask);
  }, [key]);
}
