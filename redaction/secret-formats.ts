import { type Match, matchAt } from './matches.js';
import { isPlaceholder, isRandom, looksGenerated } from './secret-values.js';
import { runSecretlint } from './secretlint.js';

export type SecretFormat = {
  kind: string;
  /** How it can start. Each is plain text of three characters or more. */
  starts: string[];
} & (
  | { secretlint: string }
  | {
      /** What follows the start, and only names the issuer or the key's type. */
      label?: RegExp;
      body: RegExp;
    }
);

/** The kind of a long random value whose issuer is not known. */
export const TOKEN = 'token';

const PEM_END = '-----END [A-Z ]{0,12}PRIVATE KEY(?: BLOCK)?-----';
/** Between a key's lines stand a diff's marks, line numbers, or the quotes of strings that code joins. */
const PEM_GAP = `(?:[\\s\\d"'+,.:|>#→-]|\\\\+[nr"]){1,40}`;
const PEM_BODIES = [
  `(?:[^"-]|-(?!----[A-Z])){32,16000}${PEM_END}`,
  `(?:${PEM_GAP}[A-Za-z\\d+/=]{60,4000}){1,400}(?:(?:${PEM_GAP}[A-Za-z\\d+/=]{1,60})?${PEM_GAP}${PEM_END}|(?:\\s|\\\\+[nr]){1,40}[A-Za-z\\d+/=]{16,60})?`,
  // A key that was cut short has no last line, and ends with its base64.
  `(?:(?:\\s|\\\\+[nr]){1,40}[A-Za-z\\d+/=]{16,4000}){1,400}`,
];

/**
 * Credentials that can be told by their own spelling. Secretlint says what a token of its issuers looks like, and is
 * asked only where one starts. A `body` is for what it lacks, or knows only in part.
 */
