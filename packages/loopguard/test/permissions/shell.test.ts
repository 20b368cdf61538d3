import { describe, expect, test } from '@jest/globals';
import { bash, lines, project } from './project.js';

const { manager, top } = project(['pkg/package.json', 'odd/--pre=x']);

describe('with no rules', () => {
  test.each(lines`
    ls -la sub
    pwd; echo "exit $?"
    cat a.txt | head -n 5 | wc -l
    head -20 *.txt sub/{b,c}.txt
    grep -rn "a b" . 2>/dev/null
    rg -n /etc/passwd sub
    find . -name '*.txt' -type f | sort | uniq -c
    cut -d / -f 1 < a.txt
    sed -n '1,20p' a.txt
    sed -n -e '1,5p' a.txt
    sed -e 's/a/b/' --expression=2d a.txt
    sed 's|a/b|c|g; s#a#b#' a.txt
    git status --short && git diff HEAD~1 -- sub && git log --oneline -5 2>&1
    git -C sub --no-pager branch -a
    cd sub; cat ../a.txt
    if [ -f a.txt ]; then cat a.txt; fi
    LC_ALL=C timeout 5 /bin/ls
    sh -c 'ls sub'
    sed -n '/a b/,/c/p' a.txt | sed 's/a/b/g; 1d'
    git describe --tags; git merge-base a b; git rev-list --count a; git ls-tree -r a
    git remote -v; git tag; git stash list; git branch --list 'a*'; git diff --quiet
    set -euo pipefail; date -u +%s; whoami; uname -a; command -v npm; exit 0
    tree -L 2; file a.txt; realpath sub; cmp a.txt sub/b.txt; sha256sum a.txt
    ls | head; echo "exit \${PIPESTATUS[0]}"
    # nothing but a comment
  `)('only reads: %s', (command) => {
    expect(manager().check(bash(command)).action).toBe('allow');
  });

  test.each(lines`
    npm test
    echo x > a.txt
    echo x >& a.txt
    cat <> a.txt
    { ls; } >> a.txt
    ls | tee a.txt
    ls & touch x
    cat <(touch x)
    echo "\${x:-$(touch x)}"
    find . -exec touch x \;
    find . -okdir touch x +
    find . -delete
    find . -fprintf out %p
    find -L .
    sort -o a.txt a.txt
    sort -uoa.txt a.txt
    sort --out=a.txt a.txt
    sort --compress-program=touch a.txt
    uniq a.txt b.txt
    uniq {a,a}.txt
    sed -i 1p a.txt
    sed -n '1w out' a.txt
    sed -n -e 1e a.txt
    git -c core.pager=touch log
    git --exec-path=. status
    git diff --output=a.txt
    git diff --ext-diff
    git grep -Otouch x
    sed -e 1p -e 'w out' a.txt
    sed -e 1p -f a.txt a.txt
    sed -e 1p -i a.txt
    sed 'w out' -e 1p a.txt
    sed 's|a|b|w out' a.txt
    sed 's|a/b/|c|e' a.txt
    sed 's|[|]|p;s|w x|' a.txt
    sed s/a/b/e a.txt
    sed 's/a/b/w out' a.txt
    sed 's/[/]/p;s/w x/' a.txt
    sed '/a/r /x/p' a.txt
    git tag v1
    git remote add a b
    git stash
    git stash list --output=a.txt
    date -s now
    date +%s -s now
    date 01010000
    set
    set -a
    tree -o a.txt
    file -C
    echo \${PIPESTATUS[x]}
    git branch new
    git branch -D old
    rg --pre touch x
    rg -z x
    cd odd && rg x *
    printf -v PATH .
    printf %n PATH
    test -v 'a[$(touch x)]'
    PATH=. ls
    PATH=.; ls
    export PATH=.; ls
    env GIT_PAGER=touch git log
    BASH_ENV=a.txt bash -c ls
    bash --rcfile a.txt -ic ls
    time -- touch x
    /usr/bin/time -o a.txt ls
    ./ls
    ./env ls
    sudo ls
    echo $SOME_TOKEN
    constructor
  `)('may write or execute: %s', (command) => {
    expect(manager().check(bash(command)).action).toBe('ask');
  });
});

