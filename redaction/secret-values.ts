import { keyWords } from './key-words.js';
import { isMask } from './mask.js';

/** What schemas, templates, docs and error messages put where a secret would go. */
const PLACEHOLDER =
  /^(?:[<[{$%].*[>\]}%]|\$[({][\w./~-]*(?:[\s:)}[].*)?|\$[A-Z_]+|\$\d|%(?:\(\w+\))?s|\([a-z]+(?: \w+)*\)|[\W_x]*|(?:your|my|the|insert|enter|replace)[\s_-][a-z\s_-]*(?:key|token|secret|password|here|me)|pass(?:word)?|secret|token|str|string|text|null|none|nil|undefined|true|false|yes|no|ok|n\/a|todo|redacted|hidden|required|optional|missing|empty|(?:in)?valid|(?:in)?correct|wrong|expired|revoked|(?:un|re|not )?set|(?:un)?changed|updated|sent|failed|error|denied|success(?:ful)?|read|write|enabled|disabled)$/is;
const ELIDED = /x{8}|X{8}|\*{4}|\.{3}|…|EXAMPLE(?:KEY)?$/;
/** `DB_PASSWORD` or `access_token`: the name of a secret, where the secret is looked up. */
const NAME_OF_SECRET =
  /^(?!SUPER_|TOP_|VERY_)(?:(?:[A-Z]+_)+(?:PASSWORD|SECRET|TOKEN|KEY)|(?:api|access|refresh|client)_(?:key|token|secret))$/;
/** A label, such as "Enter your API key". A passphrase may have "secret" or "key" among its words. */
const LABEL =
  /^(?=\S+ \S+ \S)(?!my |this is my ).*\b(?:passwords?|tokens?|(?:api|access|client|private|secret|your) (?:key|secret)s?|(?:key|secret)s? (?:for|of|to|from|used))\b/is;
/** What a form says of a value that it refuses. */
const COMPLAINT =
  /\b(?:(?:must|should|cannot|can't|may not|does not|doesn't|do not) (?:not )?(?:be|have|contain|include|match)|(?:is|are) (?:required|missing|invalid|incorrect|not (?:valid|set))|too (?:short|long|weak|common)|at (?:least|most) (?:\d+|one)|\d characters|field required|has expired)\b/i;
const ADDRESS =
  /^(?:[a-z][a-z\d+.-]{1,20}:\/\/|arn:|www\.|\.{0,2}\/[\w.-]+\/[a-z_.-]|~\/|[A-Z]:\\|[\w.-]+\/[\w./-]+\.[a-z]{1,4}(?::|$))/;
const LINK = /^(?:[a-z][a-z\d+.-]{1,20}:\/\/(?:\S*@)?[\w.:,[\]-]*|www\.[\w-]+\.[a-z.]{2,})(?=[/?#;\s]|$)([^?#]*)/;
const PATH = /^~?[\w./\\: @*-]+$/;
const KEY_FILE = /\.(?:pem|key|crt|p8|p12|pfx|jks|gpg|json|ya?ml|txt|env)(?::|$)/;
const DATE = /^\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-][\d:]+)?)?$|^v?\d+(?:\.\d+)+$/;
/** A text that is still to be filled in. */
const TEMPLATE = /\$\{\w+[}.:[( ]|^(?!.*\d\d$)(?:\W?(?:%s|\{\w*\}|\$(?:user\w*|pass\w*|token|\w+_\w+)))+$/;
const WORD_OF_NAME = /[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g;
/** Random letters change case more often. */
const SHORTEST_MEAN_WORD = 3.4;
/** `RMA-839201`, `BK7F3A9`, `004512`: short enough to read out, and given to customers. */
const REFERENCE =
  /^#[\da-f]{6}$|^#?(?:[A-Z\d]{1,12}|[A-Za-z]{1,8}[_-]\d{1,12}|(?=.{5,24}$)[A-Z\d]{1,10}(?:[_-][A-Z\d]{1,10}){1,4})$/;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

export function isPlaceholder(value: string): boolean {
  return (
    PLACEHOLDER.test(value) ||
    ELIDED.test(value) ||
    TEMPLATE.test(value) ||
    NAME_OF_SECRET.test(value) ||
    LABEL.test(value) ||
    COMPLAINT.test(value)
  );
}

/** A link or a path: it says where a secret is. One that holds a secret has that part masked. */
export function isAddress(value: string): boolean {
  return ADDRESS.test(value) && !(value.startsWith('/') && isRandom(value) && /[A-Z]/.test(value));
}

/** An address beyond doubt: not a password that starts like one, as `~/x9!Kq` does, nor a link that is itself the key. */
export function isPlainAddress(value: string): boolean {
  if (!isAddress(value)) return false;
  const path = LINK.exec(value)?.[1];
  if (path !== undefined) return !path.split('/').some((part) => isRandom(part, 20));
  if (value.startsWith('arn:aws')) return true;
  const isMadeUp = (part: string): boolean => /\d/.test(part) && /[a-z]/.test(part) && /[A-Z]/.test(part);
  return PATH.test(value) && (KEY_FILE.test(value) || !value.split(/[/\\]/).some(isMadeUp));
}

export function isLink(value: string): boolean {
  return LINK.test(value);
}

/** `address_line1`, `oauth2_scopes`, `OAuth2Scheme`: words, as code and schemas join them. */
export function isIdentifier(value: string): boolean {
  if (!/^[A-Za-z_][\w.-]{0,80}$/.test(value) || /\d\d|\d[a-z]|\d.*\d/.test(value)) return false;
  const words = value.match(WORD_OF_NAME) ?? [];
  return words.length <= 2 || value.length / words.length >= SHORTEST_MEAN_WORD;
}

export function isReference(value: string): boolean {
  return REFERENCE.test(value);
}

/** Not a word, a date or a sentence. */
export function looksMadeUp(value: string): boolean {
  if (isMask(value)) return true;
  if (value.length < 6 || /[^!-~]/.test(value) || DATE.test(value)) return false;
  return /\d|[!#$%&*+=@^](?!$)|[a-z]!$/i.test(value) || (hasMixedCase(value) && !isIdentifier(value));
}

/** Made up, and not a name from code either. It is asked where little else speaks for a secret. */
export function looksLikePassword(value: string): boolean {
  if (isMask(value) || isPassphrase(value)) return true;
  const isWordWithDigit = /^[A-Za-z]{6,}\d$/.test(value);
  return (
    looksMadeUp(value) && /[a-z]/i.test(value) && (isWordWithDigit || !isIdentifier(value)) && !isAboutSecret(value)
  );
}

/** `correct-horse-battery`. The names of headers are made the same way. */
export function isPassphrase(value: string): boolean {
  return /^(?=.{16,80}$)(?!x-|access-|content-|if-|sec-)[a-z]+(?:-[a-z]+){2,}$/i.test(value);
}

/** `new_password2`, `refreshToken`: a name that has a word for a secret in it. */
export function isAboutSecret(value: string): boolean {
  if (!/^(?:[a-z_][A-Za-z_.]*|[A-Z_]+)\d?$/.test(value)) return false;
  return /(?:^|_)(?:pass(?:word|wd)?|pwd?|secret|token|key|auth|credentials?)\d?(?:_|$)/.test(keyWords(value));
}

/** Tells `sk-Tq81…` from `sk-learn-model-selection-2024`. */
export function isRandom(value: string, shortestRun = 10): boolean {
  return value
    .split(/[_-]/)
    .some((run) => run.length >= shortestRun && /[a-z]/i.test(run) && (/\d/.test(run) || hasMixedCase(run)));
}

/** As long and as random as what a machine issues. */
export function looksGenerated(value: string): boolean {
  if (isMask(value) || UUID.test(value)) return true;
  return /^[\w.~+/=:%|-]{20,}$/.test(value) && isRandom(value) && !isIdentifier(value);
}

function hasMixedCase(value: string): boolean {
  return /[a-z][A-Z].*[a-z][A-Z]/.test(value);
}
