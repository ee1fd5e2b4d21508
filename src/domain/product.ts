/** A test holds the version to that of package.json. */
export const PRODUCT = { name: "readgate", version: "0.3.0" };