export const SECRET_FORMATS: readonly SecretFormat[] = [
  { kind: 'github-token', starts: ['ghp_', 'gho_', 'ghu_', 'ghs_', 'ghr_', 'github_pat_'], secretlint: 'github' },
  { kind: 'gitlab-token', starts: ['glpat-'], secretlint: 'gitlab' },
  { kind: 'slack-token', starts: ['xoxa-', 'xoxb-', 'xoxo-', 'xoxp-', 'xoxr-', 'xoxs-', 'xapp-'], secretlint: 'slack' },
  { kind: 'slack-webhook', starts: ['https://hooks.slack.com/services/'], secretlint: 'slack' },
  { kind: 'hugging-face-token', starts: ['hf_'], secretlint: 'huggingface' },
  { kind: 'npm-token', starts: ['npm_'], secretlint: 'npm' },
  { kind: 'shopify-token', starts: ['shpat_', 'shpca_', 'shppa_', 'shpss_'], secretlint: 'shopify' },
  { kind: 'sendgrid-key', starts: ['SG.'], secretlint: 'sendgrid' },
  { kind: 'api-key', starts: ['gsk_'], secretlint: 'groq' },
  { kind: 'linear-key', starts: ['lin_api_'], secretlint: 'linear' },
  { kind: 'notion-token', starts: ['ntn_'], secretlint: 'notion' },
  { kind: 'grafana-token', starts: ['glc_', 'glsa_'], secretlint: 'grafana' },
  { kind: 'one-password-token', starts: ['ops_ey'], secretlint: '1password' },
  { kind: 'vault-token', starts: ['hvs.', 'hvb.', 'hvr.'], secretlint: 'hashicorp-vault' },
  { kind: 'vercel-token', starts: ['vcp_', 'vci_', 'vca_', 'vcr_', 'vck_'], secretlint: 'vercel' },
  { kind: 'databricks-token', starts: ['dapi'], secretlint: 'databricks' },
  { kind: 'docker-token', starts: ['dckr_pat_'], secretlint: 'docker' },
  { kind: 'figma-token', starts: ['figd_'], secretlint: 'figma' },
  { kind: 'anthropic-key', starts: ['sk-ant-'], label: /(?:[a-z]{3,5}\d\d-)?/y, body: /[\w-]{20,}/y },
  {
    kind: 'api-key',
    starts: ['sk-'],
    label: /(?:proj-|svcacct-|admin-|or-v1-|lf-|live-|test-)?/y,
    body: /[\w-]{20,}/y,
  },
  {
    kind: 'api-key',
    starts: ['xai-', 'pplx-', 'nvapi-', 'lsv2_', 'tvly-', 'pcsk_', 'dop_v1_', 'sbp_', 'PMAK-', 'ATATT3', 'r8_'],
    body: /[\w-]{32,}/y,
  },
  { kind: 'stripe-key', starts: ['sk_live_', 'sk_test_', 'rk_live_', 'rk_test_', 'whsec_'], body: /[A-Za-z\d]{16,}/y },
  { kind: 'aws-key', starts: ['AKIA', 'ASIA'], body: /[A-Z\d]{16}(?![A-Za-z\d])/y },
  { kind: 'alibaba-key', starts: ['LTAI'], body: /[A-Za-z\d]{12,20}(?![A-Za-z\d])/y },
  { kind: 'google-key', starts: ['AIza', 'ya29.', 'GOCSPX-'], body: /[\w-]{28,}/y },
  { kind: 'pypi-token', starts: ['pypi-AgE'], body: /[\w-]{40,}/y },
  { kind: 'discord-webhook', starts: ['https://discord.com/api/webhooks/'], body: /\w{15,22}\/[\w-]{40,}/y },
  // The look-behind keeps a long run of starts from being read again and again.
  { kind: 'jwt', starts: ['eyJ'], body: /(?<!\w[_-]+eyJ)[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/y },
  {
    kind: 'private-key',
    starts: ['-----BEGIN '],
    label: /[A-Z ]{0,12}PRIVATE KEY(?: BLOCK)?-----/y,
    body: new RegExp(PEM_BODIES.join('|'), 'y'),
  },
  // The same in base64, as Kubernetes keeps it. The labels are those of a plain, an RSA, an EC and an OpenSSH key.
  {
    kind: 'private-key',
    starts: ['LS0tLS1CRUdJTiB'],
    label: /QUklW|SU0EgUFJJ|FQyBQUkl|PUEVOU1NI/y,
    body: /[\w+/=]{32,}/y,
  },
];

export function literal(text: string): string {
  return text.replace(/[.*([\\]/g, '\\$&');
}

export interface FormatMatch extends Match {
  kind: string;
  /** How many characters only name the issuer. */
  prefixLength: number;
}

const BY_START = new Map(SECRET_FORMATS.flatMap((format) => format.starts.map((start) => [start, format])));
const START = new RegExp([...BY_START.keys()].map(literal).join('|'), 'g');
const AT_WORD_START = /(?<=^|[^A-Za-z\d]|\\[nrt])/y;
const REST_OF_WORD = /[\w.+/=-]{10,1500}/y;
const LOOSE_BODY = /[\w-]{8,}(?:[./][\w-]{8,}){0,2}/y;
const LOOSE_RUN = 16;

export function formatsIn(text: string): FormatMatch[] {
  const matches: FormatMatch[] = [];
  for (let found = matchAt(START, text, 0), from = 0; found; found = matchAt(START, text, from)) {
    const { 0: opening, index: start } = found;
    const format = BY_START.get(opening) as SecretFormat;
    const match = matchAt(AT_WORD_START, text, start) ? readFormat(format, text, start, opening.length) : undefined;
    from = match?.end ?? start + 1;
    if (match && isReal(text.slice(start, match.end), match.kind)) matches.push(match);
  }
  return matches;
}

function readFormat(format: SecretFormat, text: string, start: number, opening: number): FormatMatch | undefined {
  const { kind } = format;
  if ('body' in format) {
    const label = format.label ? matchAt(format.label, text, start + opening)?.[0] : '';
    if (label === undefined) return undefined;
    const prefixLength = opening + label.length;
    const body = matchAt(format.body, text, start + prefixLength)?.[0];
    return body ? { kind, start, end: start + prefixLength + body.length, prefixLength } : undefined;
  }
  const rest = matchAt(REST_OF_WORD, text, start + opening)?.[0];
  if (!rest) return undefined;
  const [token] = runSecretlint(format.secretlint, text.slice(start, start + opening) + rest);
  const isWhole = token?.start === 0 && !/[A-Za-z\d]/.test(text.charAt(start + token.end));
  if (isWhole) return { kind, start, end: start + token.end, prefixLength: opening };
  // A token that was cut short, or is newer than the rule set, is still not to be stored.
  const loose = matchAt(LOOSE_BODY, text, start + opening)?.[0];
  return loose ? { kind: TOKEN, start, end: start + opening + loose.length, prefixLength: opening } : undefined;
}

function isReal(value: string, kind: string): boolean {
  if (kind === 'private-key') return true;
  if (isPlaceholder(value)) return false;
  if (kind === TOKEN) return isRandom(value, LOOSE_RUN) && looksGenerated(value);
  return isRandom(value) || /^A[KS]IA|^x\w{3}-\d.{15}/.test(value);
}
