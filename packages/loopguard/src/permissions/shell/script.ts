import { type Command, forEachChild, parse, type Redirect, type SyntaxNode } from 'unbash';
import { resolve } from '../../node.js';
import { isFolder } from '../disk.js';
import { type Arg, type Need, unknown } from '../need.js';
import { quote } from '../verdict.js';
import { commandNeeds, pathNeeds } from './command.js';
import { hiddenEffect } from './hidden.js';
import { expand } from './words.js';

/** The folders that the shell may be in after a command, if it succeeded and if it failed. */
interface Outcome {
  ok: string[];
  failed: string[];
}

const MAX_NESTING = 8;
/** The parser reads a substitution's text again at each level, so depth costs its square. */
const MAX_DEPTH = 100;
const MAX_FOLDERS = 16;

/** Lists the commands that a script would run and the paths that it would read and write. */
export function shellNeeds(source: string, cwd: string, nesting = 0): Need[] {
  if (nesting > MAX_NESTING) return [unknown(TOO_DEEP)];
  const reader = new ScriptReader(cwd, nesting);
  try {
    reader.visit(parse(source), [cwd], false);
  } catch (error) {
    if ((error as Error).name !== 'RangeError') throw error;
    reader.needs.push(unknown(TOO_DEEP));
  }
  return reader.needs;
}

class ScriptReader {
  readonly needs: Need[] = [];
  #depth = 0;

  constructor(
    private readonly start: string,
    private readonly nesting: number,
  ) {}

  visit(node: SyntaxNode, folders: string[], piped: boolean): Outcome {
    if (this.#depth >= MAX_DEPTH) {
      this.needs.push(unknown(TOO_DEEP));
      return { ok: folders, failed: folders };
    }
    this.#depth++;
    const outcome = this.#read(node, folders, piped);
    this.#depth--;
    return outcome;
  }

  #read(node: SyntaxNode, folders: string[], piped: boolean): Outcome {
    const hidden = hiddenEffect(node);
    if (hidden) this.needs.push(unknown(hidden));
    const unmoved = { ok: folders, failed: folders };

