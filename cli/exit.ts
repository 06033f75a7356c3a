/** `failed`: a trace or a gate failed. `broken`: the run itself broke. */
export const EXIT = { fine: 0, failed: 1, broken: 2 } as const;

/** Sets the exit code, unless a worse one is set already. */
export function raiseExitCode(code: (typeof EXIT)[keyof typeof EXIT]): void {
  process.exitCode = Math.max(Number(process.exitCode ?? 0), code);
}
