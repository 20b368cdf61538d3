// ESLint rules on the imports within one package. Type imports and lazy imports count like others.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import ts from 'typescript';

/** @import { Rule } from 'eslint' */

/** @type {(file: string, specifier: string) => string} */
const targetOf = (file, specifier) => resolve(dirname(file), specifier.replace(/\.js$/, '.ts'));

/**
 * Calls `check` with the file that each relative import names, and reports what it returns.
 * @type {(context: Rule.RuleContext, check: (target: string) => string | undefined) => Rule.RuleListener}
 */
const onImports = (context, check) => ({
  Literal(node) {
    const isSpecifier = 'source' in node.parent && node.parent.source === node;
    const specifier = isSpecifier ? String(node.value) : '';
    const message = specifier.startsWith('.') && check(targetOf(context.filename, specifier));
    if (message) context.report({ node, message });
  },
});

/**
 * `rows` go from the top down. A folder imports only from itself and from the rows below it.
 * @type {Rule.RuleModule}
 */
const layers = {
  meta: { schema: [{ type: 'object' }] },
  create(context) {
    const { root, rows } = /** @type {{ root: string, rows: string[][] }} */ (context.options[0]);
    // The files at the root are one layer, named "".
    const layerOf = (file = '') => dirname(relative(root, file)).replace(/^\.$|\/.*/, '');
    const rowOf = (layer = '') => rows.findIndex((row) => row.includes(layer));
    const from = layerOf(context.filename);
    return onImports(context, (target) => {
      const to = layerOf(target);
      if (rowOf(from) < 0) return `${from}/ is in no layer. See docs/architecture.md.`;
      if (to === from || rowOf(to) > rowOf(from)) return undefined;
      return `${from}/ may import only from the layers below it, and ${to}/ is not one.`;
    });
  },
};

const imports = new Map();

/** @type {(file: string) => string[]} */
function importsOf(file) {
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  if (imports.get(file)?.text !== text) {
    const names = ts.preProcessFile(text).importedFiles.map(({ fileName }) => fileName);
    const files = names.filter((name) => name.startsWith('.')).map((name) => targetOf(file, name));
    imports.set(file, { text, files });
  }
  return imports.get(file).files;
}

/**
 * The shortest chain of imports from one file to another.
 * @type {(from: string, to: string) => string[] | undefined}
 */
function chain(from, to) {
  const chains = new Map([[from, [from]]]);
  for (const [file, path] of chains) {
    if (file === to) return path;
    for (const next of importsOf(file)) if (!chains.has(next)) chains.set(next, [...path, next]);
  }
  return undefined;
}

/** @type {Rule.RuleModule} */
const noCircle = {
  create: (context) =>
    onImports(context, (target) => {
      const circle = chain(target, context.filename);
      const names = circle?.map((file) => relative(dirname(context.filename), file));
      return names && `This import goes round in a circle: ${names.join(' → ')}`;
    }),
};

export default { rules: { layers, 'no-circle': noCircle } };
