import type { ComponentProps, ReactNode } from "react";
import { ChoiceSelect } from "@/components/choices/choice-select";

export const ScopeSelect = (props: Omit<ComponentProps<typeof ChoiceSelect>, "query" | "first">): ReactNode => (
  <ChoiceSelect query={{ of: "scopes" }} first={["all", "All workspaces"]} {...props} />
);
