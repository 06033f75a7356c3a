import { byKey } from './key-words.js';

/** What an object's fields say that it is, as far as that makes another of its fields a secret. */
export interface Traits {
  /** Its `value` is one: an SSM `SecureString`, a password input, a sensitive output of Terraform. */
  hasSecretValue?: boolean;
  /** A Kubernetes Secret, or a list of them. */
  hasSecretData?: boolean;
  isCookie?: boolean;
  name?: string;
}

/** The values of `type`, the fields that are `true`, and the fields that only a browser's cookie has. */
export const SECRET_TYPES = ['securestring', 'password', 'secret', 'concealed'];
export const SECRET_FLAGS = ['sensitive', 'secret', 'secured'];
export const COOKIE_FIELDS = ['httponly', 'http_only', 'samesite'];

const TELLING_KEY = new RegExp(
  `^(?:type|kind|name|${COOKIE_FIELDS.join('|')}|(?:is_?)?(?:${SECRET_FLAGS.join('|')}))$`,
  'i',
);

export const isTelling = byKey((key) => TELLING_KEY.test(key));

export function noteTrait(traits: Traits, key: string, value: string): void {
  if (!isTelling(key)) return;
  const field = key.toLowerCase();
  if (field === 'name') traits.name = value;
  else if (field === 'kind') traits.hasSecretData ||= value === 'Secret' || value === 'SecretList';
  else if (field === 'type') traits.hasSecretValue ||= SECRET_TYPES.includes(value.toLowerCase());
  else if (COOKIE_FIELDS.includes(field)) traits.isCookie = true;
  else traits.hasSecretValue ||= /^true$/i.test(value);
}
