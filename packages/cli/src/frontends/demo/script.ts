import { DAYS } from './project.js';

type Call = [tool: string, args: object];

export interface Line {
  reasoning?: string;
  text?: string;
  calls?: Call[];
  /** Says it again and again, until a result shows that the guard has skipped the call. */
  stubborn?: true;
}

export const DEMO_TASK = 'Customers say that discounts are wrong. Fix the failing test.';

const RUN_TESTS: Call = ['bash', { command: 'node test.js' }];
const STEPS = [
  'See how far the damage goes',
  'Find where the discount is applied',
  'Fix it, and run the tests',
];

function planAfter(done: number): Call {
  const statusOf = (i: number) => (i < done ? 'completed' : i > done ? 'pending' : 'in_progress');
  return ['update_plan', { plan: STEPS.map((step, i) => ({ step, status: statusOf(i) })) }];
}

export const SCRIPT: Line[] = [
  { text: 'First I will see what fails.', calls: [planAfter(0), RUN_TESTS] },
  ...DAYS.map((day, i): Line => ({
    text: i === 0 ? 'The order logs should show how far this goes.' : undefined,
    calls: [['read_file', { path: `logs/${day}.log` }]],
  })),
  { calls: [planAfter(1)] },
  {
    reasoning: 'Every order is short by its discount in cents. The rule must be in a config file.',
    calls: [['read_file', { path: 'config/discounts.json' }]],
    stubborn: true,
  },
  {
    text: 'The guard is right: that file does not exist. I will search for the code instead.',
    calls: [['grep', { pattern: 'discount', path: 'src' }]],
  },
  {
    text: 'There it is: `total` subtracts the discount as **cents**, but it is a **percentage**.',
    calls: [
      planAfter(2),
      [
        'edit_file',
        {
          path: 'src/cart.js',
          edits: [{ old_text: 'sum - discount', new_text: 'sum * (1 - discount / 100)' }],
        },
      ],
    ],
  },
  { calls: [RUN_TESTS] },
  { calls: [planAfter(3)] },
  { text: 'Fixed `total` in `src/cart.js`: a discount is now a percentage. All three tests pass.' },
];

export const SUMMARY =
  'Goal: fix the failing discount test. `node test.js` expects 2699 and gets 2989. The order ' +
  'logs show each discount taken off as cents. Next: find where the discount is applied.';

export const ENCORE =
  'I am only a script, and that was all of it. Quit, and run `longhaul` to choose a real model.';
