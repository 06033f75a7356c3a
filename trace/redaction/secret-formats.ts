export interface SecretFormat {
  kind: string;
  /** The part that names the issuer, and is no secret. */
  prefix: RegExp;
  body: RegExp;
}

/** Credentials that can be told by their own spelling. A new one also needs its prefix in `FORMAT_HINT`. */
export const SECRET_FORMATS: readonly SecretFormat[] = [
  { kind: 'anthropic-key', prefix: /sk-ant-(?:[a-z]{3,5}\d\d-)?/, body: /[\w-]{20,}/ },
  { kind: 'api-key', prefix: /sk-(?:proj-|svcacct-|admin-|or-v1-|lf-|live-|test-)?/, body: /[\w-]{20,}/ },
  { kind: 'api-key', prefix: /gsk_|xai-|pplx-|nvapi-|lsv2_(?:pt|sk)_/, body: /[A-Za-z\d][\w-]{31,}/ },
  { kind: 'stripe-key', prefix: /[sr]k_(?:live|test)_|whsec_/, body: /[A-Za-z\d]{16,}/ },
  { kind: 'aws-key', prefix: /AKIA|ASIA/, body: /[A-Z\d]{16}(?![A-Za-z\d])/ },
  { kind: 'alibaba-key', prefix: /LTAI/, body: /[A-Za-z\d]{12,20}(?![A-Za-z\d])/ },
  { kind: 'google-key', prefix: /AIza|ya29\.|GOCSPX-/, body: /[\w-]{28,}/ },
  { kind: 'github-token', prefix: /gh[pousr]_|github_pat_/, body: /\w{30,}/ },
  { kind: 'gitlab-token', prefix: /glpat-/, body: /[\w-]{20,}/ },
  { kind: 'slack-token', prefix: /xox[abeprs]-|xapp-/, body: /\d[A-Za-z\d-]{15,}/ },
  { kind: 'slack-webhook', prefix: /https:\/\/hooks\.slack\.com\/services\//, body: /[A-Za-z\d/]{30,}/ },
  { kind: 'hugging-face-token', prefix: /hf_/, body: /[A-Za-z\d]{30,}/ },
  { kind: 'npm-token', prefix: /npm_/, body: /[A-Za-z\d]{36,}/ },
  { kind: 'pypi-token', prefix: /pypi-AgE/, body: /[\w-]{40,}/ },
  { kind: 'shopify-token', prefix: /shp(?:at|ca|pa|ss)_/, body: /[A-Za-z\d]{32,}/ },
  { kind: 'sendgrid-key', prefix: /SG\./, body: /[\w-]{22}\.[\w-]{43}/ },
  { kind: 'jwt', prefix: /(?<![_-])eyJ/, body: /[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/ },
  {
    kind: 'private-key',
    prefix: /-----BEGIN [A-Z ]{0,12}PRIVATE KEY(?: BLOCK)?-----/,
    // A key that was cut short has no last line, and ends with its base64.
    body: /(?:(?:[^"-]|-(?!----)){32,16000}-----END [A-Z ]{0,12}PRIVATE KEY(?: BLOCK)?-----|(?:(?:\s|\\+[nr]){0,40}[A-Za-z\d+/=]{16,80}){1,400})/,
  },
];

/** Occurs in every text that has one of the formats. It runs on every span, so it is short and has no look-behind. */
export const FORMAT_HINT =
  /sk[-_][\w-]{16}|rk_(?:li|te)|xai-|pplx-|nvapi-|lsv2_|whsec_|A[KS]IA|LTAI|AIza|ya29|GOCS|gh[pousr]_|b_pat_|glpat|xox.-|xapp-|s\.slack|hf_\w|npm_|pypi-|shp.._|SG\..|eyJ.|-BEGIN/;
