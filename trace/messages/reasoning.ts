/** Reasoning comes first, so an answer can still speak of these tags. A block that never closes was cut short. */
const LEADING_BLOCKS = /^(?:\s*<(think|thinking)>[\s\S]*?(?:<\/\1>|$))+\s*/i;
const CLOSING_TAG = '</think>';

/** What an assistant said, without the reasoning that some models write inline. */
export function withoutReasoning(text: string): string {
  if (!text.includes('<')) return text;
  const said = text.replace(LEADING_BLOCKS, '');
  // Some chat templates put the opening tag in the prompt.
  const end = said.indexOf(CLOSING_TAG) + CLOSING_TAG.length;
  const isUnopened =
    end >= CLOSING_TAG.length && !said.includes('<think>') && /^[ \t]*\r?\n/.test(said.slice(end, end + 32));
  return isUnopened ? said.slice(end).trimStart() : said;
}
