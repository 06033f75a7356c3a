/** Only the library is asynchronous, so the compiled path never makes a promise. */
export type Eventually<T> = T | Promise<T>;

/** True stops a loop. */
export type Stop = Eventually<boolean | undefined>;

export function andThen<T, U>(value: Eventually<T>, next: (value: T) => Eventually<U>): Eventually<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}

/** Visits from `start` towards `end`, in either direction, until a visit gives true. Gives whether one did. */
export function loop<T>(items: T[], start: number, end: number, visit: (item: T) => Stop): Stop {
  const stride = start < end ? 1 : -1;
  for (let place = start; place !== end; place += stride) {
    const stop = visit(items[place] as T);
    if (stop === true) return true;
    if (stop) return loopSlowly(stop, items, place, end, visit);
  }
  return false;
}

async function loopSlowly<T>(
  first: Stop,
  items: T[],
  start: number,
  end: number,
  visit: (item: T) => Stop,
): Promise<boolean> {
  const stride = start < end ? 1 : -1;
  if (await first) return true;
  for (let place = start + stride; place !== end; place += stride) if (await visit(items[place] as T)) return true;
  return false;
}
