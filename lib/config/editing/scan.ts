import { Lexer, type Token, type TokenType } from "@/lib/hcl/lexer";

export type ScannedBlock = Readonly<{
  type: string;
  labels: readonly string[];
  start: number;
  parent?: ScannedBlock;
  /** Each argument's value, if that is plain text or one name. */
  arguments: Map<string, string | undefined>;
}>;

/** Where the text ends: in which block, after which tokens of an unfinished line, and inside which brackets or quotes. */
export type Ending = Readonly<{
  block?: ScannedBlock;
  line: readonly Token[];
  open: readonly TokenType[];
  inComment: boolean;
}>;

const OPENERS = new Set<TokenType>(["{", "[", "(", "${", "%{", "open-quote", "open-heredoc"]);
const CLOSERS = new Set<TokenType>(["}", "]", ")", "close-sequence", "close-quote", "close-heredoc"]);

/** The blocks of a file that is being typed. The parser stops at the first error, and this stops at none. */
export function scan(text: string): Readonly<{ blocks: readonly ScannedBlock[]; ending: Ending }> {
  const lexer = new Lexer({ name: "", text });
  const textOf = ({ start, end }: Token): string => text.slice(start, end);
  const words = (tokens: readonly Token[]): string[] =>
    tokens.filter(({ type }) => type === "name" || type === "text").map(textOf);
  const blocks: ScannedBlock[] = [];
  const open: TokenType[] = [];
  let block: ScannedBlock | undefined;
  let line: Token[] = [];
  let inComment = false;

  function endLine(): void {
    if (line[1]?.type === "=") {
      const value = words(line.slice(2));
      block?.arguments.set(textOf(line[0]), value.length === 1 ? value[0] : undefined);
    }
    line = [];
  }

  for (let token = lexer.next(); token.type !== "end"; token = lexer.next()) {
    const { type } = token;
    inComment = type === "comment" && !textOf(token).startsWith("/*");
    if (type === "comment") continue;
    if (open.length === 0 && type === "newline") endLine();
    else if (open.length === 0 && type === "}") {
      endLine();
      block = block?.parent;
    } else if (open.length === 0 && type === "{" && line[0]?.type === "name" && line[1]?.type !== "=") {
      const [first, ...labels] = words(line);
      blocks.push((block = { type: first, labels, start: line[0].start, parent: block, arguments: new Map() }));
      line = [];
    } else {
      if (OPENERS.has(type)) open.push(type);
      else if (CLOSERS.has(type)) open.pop();
      line.push(token);
    }
  }
  return { blocks, ending: { block, line, open, inComment } };
}
