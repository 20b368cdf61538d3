import ts from 'typescript';
import type { Package } from './packages.js';

const printer = ts.createPrinter({ removeComments: true });
const FENCE = '```';

/**
 * A package's public surface, from its built types: for each entry point, the exports by name
 * and their declarations; then the types that those refer to, and that are public through them.
 */
export function apiReport({ manifest, folder, entries }: Package): string {
  const options = { module: ts.ModuleKind.NodeNext, types: [], noLib: true };
  const program = ts.createProgram(
    entries.map(({ types }) => types),
    options,
  );
  const checker = program.getTypeChecker();
  const resolve = (symbol: ts.Symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  const isOwn = (node: ts.Node) => node.getSourceFile().fileName.startsWith(`${folder}/dist/`);
  const statementsOf = (symbol: ts.Symbol) =>
    (symbol.declarations ?? []).flatMap(topStatement).filter(isOwn).map(withoutPrivates);

  const exported = new Set<ts.Symbol>();
  const sections = entries.map(({ specifier, types }) => {
    const file = program.getSourceFile(types);
    const module = file && checker.getSymbolAtLocation(file);
    if (!module) throw new Error(`${types} is missing or exports nothing. Run npm run build.`);
    const symbols = checker.getExportsOfModule(module).sort(byName);
    for (const symbol of symbols) exported.add(resolve(symbol));
    const declarations = symbols.map((symbol) => {
      const kind = isValue(symbol, resolve(symbol)) ? 'value' : 'type';
      return [`// ${kind} ${symbol.name}`, ...statementsOf(resolve(symbol)).map(print)].join('\n');
    });
    return section(specifier, declarations);
  });

  // A set's iterator also visits what is added on the way.
  const reached = new Set(exported);
  const visit = (node: ts.Node): void => {
    const symbol = ts.isIdentifier(node) && checker.getSymbolAtLocation(node);
    if (symbol) reached.add(resolve(symbol));
    ts.forEachChild(node, visit);
  };
  for (const symbol of reached) for (const { node } of statementsOf(symbol)) visit(node);
  const unexported = [...reached].filter((symbol) => !exported.has(symbol)).sort(byName);
  const referenced = unexported.flatMap(statementsOf).map(print);
  if (referenced.length > 0) sections.push(section('Referred to, but not exported', referenced));

  const preface =
    'Written by `npm run check:api -- --update`. Nothing here may go or change meaning.';
  return `${[`# API of ${manifest.name}`, preface, ...sections].join('\n\n')}\n`;
}

/** The exports that a report lists, such as `@longhaul/core: value EventBus`. */
export function exportsIn(report: string): string[] {
  return report.split(/^## /m).flatMap((part) => {
    const [specifier] = part.split('\n', 1);
    const names = part.match(/(?<=^\/\/ )(value|type) \S+$/gm) ?? [];
    return names.map((name) => `${specifier}: ${name}`);
  });
}

/** Whether it exists at run time: `export type { SomeClass }` does not. */
function isValue(alias: ts.Symbol, target: ts.Symbol): boolean {
  const isTypeOnly = alias.declarations?.some(ts.isTypeOnlyExportDeclaration);
  return !isTypeOnly && (target.flags & ts.SymbolFlags.Value) !== 0;
}

/** The statement that a top-level declaration is; nothing for a member or a parameter. */
function topStatement(declaration: ts.Declaration): ts.Node[] {
  const node = ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration;
  return node.parent && ts.isSourceFile(node.parent) ? [node] : [];
}

function withoutPrivates(node: ts.Node): { node: ts.Node; file: ts.SourceFile } {
  const file = node.getSourceFile();
  if (!ts.isClassDeclaration(node)) return { node, file };
  const { modifiers, name, typeParameters, heritageClauses, members } = node;
  const visible = members.filter(
    (member) =>
      !(member.name && ts.isPrivateIdentifier(member.name)) &&
      !(ts.getCombinedModifierFlags(member) & ts.ModifierFlags.Private),
  );
  const parts = [modifiers, name, typeParameters, heritageClauses, visible] as const;
  return { node: ts.factory.updateClassDeclaration(node, ...parts), file };
}

function print({ node, file }: ReturnType<typeof withoutPrivates>): string {
  return printer
    .printNode(ts.EmitHint.Unspecified, node, file)
    .replace(/^(export )?(declare )?/, '')
    .replace(/import\("\.[^"]*"\)\./g, '');
}

function section(title: string, declarations: string[]): string {
  return `## ${title}\n\n${FENCE}ts\n${declarations.join('\n\n')}\n${FENCE}`;
}

function byName(a: ts.Symbol, b: ts.Symbol): number {
  return a.name.localeCompare(b.name, 'en');
}
