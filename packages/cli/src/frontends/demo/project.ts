const CART = `/** The total of a cart, in cents. A discount is a percentage off the whole cart. */
export function total(items, discount = 0) {
  const sum = items.reduce((cents, item) => cents + item.price * item.quantity, 0);
  return Math.round(sum - discount);
}
`;

const TEST = `import { total } from './src/cart.js';

const cart = [
  { price: 1250, quantity: 2 },
  { price: 499, quantity: 1 },
];

function check(name, actual, expected) {
  const passed = actual === expected;
  console.log(passed ? \`ok    \${name}\` : \`FAIL  \${name}: expected \${expected}, got \${actual}\`);
  if (!passed) process.exitCode = 1;
}

check('an empty cart costs nothing', total([]), 0);
check('quantities are multiplied', total(cart), 2999);
check('a 10% discount', total(cart, 10), 2699);
`;

export const DAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];

/** A day of orders, all charged with the bug. Together the logs are more than the window holds. */
function orderLog(day: number): string {
  const lines = Array.from({ length: 64 }, (_, i) => {
    const sum = 900 + (((i + 1) * (day + 3) * 137) % 9000);
    const discount = [0, 10, 0, 25, 5][(i + day) % 5] ?? 0;
    return `order ${1000 * (day + 1) + i} sum=${sum} discount=${discount} charged=${sum - discount}\n`;
  });
  return lines.join('');
}

/** The scratch project, by path. */
export const DEMO_FILES: Record<string, string> = {
  'package.json': '{ "name": "shop", "type": "module" }\n',
  'src/cart.js': CART,
  'test.js': TEST,
  ...Object.fromEntries(DAYS.map((day, i) => [`logs/${day}.log`, orderLog(i)])),
};