    switch (node.type) {
      case 'Command':
        return this.#command(node, folders, piped);
      case 'Redirect':
        for (const cwd of folders) this.needs.push(...redirectNeeds(node, cwd));
        break;
      case 'Redirected':
        for (const redirect of node.redirects) this.visit(redirect, folders, false);
        return this.visit(node.command, folders, piped);
      case 'Statement': {
        const outcome = this.visit(node.command, folders, piped);
        return node.background ? unmoved : outcome;
      }
      case 'AndOr':
        return node.commands.reduce<Outcome>((before, command, index) => {
          if (index === 0) return this.visit(command, folders, piped);
          const and = node.operators[index - 1] === '&&';
          const reached = and ? before.ok : before.failed;
          // However sure a `cd` is to succeed, what follows `||` is still judged.
          const { ok, failed } = this.visit(command, reached.length > 0 ? reached : folders, piped);
          if (reached.length === 0) return before;
          return and
            ? { ok, failed: this.#union(before.failed, failed) }
            : { ok: this.#union(before.ok, ok), failed };
        }, unmoved);
      case 'Pipeline': {
        const ends = node.commands.map((part, index) =>
          this.visit(part, folders, piped || index > 0),
        );
        return ends.length === 1 && ends[0] ? this.#either(ends[0]) : unmoved;
      }
      case 'Script':
      case 'CompoundList':
        return node.commands.reduce<Outcome>(
          (before, statement) => this.visit(statement, this.#either(before).ok, piped),
          unmoved,
        );
      case 'BraceGroup':
        return this.visit(node.body, folders, piped);
      case 'If':
      case 'Elif':
      case 'Case':
      case 'CaseItem':
        return this.#branches(node, folders, piped);
      case 'For':
      case 'While':
      case 'ArithmeticFor': {
        const outcome = this.#branches(node, folders, piped);
        if (outcome.ok.length > folders.length) this.needs.push(LOST);
        return outcome;
      }
    }
    // What is left runs in a subshell, or runs nothing but the substitutions in it.
    forEachChild(node, (child) => this.visit(child, folders, piped));
    return unmoved;
  }

  /** Any of the node's parts may have run. */
  #branches(node: SyntaxNode, folders: string[], piped: boolean): Outcome {
    let all = folders;
    forEachChild(node, (child) => {
      const { ok, failed } = this.visit(child, all, piped);
      all = this.#union(all, ok, failed);
    });
    return { ok: all, failed: all };
  }

  #command(node: Command, folders: string[], piped: boolean): Outcome {
    const outcomes = folders.map((cwd): Outcome => {
      const words = (node.name ? [node.name, ...node.args] : []).flatMap((w) => expand(w, cwd));
      const variables = node.prefix
        .filter((part) => part.type === 'Assignment')
        // Alone, `name=value` sets a variable that only an expansion can see, and those ask.
        .filter(({ name }) => node.name !== undefined || !/^[a-z][a-z\d]*$/.test(name))
        .flatMap((assignment) => expand(assignment, cwd));

      const target = variables.length === 0 ? cdTarget(words) : undefined;
      if (target !== undefined) {
        const path = resolve(cwd, target);
        this.needs.push({ kind: 'run', env: [], words, implied: true });
        this.needs.push({ kind: 'read', path, namesOnly: true, implied: true });
        return { ok: [path], failed: isFolder(path) ? [] : [cwd] };
      }
      const script = (source: string) => shellNeeds(source, cwd, this.nesting + 1);
      const fed = piped || node.redirects.some(({ operator }) => operator.startsWith('<'));
      this.needs.push(...commandNeeds(variables, words, { cwd, piped: fed, script, depth: 0 }));
      if (/^(ba|da|z)?sh$/.test(words[0]?.text ?? '')) this.needs.push(...script(inputOf(node)));
      return { ok: [cwd], failed: [cwd] };
    });
    forEachChild(node, (child) => this.visit(child, folders, false));
    return {
      ok: this.#union(...outcomes.map(({ ok }) => ok)),
      failed: this.#union(...outcomes.map(({ failed }) => failed)),
    };
  }

  #either({ ok, failed }: Outcome): Outcome {
    const all = this.#union(ok, failed);
    return { ok: all, failed: all };
  }

  #union(...lists: string[][]): string[] {
    const all = [...new Set(lists.flat())];
    if (all.length <= MAX_FOLDERS) return all;
    this.needs.push(LOST);
    return [this.start];
  }
}

const TOO_DEEP = 'The command is too long or too deeply nested to check.';
const LOST = unknown('Which folder the commands run in cannot be followed.', ['read', 'edit']);

/** The folder of a plain `cd FOLDER`. */
function cdTarget([program, target, ...rest]: Arg[]): string | undefined {
  const plain = program?.text === 'cd' && target?.known && rest.length === 0;
  return plain && !target.text.startsWith('-') ? target.text : undefined;
}

/** The text of a command's here-documents. */
const inputOf = ({ redirects }: Command): string =>
  redirects
    .map((redirect) => {
      if (redirect.type === 'HereDoc') return redirect.body.text;
      return redirect.type === 'HereString' ? (redirect.target?.value ?? '') : '';
    })
    .join('\n');

function redirectNeeds({ operator, target }: Redirect, cwd: string): Need[] {
  if (!target) return [unknown(`The redirect ${quote(operator)} has no target.`)];
  if (operator.endsWith('&') && /^(\d+-?|-)$/.test(target.text)) return [];
  if (target.parts?.length === 1 && target.parts[0]?.type === 'ProcessSubstitution') return [];
  return expand(target, cwd).flatMap((arg) => [
    ...(operator.includes('<') ? pathNeeds({ kind: 'read', arg }, cwd) : []),
    ...(operator.includes('>') ? pathNeeds({ kind: 'edit', arg }, cwd) : []),
  ]);
}
