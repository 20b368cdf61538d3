// The bundle has this in place of the SDK's shims for Node, which bring in all of Ajv. The SDK
// would use that only on a tool's output schema, and `callTool` gives it none.
export const CORS_IS_POSSIBLE = false;

export class DefaultJsonSchemaValidator {
  getValidator(): never {
    throw new Error('Longhaul checks no output schema');
  }
}