test.each(lines`
  echo "unclosed
  echo $(if)
  $CMD x
  cat $FILE
  cat ~someone/x
  cat a{1..3}
  echo x > $OUT
  ls | xargs cat
  eval "$x"
  echo ls | sh
  ls() { pwd; }; ls
  cd $DIR && ls
  cd - && ls
  while true; do cd sub; done
  for PATH in .; do ls; done
  x=y; echo $((x))
  x=y; [[ x -eq 1 ]]
  echo \${x@P}
  echo \${PATH:=.}
`)('what cannot be parsed or known asks, whatever is allowed: %s', (command) => {
  const verdict = manager({ allow: ['bash', 'bash(*)'] }).check(bash(command));
  expect(verdict).toMatchObject({ action: 'ask', rule: 'default:unknown', patterns: [] });
});

test.each([
  ['substitutions', `${'echo $('.repeat(3000)}ls${')'.repeat(3000)}`],
  ['wrappers', `${'nice '.repeat(3000)}touch x`],
  ['actions', `find . ${'-exec find . '.repeat(100)}`],
  ['braces', `cat ${'{a,b}'.repeat(60)}`],
  ['folders', `${'cd x; cd ../y; '.repeat(200)}ls`],
])('absurdly many %s ask', (_, command) => {
  expect(manager().check(bash(command)).action).toBe('ask');
});

describe('deny bash(git commit *)', () => {
  const permissions = manager({ allow: ['bash(*)'], deny: ['bash(git commit *)'] });

  test.each([
    ...lines`
      git commit
      CI=1 git commit
      A=1 B=2 git commit -m x
      /usr/bin/git commit
      git -C . commit
      git --no-pager -c a=b --git-dir .git commit
      sh -c 'git commit'
      bash -lc "cd sub && sh -c 'git commit'"
      zsh -c 'git commit'
      sh -c "git commit -m $MESSAGE"
      bash <<< 'git commit'
      echo $(git commit)
      x=$(git commit)
      cat <(git commit)
      ls > "$(git commit)"
      g\it 'com'"mit"
      $'\x67it' commit
      {,git} {commit,-a}
      true || git commit
      cd sub || git commit
      ! (ls | git commit) &
      for f in a; do git commit; done
      case x in x) git commit;; esac
      f() { git commit; }
      env -i A=1 git commit
      env -S 'git commit'
      sudo -u someone nice -n 1 timeout 5 git commit
      command git commit
      exec git commit
      eval git commit
      trap 'git commit' EXIT
      ls | xargs -n 1 git commit
      find . -exec git commit {} \;
      git commit; echo "unclosed
    `,
    'echo `git commit`',
    'ls\ngit \\\n  commit',
    'cat <<END\n$(git commit)\nEND',
    'sh <<END\ngit commit\nEND',
  ])('denies %s', (command) => {
    const verdict = permissions.check(bash(command));
    expect(verdict).toMatchObject({ action: 'deny', rule: 'bash(git commit *)' });
  });

  test.each([
    'echo git commit',
    "echo '$(git commit)'",
    'git log --grep commit',
    'git commit-graph verify',
    'git tag -m "$MESSAGE"',
    "cat <<'END'\n$(git commit)\nEND",
  ])('spares %s', (command) => {
    expect(permissions.check(bash(command)).action).toBe('allow');
  });

  test.each(['git $VERB', 'git -C . $(echo commit)', 'echo commit | xargs git'])(
    'asks about %s',
    (command) => expect(permissions.check(bash(command)).action).toBe('ask'),
  );
});

