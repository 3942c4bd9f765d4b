import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";

export const ForgeFailure = ({ failure }: Readonly<{ failure: string }>): ReactNode => (
  <Notice tone="amber">
    <b className="font-semibold">Pull requests may be out of date.</b> {failure} Plandock keeps trying.
  </Notice>
);
