import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { readDrafts } from '../files/drafts.js';
import { YamlFile } from '../files/yaml.js';
import { ToolTable } from './declarations.js';

let loaded: ToolTable | undefined;

/** The built-in declarations of well-known tools. */
export function catalogue(): ToolTable {
  if (!loaded) {
    const path = createRequire(import.meta.url).resolve('#package/rules/packs/tools.yaml');
    loaded = new ToolTable(readDrafts([new YamlFile(path, readFileSync(path, 'utf8'))]).tools);
  }
  return loaded;
}