test.each([
  ['bash(rm -rf *)', 'rm -f -r sub', 'deny'],
  ['bash(rm -rf *)', 'rm sub -fr', 'deny'],
  ['bash(rm -rf *)', 'rm -f a.txt', 'allow'],
  ['bash(git push --force *)', 'git push origin main --force', 'deny'],
  ['bash(git push --force *)', 'git push origin main', 'allow'],
  ['bash(git push:*)', 'git push origin', 'deny'],
  ['bash(git push *)', 'git --no-pager stash push', 'allow'],
  ['bash(git push *)', '/usr/bin/git -C sub -P stash push', 'allow'],
  ['bash(git push *)', 'git --literal-pathspecs stash $VERB', 'allow'],
  ['bash(git push *)', 'git --no-pager push', 'deny'],
  ['bash(git push *)', 'git -p --work-tree sub --bare --namespace a push', 'deny'],
  ['bash(git push *)', 'git -C --no-pager push', 'deny'],
  ['bash(git push *)', 'git --new-option value push', 'deny'],
  ['bash(docker push *)', 'docker -p value push', 'deny'],
  ['bash(npm publish)', 'npm publish', 'deny'],
])('deny %s: %s', (rule, command, action) => {
  expect(manager({ allow: ['bash'], deny: [rule] }).check(bash(command)).action).toBe(action);
});

test.each([
  ['npm test', 'allow'],
  ['CI=1 timeout 60 npm test -- "$NAME" 2>&1 | tail -5', 'allow'],
  ['npm testing', 'ask'],
  ['npm "test x"', 'ask'],
  ['npm test && npm publish', 'ask'],
  ['npm test $(touch x)', 'ask'],
  ['npm test > log.txt', 'ask'],
  ['./npm test', 'ask'],
  ['NODE_OPTIONS=--inspect npm test', 'ask'],
  ['sudo npm test', 'ask'],
  ['cd .. && npm test', 'ask'],
])('allow bash(npm test *): %s', (command, action) => {
  expect(manager({ allow: ['bash(npm test *)'] }).check(bash(command)).action).toBe(action);
});

describe('paths in commands', () => {
  const allow = ['echo', 'rm', 'cp', 'mv', 'tee', 'sed', 'sort', 'dd'].map((n) => `bash(${n} *)`);

  test.each(lines`
    echo x > ../outside/new
    echo x &>> sub/../../outside/new
    echo x > ~/new
    echo x | tee ../outside/new
    cd sub && echo x > ../../outside/new
    (cd sub); echo x > ../new
    cd sub | true; echo x > ../new
    cd missing; echo x > ../new
    true && cd sub; echo x > ../new
    if true; then cd sub; fi; echo x > ../new
    rm ../outside/c.txt
    cp a.txt ../outside
    cp -t ../outside a.txt
    mv ../outside/c.txt .
    sed -i s/a/b/ ../outside/c.txt
    sort -o ../outside/new a.txt
    dd of=../outside/new
    cat ../outside/*
    git -C ../outside status
  `)('leaves the workspace: %s', (command) => {
    const verdict = manager({ allow: [...allow, 'edit(**)'] }).check(bash(command));
    expect(verdict).toMatchObject({ action: 'ask', rule: 'default:outside-workspace' });
  });

  test.each(lines`
    cd sub && echo x > ../a.txt
    cd sub; echo x > ../a.txt
    { cd sub; } && echo x > ../a.txt
    cd missing/deeper && echo x > ../../a.txt
    cd sub && sh -c 'echo x > ../a.txt'
  `)('is judged as a.txt: %s', (command) => {
    expect(manager({ allow: ['edit(./a.txt)'] }).check(bash(command)).action).toBe('allow');
    expect(manager({ deny: ['edit(./a.txt)'] }).check(bash(command)).action).toBe('deny');
  });

  test('an allowed command may change its operands, short of an edit rule', () => {
    expect(manager({ allow }).check(bash('rm -r sub')).action).toBe('allow');
    const strict = manager({ allow, deny: ['edit(sub/b.txt)'] });
    for (const command of ['rm -r sub', 'mv sub other', 'cp pkg/b.txt sub']) {
      expect(strict.check(bash(command)).action).toBe('deny');
    }
  });

  test("a tool's own working folder and a command as a list are understood", () => {
    const check = (args) => manager().check({ tool: 'shell', args });
    expect(check({ command: ['bash', '-lc', 'cat ../a.txt'], workdir: 'sub' }).action).toBe(
      'allow',
    );
    expect(check({ command: 'cat c.txt', cwd: `${top}/outside` }).action).toBe('ask');
  });
});
