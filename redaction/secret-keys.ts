import { keyWords } from './key-words.js';

/** Says whether a value under some key is a secret. */
export type SecretTest = (value: string) => boolean;

/** The last word of every key that can name a secret. */
export const SECRET_WORD =
  /(?:pass(?:word|wd|phrase|code)?(?:[_-]?(?:confirm(?:ation)?|hash|\d))?|pwd|secret|token|key|auth(?:orization)?|cookie|credentials?|pin|cv[vc]2?)(?![a-z])|密码|密钥|口令|令牌/gi;

const ALWAYS =
  /pass(?:word|wd|phrase|code)(?:_?(?:confirm(?:ation)?|hash|\d))?$|(?:^|_)(?:(?:api|secret|private|access|signing|encryption|account|subscription)_?key|(?:access|refresh|auth|oauth|api|id|session|bearer|bot)_?token|(?:client|app|api|webhook|jwt)_?secret|(?:db|smtp|user|admin)_pass)$|(?:密码|密钥|口令)$/;
/** These also name a payment's approval, a coin, a model's token or a biscuit. */
const SOMETIMES = /(?:^|_)(?:token|secret|auth|authorization|cookie|credentials?|pwd)$|令牌$/;
const NEVER = /(?:page|next|prev|previous|continuation|cursor|pagination|sync|idempotency|first|eos|bos|stop)_?token$/;
const DIGITS_ONLY = /(?:^|_)(?:pin|cv[vc]2?)$/;

/** What schemas, templates, docs and error messages put where a secret would go. */
const PLACEHOLDER =
  /^(?:[<[{$%].*[>\]}%]|\$[A-Z_]+|[\W_x]*|(?:your|my|the)[\s_-][a-z\s_-]*(?:key|token|secret|password|here)|pass(?:word)?|secret|token|str|string|text|null|none|nil|undefined|true|false|yes|no|ok|n\/a|redacted|hidden|required|optional|missing|empty|(?:in)?valid|(?:in)?correct|wrong|expired|revoked|(?:un|re|not )?set|(?:un)?changed|updated|sent|failed|error|denied|success(?:ful)?)$/is;

export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value) || /x{8}|X{8}|\*{4}|\.{3}|…|EXAMPLE(?:KEY)?$/.test(value);
}

/** Not a word, a path or a sentence. */
export function looksMadeUp(value: string): boolean {
  return value.length >= 6 && !/^[/~]|[^!-~]/.test(value) && /\d|[a-z][A-Z].*[a-z][A-Z]|[!#$%&*+=@^]./.test(value);
}

export function secretTestFor(key: string): SecretTest | undefined {
  const words = keyWords(key);
  if (ALWAYS.test(words)) return (value) => !isPlaceholder(value);
  if (DIGITS_ONLY.test(words)) return (value) => /^\d{3,8}$/.test(value);
  if (!SOMETIMES.test(words) || NEVER.test(words)) return undefined;
  return (value) =>
    looksMadeUp(words.endsWith('cookie') ? value.replaceAll('; ', ';') : value) && !isPlaceholder(value);
}
