// Tells a line that stands for text, as "// ... rest unchanged ..." does, from one that is text.

const COMMENT = /^(?:\/\/+|#+|--|;+|%+|\{?\/\*+|<!--|\(\*|REM\b)(.*?)(?:\*\/\}?|-->|\*\))?$/;
/** Words in brackets, but not a spread such as `[...rest]`, nor a tag. */
const ASIDE = /^[[(<](?!\.{3}[\w.]+.$)([\p{L}\d\s.…]+)[\])>]$/u;
/** The code before a comment that opens with dots. */
const CODE_BEFORE = /^.*\s(?=(?:\/\/|#|\/\*) ?(?:\.{3}|…) ?\w)/;
const OPENS_WITH_DOTS = /^[\s[(<]*(?:\.{3}|…)/;
const ENDS_IN_DOTS = /(?:\.{3}|…)[\s\])>]*$/;

const PART =
  '(?:rest|remainder|remaining|existing|previous|original|others?|(?:everything|all) else)';
const CODE = '(?:code|contents?|lines|file|methods|functions|implementation)';
const LEFT_OUT = '(?:unchanged|omitted|as before|for brevity|不变|省略)';
const STAYS = '(?:same|as is|untouched|remains?|continues?)';

const HINT = new RegExp(`\\b(?:${PART}|${STAYS}|before|keep)\\b|${LEFT_OUT}`);
const SAYS_KEPT = new RegExp(
  [
    `${LEFT_OUT}$`,
    `\\b${PART}\\b.* ${STAYS}(?: here| below)?$`,
    `^(?:todo )?(?:keep )?(?:all |the )?(?:(?:${PART}|unchanged) ${CODE}|(?:rest|remainder)(?: of(?: the| your)? \\w+)?)(?: goes)?(?: here| below| above)?$`,
    '^no (?:(?:other|further) changes|changes (?:below|above))',
  ].join('|'),
);
/** A comment with one of these explains the code. */
const EXPLAINS = /\b(?:if|when|unless|until|because|so that|which|returns?|must|should|will|we)\b/;

/** The line is trimmed. */
export function isElision(line: string): boolean {
  if (line.length > 120) return false;
  const remark = (COMMENT.exec(line.replace(CODE_BEFORE, '')) ?? ASIDE.exec(line))?.[1];
  const words = (remark ?? line).toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
  const said = words.join(' ');
  if (remark === undefined) return /^\W*(?:\.{3}\W*\s|…)/.test(line) && HINT.test(said);
  if (OPENS_WITH_DOTS.test(remark)) return words.length <= 4 || HINT.test(said);
  if (ENDS_IN_DOTS.test(remark)) return HINT.test(said);
  return words.length <= 10 && SAYS_KEPT.test(said) && !EXPLAINS.test(said);
}
