/** Editors write `${env:NAME}` in their lists of MCP servers. */
const REFERENCE = /\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** Fills `${NAME}` and `${NAME:-fallback}` into each value. `onUnset` stands in where neither serves. */
export function fillVariables(
  fields: Record<string, string>,
  env: NodeJS.ProcessEnv,
  onUnset: (name: string) => string,
): Record<string, string> {
  const valueOf = (_: string, name: string, fallback?: string) =>
    env[name] || (fallback ?? env[name] ?? onUnset(name));
  return Object.fromEntries(
    Object.entries(fields).map(([key, text]) => [key, text.replace(REFERENCE, valueOf)]),
  );
}
