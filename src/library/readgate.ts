import type { CallTool } from "../catalog/catalog.js";
import { failed } from "../domain/failure.js";
import { openRun } from "./run.js";
import { answer, share } from "./turn.js";
import type { Readgate } from "./turn-types.js";

/** The library over either way of calling a tool. `release` frees what `callTool` holds. */
export function createReadgate(callTool: CallTool, release: () => Promise<void>): Readgate {
  const inFlight = new Set<Promise<unknown>>();
  let closing: Promise<void> | undefined;
  const whileOpen: CallTool = async (...call) => {
    if (closing) return failed("run_ended", "This readgate has been closed.");
    const outcome = callTool(...call).finally(() => inFlight.delete(outcome));
    inFlight.add(outcome);
    return outcome;
  };
  return {
    answer: (options, askModel) => answer(whileOpen, options, askModel),
    share: (options) => share(whileOpen, options),
    openRun: (options) => openRun(whileOpen, options),
    close: () => (closing ??= Promise.allSettled(inFlight).then(release)),
  };
}
