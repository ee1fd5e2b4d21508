import type { Dialect } from "./driver.js";

/** A version 2 server stops by itself on a newer store, since it reads the version in every call. */
export const version3 = (_dialect: Dialect): string[] => [];
