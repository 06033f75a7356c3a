// Makes a checkout ready to run: installs when the lock file is newer than the install, then builds.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const installed = changedAt('node_modules/.package-lock.json') >= changedAt('package-lock.json');

// `npm ci` builds too, through the `prepare` script.
execSync(installed ? 'node scripts/build.mjs' : 'npm ci --include=dev --no-audit --no-fund', { stdio: 'inherit' });
