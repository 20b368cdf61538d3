const SECRET_NAME = /auth|key|token|secret|cookie|sig/i;

/** The values among these headers or query parameters that are credentials, without any scheme. */
export function credentialsIn(fields: Record<string, string>): string[] {
  return Object.entries(fields)
    .filter(([name]) => SECRET_NAME.test(name))
    .map(([, value]) => value.replace(/^(Bearer|Basic) +/i, ''));
}
