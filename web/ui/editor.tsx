import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { tags } from '@lezer/highlight';
import CodeMirror, { EditorView, type Extension, keymap, Prec } from '@uiw/react-codemirror';
import { type ReactNode, useMemo, useRef } from 'react';

const LOOK = [
  EditorView.cspNonce.of(document.querySelector<HTMLElement>('meta[name=style-nonce]')?.nonce ?? ''),
  EditorView.lineWrapping,
  EditorView.theme({
    '&': {
      color: 'var(--text)',
      backgroundColor: 'var(--surface)',
      fontSize: '13px',
      borderTop: '1px solid var(--line)',
    },
    '&.cm-focused': { outline: '2px solid var(--accent)', outlineOffset: '-2px' },
    '.cm-scroller': { fontFamily: 'var(--mono)', lineHeight: '1.6' },
    '.cm-content': { padding: '10px 0', caretColor: 'var(--text)' },
    '.cm-gutters': { color: 'var(--muted)', backgroundColor: 'transparent', border: 'none', paddingLeft: '6px' },
    // The editor's own marks are data: images, which the page's policy refuses.
    '.cm-lintRange-error': { backgroundImage: 'none', textDecoration: 'underline wavy var(--fail)' },
    '.cm-lint-marker-error': {
      content: 'normal',
      width: '9px',
      height: '9px',
      margin: '3px 0 0 2px',
      borderRadius: '50%',
      background: 'var(--fail-fill)',
    },
    '.cm-tooltip, .cm-panels': { color: 'var(--text)', backgroundColor: 'var(--surface)', borderColor: 'var(--line)' },
    '.cm-tooltip-autocomplete ul li[aria-selected]': { color: 'var(--text)', background: 'var(--accent-soft)' },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.keyword, tags.definition(tags.propertyName)], color: 'var(--accent)' },
      { tag: tags.string, color: 'var(--pass)' },
      { tag: [tags.number, tags.bool, tags.null], color: 'var(--suspect)' },
      { tag: tags.comment, color: 'var(--muted)', fontStyle: 'italic' },
    ]),
  ),
];
const SETUP = { foldGutter: false, highlightActiveLine: false, highlightActiveLineGutter: false, drawSelection: false };

export const RUN_KEYS = /Mac|iP/.test(navigator.platform) ? '⌘ ↵' : 'Ctrl ↵';

interface Props {
  label: string;
  value: string;
  /** The language, and whatever goes with it. Keep it the same between renders. */
  extensions: Extension;
  minHeight: string;
  onChange(value: string): void;
  onRun(value: string): void;
}

export function Editor({ label, value, extensions, minHeight, onChange, onRun }: Props): ReactNode {
  const latestRun = useRef(onRun);
  latestRun.current = onRun;
  const all = useMemo(() => {
    const run = (view: EditorView): boolean => {
      latestRun.current(view.state.doc.toString());
      return true;
    };
    const name = EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' });
    return [LOOK, extensions, name, Prec.highest(keymap.of([{ key: 'Mod-Enter', run }]))];
  }, [extensions, label]);
  return (
    <CodeMirror
      value={value}
      theme="none"
      basicSetup={SETUP}
      // Tab must lead out of the editor, for those who use no mouse.
      indentWithTab={false}
      minHeight={minHeight}
      maxHeight="60vh"
      extensions={all}
      onChange={onChange}
    />
  );
}
