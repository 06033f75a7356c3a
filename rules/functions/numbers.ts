const CURRENCIES: Record<string, string> = {
  USD: 'us\\$|\\$|usd|dollars?|美元|美金',
  EUR: '€|eur|euros?|欧元',
  GBP: '£|gbp|pounds?|英镑',
  // The yen and the yuan share a sign.
  CNY: '¥|￥|cny|rmb|jpy|yuan|yen|人民币|日元|元|块钱?|円',
  INR: '₹|inr|rupees?',
};
const CURRENCY_PATTERNS = Object.entries(CURRENCIES).map(([code, signs]) => [code, new RegExp(signs, 'i')] as const);

/** The source of a regex that matches a currency's sign or name, in lower case. */
export const CURRENCY = Object.values(CURRENCIES).join('|');

const NUMBER = new RegExp(
  `^([-+−]?)(?:${CURRENCY})? ?([-−]?)([\\d.,]{1,40}(?:e[-+]?\\d{1,3})?|[零〇一二两三四五六七八九十百千万]{1,20}) ?([万亿]?) ?(?:${CURRENCY}|%)?整?$`,
  'i',
);
const LONGEST_NUMBER = 64;
const CHINESE_DIGITS = '零一二三四五六七八九';
const CHINESE_UNITS: Record<string, number> = { 十: 10, 百: 100, 千: 1e3, 万: 1e4, 亿: 1e8 };

/** A number, or a text that is one number as people write it: `$1,200.50`, `59,90 €`, `1.2万元`, `五十九元`. */
export function numberOf(value: unknown): number | undefined {
  if (typeof value === 'number') return value;
  if (typeof value !== 'string' || value.length > LONGEST_NUMBER) return undefined;
  const match = NUMBER.exec(value.normalize('NFKC').trim());
  if (!match) return undefined;
  const [, sign, innerSign, digits = '', unit = ''] = match;
  const size = /^[\d.,]/.test(digits) ? Number(withoutGrouping(digits)) : chineseNumber(digits);
  if (!Number.isFinite(size)) return undefined;
  const scaled = unit ? rounded(size * (CHINESE_UNITS[unit] ?? 1)) : size;
  return (sign && sign !== '+') || innerSign ? -scaled : scaled;
}

export function currencyOf(text: string): string | undefined {
  return CURRENCY_PATTERNS.find(([, pattern]) => pattern.test(text))?.[0];
}

/** Drops the noise of binary fractions, so that 0.1 + 0.2 is 0.3. */
export function rounded(value: number): number {
  return Number.isInteger(value) ? value : Number(value.toPrecision(14));
}

function withoutGrouping(digits: string): string {
  if (/^\d{1,3}(,\d{3})+(\.\d*)?$/.test(digits)) return digits.replaceAll(',', '');
  if (/^(\d+|\d{1,3}(\.\d{3})+),\d{1,2}$/.test(digits)) return digits.replaceAll('.', '').replace(',', '.');
  return digits;
}

function chineseNumber(text: string): number {
  let total = 0;
  let digit = 0;
  // A last digit with no unit stands one place below the unit before it: 一百五 is 150.
  let place = 1;
  for (const char of text.replaceAll('两', '二').replaceAll('〇', '零')) {
    const unit = CHINESE_UNITS[char];
    if (unit === undefined) {
      digit = digit * 10 + CHINESE_DIGITS.indexOf(char);
      if (char === '零') place = 1;
      continue;
    }
    total = char === '万' ? (total + digit || 1) * unit : total + (digit || 1) * unit;
    digit = 0;
    place = unit / 10;
  }
  return total + digit * place;
}
