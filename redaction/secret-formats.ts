export interface SecretFormat {
  kind: string;
  /** How it can start. Each is plain text of three characters or more. */
  starts: string[];
  /** What follows the start, and only names the issuer or the key's type. */
  label?: RegExp;
  body: RegExp;
}

/** Credentials that can be told by their own spelling. */
export const SECRET_FORMATS: readonly SecretFormat[] = [
  { kind: 'anthropic-key', starts: ['sk-ant-'], label: /(?:[a-z]{3,5}\d\d-)?/, body: /[\w-]{20,}/ },
  { kind: 'api-key', starts: ['sk-'], label: /(?:proj-|svcacct-|admin-|or-v1-|lf-|live-|test-)?/, body: /[\w-]{20,}/ },
  { kind: 'api-key', starts: ['gsk_', 'xai-', 'pplx-', 'nvapi-', 'lsv2_'], body: /[\w-]{32,}/ },
  { kind: 'stripe-key', starts: ['sk_live_', 'sk_test_', 'rk_live_', 'rk_test_', 'whsec_'], body: /[A-Za-z\d]{16,}/ },
  { kind: 'aws-key', starts: ['AKIA', 'ASIA'], body: /[A-Z\d]{16}(?![A-Za-z\d])/ },
  { kind: 'alibaba-key', starts: ['LTAI'], body: /[A-Za-z\d]{12,20}(?![A-Za-z\d])/ },
  { kind: 'google-key', starts: ['AIza', 'ya29.', 'GOCSPX-'], body: /[\w-]{28,}/ },
  { kind: 'github-token', starts: ['ghp_', 'gho_', 'ghu_', 'ghs_', 'ghr_', 'github_pat_'], body: /\w{30,}/ },
  { kind: 'gitlab-token', starts: ['glpat-'], body: /[\w-]{20,}/ },
  { kind: 'slack-token', starts: ['xoxa-', 'xoxb-', 'xoxp-', 'xoxr-', 'xoxs-', 'xapp-'], body: /\d[A-Za-z\d-]{15,}/ },
  { kind: 'slack-webhook', starts: ['https://hooks.slack.com/services/'], body: /[A-Za-z\d/]{30,}/ },
  { kind: 'hugging-face-token', starts: ['hf_'], body: /[A-Za-z\d]{30,}/ },
  { kind: 'npm-token', starts: ['npm_'], body: /[A-Za-z\d]{36,}/ },
  { kind: 'pypi-token', starts: ['pypi-AgE'], body: /[\w-]{40,}/ },
  { kind: 'shopify-token', starts: ['shpat_', 'shpca_', 'shppa_', 'shpss_'], body: /[A-Za-z\d]{32,}/ },
  { kind: 'sendgrid-key', starts: ['SG.'], body: /[\w-]{22}\.[\w-]{43}/ },
  // The look-behind keeps a long run of starts from being read again and again.
  { kind: 'jwt', starts: ['eyJ'], body: /(?<![_-]eyJ)[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/ },
  {
    kind: 'private-key',
    starts: ['-----BEGIN '],
    label: /[A-Z ]{0,12}PRIVATE KEY(?: BLOCK)?-----/,
    // A key that was cut short has no last line, and ends with its base64.
    body: /(?:(?:[^"-]|-(?!----)){32,16000}-----END [A-Z ]{0,12}PRIVATE KEY(?: BLOCK)?-----|(?:(?:\s|\\+[nr]){1,40}[A-Za-z\d+/=]{16,4000}){1,400})/,
  },
];

export function literal(text: string): string {
  return text.replaceAll('.', '\\.');
}

/** Matches any format at the start of a word. Its one group that is set is the prefix, and says which format. */
export const ANY_FORMAT = new RegExp(
  `(?<=^|[^A-Za-z\\d]|\\\\[nrt])(?:${SECRET_FORMATS.map(
    ({ starts, label, body }) => `((?:${starts.map(literal).join('|')})${label?.source ?? ''})${body.source}`,
  ).join('|')})`,
  'g',
);
