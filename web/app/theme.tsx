import { Moon, Sun, SunMoon } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useState } from 'react';

const KEY = 'tracegrade.theme';
const THEMES = { system: [SunMoon, 'light'], light: [Sun, 'dark'], dark: [Moon, 'system'] } as const;
type Theme = keyof typeof THEMES;

export function ThemeButton(): ReactNode {
  const [theme, setTheme] = useState<Theme>(() => {
    const kept = localStorage.getItem(KEY);
    return kept === 'light' || kept === 'dark' ? kept : 'system';
  });
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    localStorage.setItem(KEY, theme);
  }, [theme]);
  const [Icon, next] = THEMES[theme];
  const label = `Theme: ${theme}. Change to ${next}`;
  return (
    <button type="button" className="quiet icon" title={label} aria-label={label} onClick={() => setTheme(next)}>
      <Icon />
    </button>
  );
}
