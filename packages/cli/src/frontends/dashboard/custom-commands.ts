import type { CustomCommand } from '@longhaul/core';
import { readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { UsageError } from '../../base/errors.js';
import { readFrontMatter } from '../../base/front-matter.js';
import { oneLine } from '../../base/printable.js';
import { projectFolders } from '../../base/project.js';
import { findSkills } from '../../features/skills/skills.js';
import { readInstructions } from '../../workspace/instructions.js';
import type { Workspace } from '../../workspace/workspace.js';

const FOLDERS = ['.agents/commands', '.claude/commands'];
const PLACEHOLDER = '$ARGUMENTS';
/** Also ends a circle of links. */
const MAX_DEPTH = 3;

interface Template extends CustomCommand {
  text: string;
}

type Warn = (message: string) => void;

/** The commands that the user has written as Markdown files, and then the skills. */
export function listCommands(workspace: Workspace, warn: Warn): CustomCommand[] {
  return templates(workspace, warn).map(({ text, ...command }) => command);
}

/** The message that a command stands for. Its file is read now, so an edit counts at once. */
export function expandCommand(workspace: Workspace, name: string, words: string): string {
  const { text } = templates(workspace, () => {}).find((each) => each.name === name) ?? {};
  if (!text) throw new UsageError(`The file of /${name} is gone.`);
  return text.includes(PLACEHOLDER)
    ? text.split(PLACEHOLDER).join(words)
    : `${text}\n\n${words}`.trim();
}

/** The nearest of a name wins: from the working folder upwards, and then the user's own. */
function templates(workspace: Workspace, warn: Warn): Template[] {
  const home = workspace.env.HOME || homedir();
  const written = [...new Set([...projectFolders(workspace.cwd).reverse(), home])].flatMap((base) =>
    FOLDERS.flatMap((folder) => markdownFiles(join(base, folder))).flatMap(([name, file]) => {
      const text = readInstructions(file, warn, workspace.environment);
      // A project's file may be a link to one that the rules keep from the model.
      if (text && (base === home || workspace.mayRead(realpathSync(file))))
        return templateOf(name, text);
      if (text) warn(`${file} was left out: it may not be read.`);
      return [];
    }),
  );
  // The agent warns of a faulty skill by itself.
  const skills = findSkills(workspace, () => {}).map(({ name, description, file }) => ({
    name: asOneWord(name),
    description: `Skill: ${description}`,
    text: `Use the skill in @"${workspace.nameOf(file)}".`,
  }));
  return [...written, ...skills].filter(
    ({ name }, index, all) => all.findIndex((other) => other.name === name) === index,
  );
}

function templateOf(name: string, markdown: string): Template[] {
  const { fields, body: text } = readFrontMatter(markdown);
  const description = oneLine(fields.get('description') || text.replace(/^#+ |\n[^]*/g, ''), 200);
  return text ? [{ name, description, argumentHint: fields.get('argument-hint'), text }] : [];
}

/** Each with its command's name: `git/sync.md` is `git:sync`. */
function markdownFiles(folder: string, within: string[] = []): [name: string, file: string][] {
  try {
    return readdirSync(folder)
      .sort()
      .flatMap((entry) => {
        const [path, stem] = [join(folder, entry), /^(.+)\.md$/i.exec(entry)?.[1]];
        if (entry.startsWith('.')) return [];
        if (stem) return [[asOneWord([...within, stem].join(':')), path] as [string, string]];
        return within.length < MAX_DEPTH ? markdownFiles(path, [...within, entry]) : [];
      });
  } catch {
    return [];
  }
}

const asOneWord = (name: string) => name.normalize().replace(/[\s/]+/g, '-');
