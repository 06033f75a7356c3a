#!/usr/bin/env node
// Each call to embedded ClickHouse holds a libuv thread. The pool's size is fixed by its first use, and loading an
// ES module is one, so this entry point is CommonJS.
process.env.UV_THREADPOOL_SIZE ??= '16';
require('node:module').enableCompileCache?.();
import('../dist/cli/main.js');
