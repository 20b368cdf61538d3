// Permissions and the console prompt need Node; the detector and the guard do not. Node's modules
// are looked up rather than imported, so that the package also bundles and loads where there are none.

const host = (globalThis as { process?: Partial<NodeJS.Process> }).process;
const builtin = host?.getBuiltinModule ?? ((() => ({})) as NodeJS.Process['getBuiltinModule']);

export const { lstatSync, readdirSync, readlinkSync, realpathSync, statSync } = builtin('fs');
export const { basename, dirname, isAbsolute, join, relative, resolve, sep } = builtin('path');
export const homedir = (): string => builtin('os').homedir();
export const readline = () => builtin('readline');
export const platform = host?.platform;

/** Says so at once, and not at the first call, if a part of the package cannot work here. */
export function requireNode(part: string): void {
  if (!host?.getBuiltinModule) throw new Error(`${part} needs Node.js 20.19 or later.`);
}
