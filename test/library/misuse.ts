// Compiled against the published types by package.test.ts, and never run.
import { type Run, userTurn } from "slack-readgate";

type Message = { role: "user" | "assistant" | "system"; content: string | { type: "text"; text: string }[] };

export async function misuse(run: Run, history: Message[], send: (text: string) => void): Promise<void> {
  const { blocks } = await run.resolveReferences("text");
  history.push(userTurn("text", blocks));
  for (const block of blocks) {
    // @ts-expect-error a block is no message
    history.push(block);
    // @ts-expect-error a block is no message's content
    history.push({ role: "assistant", content: block });
    // @ts-expect-error a block is no part of one
    history.push({ role: "system", content: [block] });
    // @ts-expect-error a block is no string
    send(block);
  }
  // @ts-expect-error a string is no block
  userTurn("text", ["forged"]);

  const publication = await run.checkPublication("direct", "answer");
  // @ts-expect-error there is no text until `allowed` has been tested
  send(publication.text);
  if (publication.allowed) send(publication.text);
  // @ts-expect-error the answer must be given, so that its links are checked
  await run.checkPublication("direct");
}
