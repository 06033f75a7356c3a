import { compilePattern } from '../expression/pattern.js';

/** The names that a key such as `{bash,shell}` or `git_{push,pull}` stands for. Each may still hold a `*`. */
export function alternativesOf(glob: string): string[] {
  const [, before, options, after] = /^([^{]*)\{([^}]*)\}(.*)$/s.exec(glob) ?? [];
  return options === undefined
    ? [glob]
    : options.split(',').flatMap((option) => alternativesOf(`${before}${option.trim()}${after}`));
}

/** Whether a name, in any letter case, fits a name in which `*` is any text. An MCP server's prefix may be left out. */
export function fitsName(wanted: string, name: string): boolean {
  const names = [name, name.slice(name.lastIndexOf('__') + 2 * Number(name.includes('__')))];
  if (!wanted.includes('*')) return names.some((one) => one.toLowerCase() === wanted.toLowerCase());
  const source = wanted.replace(/[\\^$.+?()[\]{}|]/g, '\\$&').replace(/\*+/g, '.*');
  const pattern = compilePattern(`^${source}$`, 'i');
  return names.some((one) => pattern.test(one));
}
