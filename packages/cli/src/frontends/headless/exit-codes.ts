import type { EndReason } from '@longhaul/core';

export const EXIT_CODES: Record<EndReason, number> = {
  done: 0,
  error: 1,
  loop: 3,
  limit: 4,
  idle: 5,
  blocked: 6,
  interrupted: 130,
};
