import type * as z from "zod";
import { type Failed, failed, type Outcome } from "../domain/failure.js";
import { ok } from "../domain/result.js";
import type { Answer } from "../gate/call.js";
import type { Gate, Host, Reader } from "../gate/gate.js";

const MAX_ECHOED_KEY = 40;

/** Who is calling. A transport decides this from the connection or the bearer, never from a tool's arguments. */
export type Caller = { role: "host" } | { role: "agent"; key: string };

export interface ToolResult extends Pick<Answer, "images"> {
  /** The text parts, in order. */
  parts: string[];
  /** A host tool's structured result. It never holds Slack text. */
  data?: Record<string, unknown>;
}

export interface Scopes {
  /** Without one of these Slack scopes the tool cannot work. */
  required: readonly string[];
  /** Without one of these it loses one feature. */
  optional: readonly string[];
}

interface Definition<Input> {
  name: string;
  description: string;
  scopes: Scopes;
  input: Input;
}

export interface Tool extends Definition<z.ZodObject> {
  role: Caller["role"];
  output?: z.ZodObject;
  call(gate: Gate, caller: Caller, args: unknown): Promise<Outcome<ToolResult>>;
}

/** The same for a tool that does not exist and for one that is not this caller's. */
export const noSuchTool = (): Failed => failed("invalid_arguments", "tool: there is no such tool for this caller.");

function problemOf(issue: z.core.$ZodIssue): string {
  if (issue.code !== "unrecognized_keys") return `${issue.path.join(".") || "arguments"}: ${issue.message}`;
  const key = (issue.keys[0] ?? "").slice(0, MAX_ECHOED_KEY).replace(/[^\w-]/g, "?");
  return `${key}: this tool takes no such argument.`;
}

function parse<Input extends z.ZodObject>(input: Input, args: unknown): Outcome<z.output<Input>> {
  const parsed = input.safeParse(args ?? {}, {
    error: (issue) => (issue.input === undefined ? "required." : undefined),
  });
  if (parsed.success) return ok(parsed.data);
  return failed("invalid_arguments", parsed.error.issues.slice(0, 3).map(problemOf).join(" "));
}

/** The handler gets governed reads, never a Slack client. */
export function agentTool<Input extends z.ZodObject>({
  run,
  ...definition
}: Definition<Input> & { run(args: z.output<Input>, read: Reader): Promise<Outcome<Answer>> }): Tool {
  return {
    ...definition,
    role: "agent",
    async call(gate, caller, args) {
      if (caller.role !== "agent") return noSuchTool();
      const parsed = parse(definition.input, args);
      const answer = parsed.ok ? await run(parsed.value, gate.reader(definition.name, caller.key)) : parsed;
      return answer.ok ? ok({ parts: [answer.value.text], images: answer.value.images }) : answer;
    },
  };
}

/** Without `parts`, the result's text is its data as JSON. */
export function hostTool<Input extends z.ZodObject, Output extends z.ZodObject>({
  run,
  ...definition
}: Definition<Input> & {
  output: Output;
  run(args: z.output<Input>, host: Host): Promise<Outcome<{ data: z.output<Output>; parts?: string[] }>>;
}): Tool {
  return {
    ...definition,
    role: "host",
    async call(gate, caller, args) {
      if (caller.role !== "host") return noSuchTool();
      const parsed = parse(definition.input, args);
      const result = parsed.ok ? await run(parsed.value, gate.host(definition.name)) : parsed;
      if (!result.ok) return result;
      const data = Object.fromEntries(Object.entries(result.value.data).filter(([, value]) => value !== undefined));
      return ok({ data, parts: result.value.parts ?? [JSON.stringify(data)] });
    },
  };
}
