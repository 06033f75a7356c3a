import { posix } from 'node:path';

/** The plain form of a relative path, which is `.` for the top; nothing for a path that leads outside. */
export function confinedPath(path: string): string | undefined {
  const plain = posix.normalize(path.replaceAll('\\', '/'));
  return /^(\/|[a-z]:\/|\.\.(\/|$))|\0/i.test(plain) ? undefined : plain.replace(/\/$/, '');
}
