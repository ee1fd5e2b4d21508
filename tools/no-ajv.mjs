// The build puts this in place of the MCP SDK's shims for Node. Those load ajv to check the forms that a server has a
// client fill in, and readgate sends none.
export const { process } = globalThis;

export class DefaultJsonSchemaValidator {
  getValidator() {
    throw new Error("readgate is built without ajv. See tools/build.mjs.");
  }
}
