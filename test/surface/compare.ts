import fc from "fast-check";
import type { Surface } from "./observe.js";

const LOWER_BOUNDS = ["minimum", "exclusiveMinimum", "minLength", "minItems"];
const UPPER_BOUNDS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems"];

const valuesOf = (schema) => schema.enum ?? ("const" in schema ? [schema.const] : undefined);

/** A schema as a list of alternatives, each of one type. */
const formsOf = (schema) =>
  (schema.anyOf ?? schema.oneOf)?.flatMap(formsOf) ?? [schema.type].flat().map((type) => ({ ...schema, type }));

const holdsType = (wide, narrow) =>
  wide.type === undefined || wide.type === narrow.type || (wide.type === "number" && narrow.type === "integer");

/** Whether one pattern holds another cannot be decided in general, so a changed one is tried on samples of the old. */
function patternNarrowed(before, now) {
  if (now.pattern === undefined || now.pattern === before.pattern) return false;
  if (before.pattern === undefined) return true;
  const samples = fc.sample(fc.stringMatching(new RegExp(before.pattern, "u")), { seed: 1, numRuns: 500 });
  return samples.some((sample) => !new RegExp(now.pattern, "u").test(sample));
}

function inFields(before, now, path, compare) {
  const fields = Object.entries(before.properties ?? {}).flatMap(([name, schema]) =>
    now.properties?.[name] ? compare(schema, now.properties[name], `${path}.${name}`) : `${path}.${name} is gone`,
  );
  return [...fields, ...(before.items && now.items ? compare(before.items, now.items, `${path}[]`) : [])];
}

function inputFormBreaks(before, now, path): string[] {
  const tightened = [
    ...LOWER_BOUNDS.filter((bound) => now[bound] > (before[bound] ?? -Infinity)),
    ...UPPER_BOUNDS.filter((bound) => now[bound] < (before[bound] ?? Infinity)),
    ...(patternNarrowed(before, now) ? ["pattern"] : []),
    ...(now.format !== undefined && now.format !== before.format ? ["format"] : []),
    ...(valuesOf(now) && !valuesOf(before)?.every((value) => valuesOf(now).includes(value)) ? ["enum"] : []),
  ];
  const required = (now.required ?? []).filter((name) => !before.required?.includes(name));
  return [
    ...tightened.map((keyword) => `${path} has a narrower ${keyword}`),
    ...required.map((name) => `${path}.${name} is newly required`),
    ...inFields(before, now, path, inputBreaks),
  ];
}

/** Whatever was accepted must still be. */
function inputBreaks(before, now, path): string[] {
  return formsOf(before).flatMap((form) => {
    const tries = formsOf(now)
      .filter((other) => holdsType(other, form))
      .map((other) => inputFormBreaks(form, other, path));
    return tries.find((breaks) => breaks.length === 0) ?? tries[0] ?? `${path} no longer takes ${form.type}`;
  });
}

/** Whatever was given must still be, with the same type. */
function outputBreaks(before, now, path): string[] {
  return formsOf(now).flatMap((form) => {
    const earlier = formsOf(before).find((other) => holdsType(other, form));
    if (!earlier) return `${path} may now be ${form.type}`;
    const optional = (earlier.required ?? []).filter(
      (name) => form.properties?.[name] && !form.required?.includes(name),
    );
    const dropped = (valuesOf(earlier) ?? []).filter((value) => valuesOf(form)?.includes(value) === false);
    return [
      ...optional.map((name) => `${path}.${name} may now be absent`),
      ...dropped.map((value) => `${path} is never ${value}`),
      ...inFields(earlier, form, path, outputBreaks),
    ];
  });
}

/** What a program written against `released` could no longer rely on. Growth is no break. */
export function breaks(released: Surface, current: Surface): string[] {
  const inTools = Object.entries(released.tools).flatMap(([name, before]) => {
    const now = current.tools[name];
    if (!now) return `${name} is gone`;
    return [
      ...inputBreaks(before.inputSchema, now.inputSchema, name),
      ...(before.outputSchema ? outputBreaks(before.outputSchema, now.outputSchema ?? {}, `${name}'s result`) : []),
    ];
  });
  return [...inTools, ...released.facts.filter((fact) => !current.facts.includes(fact)).map((fact) => `Lost: ${fact}`)];
}
