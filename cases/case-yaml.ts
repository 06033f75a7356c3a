import { readFileSync, writeFileSync } from 'node:fs';
import { type Document, isCollection, parseDocument, visit } from 'yaml';
import { exactInteger } from '../trace/index.js';

const SHORT = 80;

/** Writes a case for people: new small collections on one line, and long text never folded. */
export function caseYaml(document: Document): string {
  visit(document, (key, node) => {
    if (!isCollection(node) || node.range || key === null) return;
    const text = JSON.stringify(node, exactInteger);
    if (text.length <= SHORT && !text.startsWith('[{') && !text.includes('\\n')) node.flow = true;
  });
  return document.toString({ lineWidth: 0 });
}

/** Changes a case file in place, and keeps its comments. A JSON file stays JSON. */
export function editCaseFile(file: string, edit: (document: Document) => void): void {
  const document = parseDocument(readFileSync(file, 'utf8'), { intAsBigInt: true });
  if (document.errors.length > 0) throw new Error(`${file} is not valid YAML: ${document.errors[0]?.message}`);
  edit(document);
  writeFileSync(
    file,
    /\.json$/i.test(file) ? `${JSON.stringify(document.toJS(), exactInteger, 2)}\n` : caseYaml(document),
  );
}

export function today(): string {
  return new Date().toISOString().slice(0, 10);
}
