import { createRequire } from 'node:module';

/** `import` would first scan this large CommonJS file for its exports, which takes five times as long as loading it. */
export const jsonata: typeof import('jsonata') = createRequire(import.meta.url)('jsonata');
