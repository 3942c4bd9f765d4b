import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import type { VariableView } from "@/lib/review/variables";
import type { Shown } from "@/lib/secrets/redacted";
import { SECRET_TEXT } from "@/lib/values/flags";
import { type Naming, WithIds } from "./ids";
import { LargeValue } from "./large-value";

const START_LENGTH = 1000;

const isUrl = (text: string): boolean => /^https?:\/\/\S+$/.test(text) && URL.canParse(text);

type Props = Readonly<{ value: Shown; /** A web address is a link. */ linked?: boolean; naming?: Naming }>;

export function ValueText({ value: { kind, text }, linked, naming }: Props): ReactNode {
  if (naming && (kind === "literal" || kind === "string")) {
    const isBare = kind === "literal" || Object.hasOwn(naming.names ?? {}, text);
    return <WithIds text={isBare ? text : JSON.stringify(text)} {...naming} />;
  }
  if (kind === "literal") return text;
  if (kind === "string") {
    return linked && isUrl(text) ? (
      <a href={text} target="_blank" rel="noreferrer" className="link">
        {text}
      </a>
    ) : (
      JSON.stringify(text)
    );
  }
  return (
    <span className="font-sans whitespace-nowrap text-muted italic">
      {kind === "secret" && <Lock className="mr-1 inline size-3! align-[-1px]" />}
      {text}
    </span>
  );
}

export function VariableValue({
  type,
  masked,
  text,
  whole,
}: Pick<VariableView, "type" | "masked" | "text" | "whole">): ReactNode {
  if (masked) return <ValueText value={{ kind: "secret", text: SECRET_TEXT }} />;
  if (text === undefined) return "null";
  const value: Shown = { kind: type === "string" ? "string" : "literal", text, whole };
  return whole ? <LargeValue change="same" after={value} /> : <ValueText value={value} />;
}

/** For a place that shows only a few lines of it. */
export const VariableStart = ({ text, ...variable }: Pick<VariableView, "type" | "masked" | "text">): ReactNode => (
  <VariableValue {...variable} text={text && text.length > START_LENGTH ? `${text.slice(0, START_LENGTH)}…` : text} />
);
