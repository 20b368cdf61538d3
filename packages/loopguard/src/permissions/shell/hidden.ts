import type { SyntaxNode } from 'unbash';
import { quote } from '../verdict.js';
import { EXIT_STATUS } from './words.js';

const ARITHMETIC_TEST = /^-(eq|ne|lt|le|gt|ge|v|R)$/;

/**
 * Says why a piece of syntax may do more than it shows. Bash evaluates a variable's value in
 * arithmetic and in subscripts, and a value such as `a[$(command)]` then runs the command.
 */
export function hiddenEffect(node: SyntaxNode): string | undefined {
  const evaluates = (text: string) => `What ${quote(text)} evaluates cannot be known.`;
  switch (node.type) {
    case 'Script':
      return node.errors?.[0] && `The command cannot be parsed: ${node.errors[0].message}.`;
    case 'CommandExpansion':
    case 'ProcessSubstitution':
      // `${ command; }` runs in the shell itself, where it can change folder.
      return node.script && !node.text.startsWith('${') ? undefined : evaluates(node.text);
    case 'Function':
      return `The function ${quote(node.name.text)} changes what later commands mean.`;
    case 'Coproc':
    case 'Select':
    case 'FileDescriptorVariable':
      return 'The command sets variables in a way that cannot be followed.';
    case 'For':
      // `for PATH in …` is an assignment too.
      return /^([a-z][a-z\d]*|_)$/.test(node.name.text)
        ? undefined
        : evaluates(`for ${node.name.text}`);
    case 'ArithmeticWord':
      return /^\d+$/.test(node.value) ? undefined : evaluates(node.value);
    case 'ArithmeticCommandExpansion':
      return evaluates(node.text);
    case 'Assignment':
      return node.index || node.value.type === 'ArrayValue' ? evaluates(node.text) : undefined;
    case 'TestUnary':
    case 'TestBinary':
      return ARITHMETIC_TEST.test(node.operator) ? evaluates(`[[ ${node.operator} ]]`) : undefined;
    case 'ParameterExpansion': {
      if (EXIT_STATUS.test(node.text)) return undefined;
      const { index, prefix, operation } = node;
      const plain = !operation || /^(:?[-+?]|##?|%%?|\/[/#%]?)$/.test(operation.operator);
      return plain && !index && prefix !== '!' ? undefined : evaluates(node.text);
    }
    default:
      return undefined;
  }
}
