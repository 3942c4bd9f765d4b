import { cache } from "react";
import { findWaiting, type Waiting } from "@/lib/server/gate/waiting";
import { authorizePage } from "./access";

/** The layout and a page both ask, and it is read once for the request. */
export const waitingForReader = cache(async (): Promise<Waiting> =>
  findWaiting(await authorizePage("server.read", {})),
);
