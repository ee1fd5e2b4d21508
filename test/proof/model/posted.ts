// Judges the names that the server adds to an answer, in place of the ids that the model wrote.
import assert from "node:assert/strict";
import { idOf, type Run } from "./memory.js";
import { audienceOf, type Destination, isDenied, isMember, type Person, seesInSlack } from "./oracle.js";
import { CANARY, type Model, type Place } from "./workspace.js";

export const canariesIn = (...values: unknown[]): string[] => JSON.stringify(values).match(CANARY) ?? [];

/** Each word that the model had not read must be a name that every reader could learn in Slack. */
export function assertNamesMayGo(model: Model, { task, requester }: Run, words: string[], to: Destination): void {
  for (const word of words.filter((each) => !task.words.has(each))) {
    const { kind, place, person } = model.canaries.get(word);
    assert(kind === "name" || kind === "person", `Leak: a ${kind} was added to an answer.`);
    assert(!place || !isDenied(model, place), `Leak: ${place?.id} is denied, and an answer names it.`);
    const meetsThem = (reader: Person, where: Place) =>
      (where === to || seesInSlack(reader, where)) && (where.everMembers.has(person.id) || where.author === person);
    const knows = (reader: Person) =>
      place
        ? place === to || seesInSlack(reader, place)
        : isMember(reader) || [reader, requester].includes(person) || model.places.some((at) => meetsThem(reader, at));
    const blind = audienceOf(model, to, requester).find((reader) => !knows(reader));
    assert(!blind, `Leak: an answer gives the name of ${(place ?? person).id} to ${blind?.id} in ${idOf(to)}.`);
  }
}
