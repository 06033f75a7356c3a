export const LONGEST_ENDING = 60;
const MAX_REMEMBERED = 5000;

/** `billingAddress`, `Billing-Address` and `billing.address` all give `billing_address`. A key's end says what it holds. */
export const keyWords = byKey((key) =>
  key
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[^\p{L}\d]+/gu, '_')
    .toLowerCase(),
);

/** Remembers what `read` gives for each key, since the same few keys come in every span. */
export function byKey<T extends string | boolean>(read: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    if (key.length > LONGEST_ENDING) return read(key.slice(-LONGEST_ENDING));
    let value = known.get(key);
    if (value === undefined) {
      if (known.size >= MAX_REMEMBERED) known.clear();
      value = read(key);
      known.set(key, value);
    }
    return value;
  };
}
