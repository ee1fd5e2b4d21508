import type * as z from "zod";
import { type Failed, type Failure, failed, type Outcome } from "../domain/failure.js";
import { ok } from "../domain/result.js";
import type { Handed } from "../gate/access/boundary.js";
import type { Answer } from "../gate/access/release.js";
import type { Read, ReadRequest } from "../gate/access/request.js";
import type { HostCalls, ToolGate } from "../gate/gate.js";
import type { Block, Image } from "../quote/fence.js";
import { type Arguments, schemaOf, type Takes } from "./agent-arguments.js";
import { normaliseArguments } from "./arguments.js";

const MAX_ECHOED_KEY = 40;

/** Who is calling. A transport decides this from the connection or the bearer, never from a tool's arguments. */
export type Caller = { role: "host"; name?: string } | { role: "agent"; key: string };

export interface ToolResult {
  /** The text parts, in order. */
  parts: string[];
  images?: Image[];
  /** A host tool's structured result. It never holds Slack text. */
  data?: Record<string, unknown>;
}

export interface SlackScopes {
  /** Without one of these Slack scopes the tool cannot work. */
  required: readonly string[];
  /** Without one of these it loses one feature. */
  optional: readonly string[];
}

interface Definition {
  name: string;
  description: string;
  scopes: SlackScopes;
}

export interface Tool extends Definition {
  input: z.ZodObject;
  role: Caller["role"];
  output?: z.ZodObject;
  call(gate: ToolGate, caller: Caller, args: unknown, signal?: AbortSignal): Promise<Outcome<ToolResult>>;
}

/** A tool that is not this caller's gets the same answer as one that does not exist. */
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

export interface AgentTool<Taken extends Takes> extends Definition {
  takes: Taken;
  /** Chooses what to show of the values that the gate hands it. The gate makes, records and releases the result. */
  run(args: Arguments<Taken>, slack: Handed<ReadRequest>): Promise<Handed<Outcome<Answer>>>;
}

/** Serves an agent's tool. Its description is copied now, so that the tool cannot put Slack's text in it later. */
export function behindGate<Taken extends Takes>({ name, description, scopes, takes, run }: AgentTool<Taken>): Tool {
  const input = schemaOf(takes);
  return {
    ...structuredClone({ name, description, scopes }),
    input,
    role: "agent",
    async call(gate, caller, given, signal) {
      if (caller.role !== "agent") return noSuchTool();
      const parsed = parse(input, normaliseArguments(input, given));
      if (!parsed.ok) return parsed;
      const args = parsed.value;
      const choose: Read["choose"] = (slack) => run(structuredClone(args) as Arguments<Taken>, slack);
      const block = await gate.read(name, caller.key, { args, choose }, signal);
      return block.ok ? ok({ parts: [block.value.text], images: block.value.images }) : block;
    },
  };
}

type CamelCase<Name> = Name extends "retry_after"
  ? "retryAfterSeconds"
  : Name extends `${infer First}_${infer Rest}`
    ? `${First}${Capitalize<CamelCase<Rest>>}`
    : Name;
type CamelCased<Fields> = { [Name in keyof Fields as CamelCase<Name>]: Fields[Name] };

/** The name that the gate and the library have for a host tool's field. */
export const inCamelCase = (name: string): string =>
  name === "retry_after" ? "retryAfterSeconds" : name.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase());

interface HostTool<Input extends z.ZodObject, Output extends z.ZodObject> extends Definition {
  input: Input;
  output: Output;
  /**
   * Takes and returns the fields in camel case. Only the fields of `output` leave. Without `blocks`, the result's text
   * is those fields as JSON. `keyName` is the name of the host's key, if it has one.
   */
  run(
    args: CamelCased<z.output<Input>>,
    host: HostCalls,
    keyName?: string,
  ): Promise<Outcome<CamelCased<z.output<Output>> & { blocks?: (Block | Failure)[] }>>;
}

export function hostTool<Input extends z.ZodObject, Output extends z.ZodObject>(tool: HostTool<Input, Output>): Tool {
  const { run, ...definition } = tool;
  return {
    ...definition,
    role: "host",
    async call(gate, caller, given, signal) {
      if (caller.role !== "host") return noSuchTool();
      const parsed = parse(tool.input, given);
      if (!parsed.ok) return parsed;
      const args = Object.fromEntries(Object.entries(parsed.value).map(([name, value]) => [inCamelCase(name), value]));
      const result = await run(args as CamelCased<z.output<Input>>, gate.host(tool.name, signal), caller.name);
      if (!result.ok) return result;
      const values: Record<string, unknown> = result.value;
      const fields = Object.keys(tool.output.shape).map((name) => [name, values[inCamelCase(name)]]);
      const data = Object.fromEntries(fields.filter(([, value]) => value !== undefined));
      const parts = result.value.blocks?.map((block) => ("code" in block ? block.message : block.text));
      return ok({ data, parts: parts ?? [JSON.stringify(data)] });
    },
  };
}
