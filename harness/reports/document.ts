import escapeHtml from 'escape-html';

export type Tone = 'good' | 'warning' | 'bad';
export type Cell = string | { text: string; tone: Tone };

/** What a report says, apart from how it is written out. All text is plain: each format escapes it. */
export type Block =
  | { kind: 'heading'; text: string }
  | { kind: 'line'; text: string; tone?: Tone }
  | { kind: 'table'; head: string[]; rows: Cell[][] }
  | { kind: 'code'; text: string }
  | { kind: 'details'; text: string; tone?: Tone; blocks: Block[] };

export function toMarkdown(title: string, blocks: Block[]): string {
  return `# ${markdownText(title)}\n\n${markdownOf(blocks)}\n`;
}

function markdownOf(blocks: Block[]): string {
  return blocks.map(markdownBlock).join('\n\n');
}

function markdownBlock(block: Block): string {
  switch (block.kind) {
    case 'heading':
      return `## ${markdownText(block.text)}`;
    case 'line':
      return markdownText(block.text);
    case 'table': {
      const row = (cells: string[]): string => `| ${cells.join(' | ')} |`;
      const texts = (cells: Cell[]): string[] =>
        cells.map((cell) => markdownText(typeof cell === 'string' ? cell : cell.text));
      return [texts(block.head), block.head.map(() => '---'), ...block.rows.map(texts)].map(row).join('\n');
    }
    case 'code': {
      const longest = (block.text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
      const fence = '`'.repeat(longest + 1);
      return `${fence}\n${block.text}\n${fence}`;
    }
    case 'details':
      return `### ${markdownText(block.text)}\n\n${markdownOf(block.blocks)}`;
  }
}

/** Besides markup, this breaks up bare links and @mentions, which a pull request's comment would act on. */
function markdownText(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .replace(/[\\`*_[\]<>|&~#$]|^[-+=]|(?<=^\d+)[.)](?= )|:(?=\/\/)|(?<=www)\./gi, '\\$&')
    .replaceAll('@', '@&#8203;');
}

const STYLE = `
:root { color-scheme: light dark; --line: #8884; --good: #1a7f37; --warning: #9a6700; --bad: #cf222e }
@media (prefers-color-scheme: dark) { :root { --good: #3fb950; --warning: #d29922; --bad: #ff7b72 } }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin: 2rem 0 .5rem; font-size: 1.1rem }
p { margin: .4rem 0; overflow-wrap: anywhere }
h1 + p { font-size: 1.25rem; font-weight: 600 }
.table { overflow-x: auto; margin: .75rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem 1.25rem .3rem 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top }
td { max-width: 34rem; overflow-wrap: break-word }
th { font-size: .8rem; opacity: .7 }
pre { padding: .75rem; background: #8882; border-radius: 6px; white-space: pre-wrap; overflow-wrap: anywhere }
details { border: 1px solid var(--line); border-radius: 6px; padding: .4rem .75rem; margin: .4rem 0 }
summary { cursor: pointer }
.good { color: var(--good) } .warning { color: var(--warning) } .bad { color: var(--bad) }`;

/** One file with no script, which loads nothing. */
export function toHtml(title: string, blocks: Block[]): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
${element('title', title)}
<style>${STYLE}</style>
${element('h1', title)}
${htmlOf(blocks)}
</html>
`;
}

function htmlOf(blocks: Block[]): string {
  return blocks.map(htmlBlock).join('\n');
}

function htmlBlock(block: Block): string {
  switch (block.kind) {
    case 'heading':
      return element('h2', block);
    case 'line':
      return element('p', block);
    case 'table': {
      const row = (tag: string, cells: Cell[]): string => `<tr>${cells.map((one) => element(tag, one)).join('')}</tr>`;
      const rows = [row('th', block.head), ...block.rows.map((cells) => row('td', cells))];
      return `<div class="table"><table>${rows.join('\n')}</table></div>`;
    }
    case 'code':
      return element('pre', block);
    case 'details':
      return `<details>${element('summary', block)}\n${htmlOf(block.blocks)}</details>`;
  }
}

function element(tag: string, content: string | { text: string; tone?: Tone }): string {
  const { text, tone } = typeof content === 'string' ? { text: content, tone: undefined } : content;
  return `<${tag}${tone ? ` class="${tone}"` : ''}>${escapeHtml(text)}</${tag}>`;
}
