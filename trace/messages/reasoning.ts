const TAG = '(?:think|thinking|thought|reasoning)';
/** A block starts its line, so an answer can still speak of these tags. One that never closes was cut short. */
const BLOCK = new RegExp(`^[ \\t]*<(${TAG})>[^]*?(?:</\\1>|(?![^]))\\s*`, 'gim');

/** What an assistant said, without the reasoning that some models write inline. */
export function withoutReasoning(text: string): string {
  if (!text.includes('<')) return text;
  const said = text.replace(BLOCK, '');
  // Some chat templates put the opening tag in the prompt.
  const end = said.indexOf('</think>');
  const isUnopened = end !== -1 && !said.includes('<think>') && /^[ \t]*\r?\n/.test(said.slice(end + 8, end + 40));
  return isUnopened ? said.slice(end + 8).trimStart() : said;
}
