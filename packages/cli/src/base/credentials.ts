const SECRET_NAME = /auth|key|token|secret|cookie|sig/i;

/** The values among these headers or query parameters that are credentials, without any scheme. */
export function credentialsIn(fields: Record<string, string>): string[] {
  return Object.entries(fields)
    .filter(([name]) => SECRET_NAME.test(name))
    .map(([, value]) => value.replace(/^(Bearer|Basic) +/i, ''));
}

/** A URL that is fit to show: a login or a query may hold a key. */
export function maskedUrl(url: string): string {
  return url.replace(/\/\/[^/]*@/, '//…@').replace(/\?.*/, '?…');
}
