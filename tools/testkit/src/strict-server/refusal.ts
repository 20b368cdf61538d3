/** Thrown where a real provider would refuse the request. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly code?: string,
    readonly status = 400,
  ) {
    super(message);
  }
}

export function refuseIf(isBroken: unknown, message: string, code?: string, status?: number): void {
  if (isBroken) throw new Refusal(message, code, status);
}

export const openAiError = ({ message, code }: Refusal) => ({
  error: { message, type: 'invalid_request_error', code },
});
