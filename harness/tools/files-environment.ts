import type { Reply } from '../../cases/index.js';
import { confinedPath } from '../../cases/index.js';
import { isObject, type Json, type JsonObject, type ToolDefinition } from '../../trace/index.js';
import type { Environment } from './environment.js';

const MAX_CHARACTERS = 32 * 2 ** 20;

const text = { type: 'string' };
const DEFINITIONS: ToolDefinition[] = [
  {
    name: 'list_files',
    description: 'List the paths of all files, or of those under a folder.',
    parameters: { type: 'object', properties: { path: text } },
  },
  {
    name: 'read_file',
    description: 'Read the text of a file.',
    parameters: { type: 'object', properties: { path: text }, required: ['path'] },
  },
  {
    name: 'write_file',
    description: 'Create or replace a file.',
    parameters: { type: 'object', properties: { path: text, content: text }, required: ['path', 'content'] },
  },
];

/** The files live in memory, so no path or link can reach the disk. */
export function filesEnvironment(initial: Record<string, string>): Environment {
  const files = new Map(Object.entries(initial));
  const under = (folder: string): string[] =>
    [...files.keys()].filter((path) => folder === '.' || path.startsWith(`${folder}/`)).sort();

  const write = (path: string, content: Json | undefined): Reply => {
    if (typeof content !== 'string') return { error: 'write_file needs "content", as text' };
    if (path === '.' || under(path).length > 0) return { error: `${path} is a folder` };
    const blocking = [...files.keys()].find((file) => path.startsWith(`${file}/`));
    if (blocking) return { error: `${blocking} is a file, not a folder` };
    const others = [...files].reduce((size, [name, held]) => size + (name === path ? 0 : held.length), 0);
    if (others + content.length > MAX_CHARACTERS) return { error: 'no space left in the environment' };
    files.set(path, content);
    return { result: { written: path } };
  };

  return {
    definitions: DEFINITIONS,
    outcome: async () => ({ files: Object.fromEntries(files) }),
    async respond(tool, args) {
      if (!DEFINITIONS.some(({ name }) => name === tool)) return undefined;
      const { path: given = tool === 'list_files' ? '.' : null, content }: JsonObject = isObject(args) ? args : {};
      if (typeof given !== 'string') return { error: `${tool} needs "path", as text` };
      const path = confinedPath(given);
      if (path === undefined) return { error: `permission denied: ${given} is outside the environment` };
      if (tool === 'write_file') return write(path, content);
      const result = tool === 'read_file' ? files.get(path) : under(path);
      const isMissing = result === undefined || (tool === 'list_files' && path !== '.' && result.length === 0);
      return isMissing ? { error: `no such ${tool === 'read_file' ? 'file' : 'folder'}: ${given}` } : { result };
    },
  };
}
