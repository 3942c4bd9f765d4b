import { useSyncExternalStore } from "react";

const subscribeToNothing = () => () => {};

/** False on the server, and in the browser until the page's scripts have taken over. */
export const useHydrated = (): boolean =>
  useSyncExternalStore(
    subscribeToNothing,
    () => true,
    () => false,
  );
