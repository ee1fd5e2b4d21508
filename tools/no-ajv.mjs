// The build puts this in place of the MCP server's JSON Schema validator, which readgate never uses.
export class AjvJsonSchemaValidator {
  getValidator() {
    throw new Error("readgate is built without ajv. See tools/build.mjs.");
  }
}
