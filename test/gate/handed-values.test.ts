// The boundary on its own. boundary.test.ts has whole tools that try to get round it.
import { expect, test } from "vitest";
import { say } from "../../src/catalog/api.js";
import { Boundary } from "../../src/gate/access/boundary.js";

/** Gives what a tool was handed, or what `use` makes of it while the call is open. */
async function seenBy(given, use = (handed) => handed) {
  let seen;
  await new Boundary().run(given, async (handed) => {
    seen = await use(handed);
  });
  return seen;
}

test("a tool gets one frozen copy of each object, and plain values and pieces as they are", async () => {
  const shared = { id: 1 };
  const given = { list: [shared, null], shared, text: "a", piece: say.history };
  const handed = await seenBy(given);
  expect(handed).toEqual(given);
  expect([handed, handed.list, handed.shared].map(Object.isFrozen)).toEqual([true, true, true]);
  expect(handed.shared).not.toBe(shared);
  expect(handed.list[0]).toBe(handed.shared);
  expect(handed.piece).toBe(say.history);
});

test("an empty list is handed as one, and an instance's copy does not lead to its class", async () => {
  const handed = await seenBy({ list: [], instance: new (class Source {})() });
  expect([handed.list, Object.isFrozen(handed.list)]).toEqual([[], true]);
  expect(Object.getOwnPropertyNames(handed.instance)).toEqual([]);
});

test("a tool gets nothing that cannot be frozen", async () => {
  const given = { map: new Map([[1, 2]]), set: new Set([1]), bytes: Buffer.from("a") };
  expect(await seenBy(given)).toStrictEqual({ map: undefined, set: undefined, bytes: undefined });
});

test("methods and getters act on the original, a subclass's go first, and their results are copies too", async () => {
  class Counter {
    #count = 0;
    get state() {
      return { count: this.#count };
    }
    async add(step) {
      this.#count += step;
      return this.state;
    }
    name = () => "own";
    kind() {
      return "base";
    }
  }
  class Special extends Counter {
    override kind() {
      return "special";
    }
  }
  const use = async (counter) => [counter.state, await counter.add(2), counter.state, counter.kind(), counter.name()];
  const seen = await seenBy(new Special(), use);
  expect(seen).toEqual([{ count: 0 }, { count: 2 }, { count: 2 }, "special", "own"]);
  expect(seen.every(Object.isFrozen)).toBe(true);
});

test("what a tool returns is the gate's original, or else plain data that was never handed out", async () => {
  const boundary = new Boundary();
  const given = { own: { id: 1 }, echo: (value) => value };
  const [own, madeUp, echoed] = await boundary.run(given, async ({ own, echo }) => [own, { own }, echo({ id: 2 })]);
  expect(own).toBe(given.own);
  expect(madeUp.own).toBe(given.own);
  expect(echoed).toEqual({ id: 2 });
  expect([own, madeUp, echoed].map((value) => boundary.handedOut(value))).toEqual([true, false, false]);
});

test("a tool's own error, or a function that it returns, becomes an error without its words", async () => {
  for (const tool of [() => Promise.reject(new Error("KESTREL")), async () => ({ run() {} })])
    await expect(new Boundary().run({}, tool)).rejects.toThrow(/^A tool threw an error\. It is left out here/);
  await seenBy({ take() {} }, ({ take }) => expect(() => take(() => {})).toThrow("gave the gate a function"));
});

test.each(["now", "later"])(
  "an error that the gate throws %s is kept from the tool, and given to the log",
  async (when) => {
    const error = new Error("The store's password is wrong.");
    const given = {
      now() {
        throw error;
      },
      later: () => Promise.reject(error),
    };
    const told = await seenBy(given, (handed) => (async () => handed[when]())().catch(({ message }) => message));
    expect(told).toBe("The gate could not finish this step.");
    await expect(new Boundary().run(given, async (handed) => handed[when]())).rejects.toBe(error);
  },
);

test("nothing that a tool was handed works after its call", async () => {
  class Source {
    read = () => "KESTREL";
    get name() {
      return "KESTREL";
    }
  }
  const kept = await seenBy(new Source());
  for (const use of [kept.read, () => kept.name]) expect(use).toThrow("a call that has ended");
});

test("a tool's data cannot bring a prototype of its own", async () => {
  const taken = await new Boundary().run({}, async () => JSON.parse('{"__proto__": {"code": "refused"}}'));
  expect(Object.getPrototypeOf(taken)).toBe(Object.prototype);
});
