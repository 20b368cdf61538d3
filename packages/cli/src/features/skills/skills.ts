import { readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Feature } from '../../agent/feature.js';
import { plural } from '../../base/format.js';
import { readFrontMatter } from '../../base/front-matter.js';
import { oneLine } from '../../base/printable.js';
import { projectFolders } from '../../base/project.js';
import { readInstructions } from '../../workspace/instructions.js';
import type { Workspace } from '../../workspace/workspace.js';

const SKILL_FOLDERS = ['.agents/skills', '.claude/skills'];
/** The format's own limits. */
const MAX_NAME = 64;
const MAX_DESCRIPTION = 1024;
/** A description that is cut shorter than this no longer says when to use the skill. */
const MIN_DESCRIPTION = 100;
const HEADING =
  'Skills. When a task fits one, read its file first. Paths in it start at its folder.';

export interface Skill {
  name: string;
  description: string;
  /** Its SKILL.md, as an absolute path. */
  file: string;
  /** Its author wants it used only when a person asks for it. */
  isManual: boolean;
}

type Warn = (message: string) => void;

/** The project's skills from the working folder upwards, then the user's. The first of a name wins. */
export function findSkills({ cwd, env, environment }: Workspace, warn: Warn): Skill[] {
  const bases = new Set([...projectFolders(cwd).reverse(), env.HOME || homedir()]);
  const found = new Map<string, Skill>();
  for (const folder of [...bases].flatMap((base) => SKILL_FOLDERS.map((it) => join(base, it)))) {
    for (const entry of entriesOf(folder)) {
      const file = join(folder, entry, 'SKILL.md');
      const text = readInstructions(file, warn, environment);
      if (text === undefined) continue;
      const { fields } = readFrontMatter(text);
      const name = oneLine(fields.get('name') || entry, MAX_NAME);
      const description = oneLine(fields.get('description') ?? '', MAX_DESCRIPTION);
      const isManual = /^true$/i.test(fields.get('disable-model-invocation') ?? '');
      if (!description) warn(`${file} was left out: its front matter has no description.`);
      else if (!found.has(name)) found.set(name, { name, description, file, isManual });
    }
  }
  return [...found.values()];
}

/** Names the skills in the prompt. The model reads one as it would any file. */
export function skills(workspace: Workspace, warn: Warn): Feature {
  return {
    readable: foldersOf(
      findSkills(workspace, () => {}),
      workspace,
    ),
    prompt() {
      const offered = findSkills(workspace, warn).filter(
        ({ isManual, file }) => !isManual && workspace.mayRead(file),
      );
      return offered.length > 0 ? describe(offered, workspace, warn) : undefined;
    },
  };
}

/** The user's own links lead where the user meant. A project's open nothing outside the project. */
function foldersOf(found: Skill[], { cwd }: Workspace): string[] {
  const [root] = projectFolders(cwd);
  const isInProject = (path: string) => path.startsWith(join(root, '/'));
  return found.flatMap(({ file }) =>
    [dirname(file), file].filter((path) => !isInProject(file) || isInProject(realpathSync(path))),
  );
}

/** A large collection must leave a small window room to work, so it gets half of one result's. */
function describe(offered: Skill[], workspace: Workspace, warn: Warn): string {
  let room = workspace.outputLimit() / 2;
  const lines = [];
  for (const [index, { name, description, file }] of offered.entries()) {
    const label = `- ${name} (${workspace.nameOf(file)}): `;
    const share = Math.floor(room / (offered.length - index)) - label.length;
    const line = label + oneLine(description, Math.max(MIN_DESCRIPTION, share));
    if ((room -= line.length) < 0) break;
    lines.push(line);
  }
  const rest = offered.length - lines.length;
  if (rest > 0) warn(`The prompt has no room for the last ${plural(rest, 'skill')}.`);
  return [HEADING, ...lines].join('\n');
}

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}
