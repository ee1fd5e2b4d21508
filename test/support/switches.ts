import type { Controls } from "../../src/domain/controls.js";

const author = () => ({ by: "test", atMs: Date.now() });

export const disable = (store: Controls) => store.setSwitch({ kind: "disabled" }, author());

export const revokeRun = (store: Controls, target: string) => store.setSwitch({ kind: "run", target }, author());

export const revokeRequester = (store: Controls, target: string) =>
  store.setSwitch({ kind: "requester", target }, author());

export const restoreRequester = (store: Controls, target: string) =>
  store.clearSwitch({ kind: "requester", target }, author());
