const KEY = 'tracegrade.token';

/** Fires `ask` when the page should ask for a token. */
export const tokenEvents = new EventTarget();

export function askForToken(): void {
  tokenEvents.dispatchEvent(new Event('ask'));
}

export function readToken(): string | null {
  return sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
}

export function forgetToken(): void {
  sessionStorage.removeItem(KEY);
  localStorage.removeItem(KEY);
}

export function keepToken(token: string, where: 'tab' | 'device'): void {
  forgetToken();
  (where === 'tab' ? sessionStorage : localStorage).setItem(KEY, token);
}
