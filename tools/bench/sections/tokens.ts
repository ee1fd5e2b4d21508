import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { figure, table } from "../measure.js";
import { checkHolds, staged, type ThreadReader } from "../stage.js";
import type { TalkChannel, TalkMessage } from "../talk/index.js";
import { talkingCompany } from "../workspace.js";
import { HEAD, row, startAll } from "./compare.js";

const PAGE = 50;

/** One call, and the messages that its answer must hold. */
interface Read {
  send(server: ThreadReader): Promise<string>;
  messages: TalkMessage[];
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** Catching up on a channel: its newest messages, and then each thread that starts among them. */
function catchUp({ id: channel, messages }: TalkChannel): { history: Read; threads: Read[] } {
  const newest = messages
    .filter(({ thread }) => !thread)
    .sort((a, b) => a.ts.localeCompare(b.ts))
    .slice(-PAGE);
  const threads = newest.map(
    ({ ts }): Read => ({
      send: (server) => server.thread({ channel, ts }),
      messages: messages.filter((message) => (message.thread ?? message.ts) === ts),
    }),
  );
  return {
    history: { send: (server) => server.history(channel), messages: newest },
    threads: threads.filter((read) => read.messages.length > 1),
  };
}

async function tokensOf(server: ThreadReader, reads: Read[]): Promise<number> {
  let total = 0;
  for (const { send, messages } of reads) {
    const answer = await send(server);
    checkHolds(
      answer,
      messages.map(({ said }) => said),
    );
    total += countTokens(answer);
  }
  return total;
}

export function tokens(): Promise<string> {
  const { workspace, channels } = talkingCompany();
  const catchUps = channels.map(catchUp);
  const histories = catchUps.map(({ history }) => history);
  const threads = catchUps.flatMap((each) => each.threads);
  return staged(workspace, 0, async (stage) => {
    const servers = await startAll(stage);

    async function perMessage(name: string, reads: Read[]): Promise<string[]> {
      const texts = reads.flatMap(({ messages }) => messages.map(({ text }) => text));
      const totals = await Promise.all(servers.map((server) => tokensOf(server, reads)));
      const bare = figure(sum(texts.map((text) => countTokens(text))) / texts.length);
      return row(
        `${name} (${figure(texts.length)} messages; text alone: ${bare})`,
        totals.map((total) => total / texts.length),
      );
    }

    const lists = await Promise.all(servers.map(async ({ client }) => (await client.listTools()).tools));
    return table(HEAD, [
      await perMessage("Tokens per message", [...histories, ...threads]),
      await perMessage(`In ${histories.length} histories`, histories),
      await perMessage(`In ${threads.length} threads`, threads),
      row(
        "Tokens in the agent's tool list",
        lists.map((tools) => countTokens(JSON.stringify(tools))),
      ),
      ["Tools in that list", ...lists.map(({ length }) => String(length))],
    ]);
  });
}
