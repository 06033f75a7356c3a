const LONGEST_ENDING = 60;

/** `billingAddress`, `Billing-Address` and `billing.address` all give `billing_address`. A key's end says what it holds. */
export function keyWords(key: string): string {
  return key
    .slice(-LONGEST_ENDING)
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[\s._-]+/g, '_')
    .toLowerCase();
}
