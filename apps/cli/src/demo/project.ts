export const TASK = "The tests fail. Find out why and fix it.";

export const PROJECT: Record<string, string> = {
  "package.json": '{ "name": "till", "type": "module", "scripts": { "test": "node till.test.js" } }\n',
  "till.js": `/** The price of a basket in cents, after a discount in percent. */
export function total(items, discount = 0) {
  const sum = items.reduce((cents, item) => cents + item.price * item.count, 0);
  return Math.round(sum - discount);
}
`,
  "till.test.js": `import { total } from "./till.js";

const basket = [{ price: 250, count: 2 }, { price: 1500, count: 1 }];
for (const [discount, expected] of [[0, 2000], [10, 1800]]) {
  const actual = total(basket, discount);
  console.log(\`\${actual === expected ? "pass" : "FAIL"}: \${discount}% off is \${actual}, expected \${expected}\`);
  if (actual !== expected) process.exitCode = 1;
}
`,
};
