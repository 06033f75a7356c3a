/**
 * Microseconds since the epoch, by the database's clock, so that every process of a deployment agrees. It never repeats
 * or goes back, since graders would miss an arrival stamped behind their checkpoint.
 */
export class Clock {
  #offset = 0;
  #last = 0;

  now(): number {
    const wall = Date.now() * 1000 + this.#offset;
    // After the machine's clock is set back, time runs on from where it was.
    if (wall < this.#last - 1_000_000) this.#offset += this.#last - wall;
    this.#last = Math.max(wall, this.#last + 1);
    return this.#last;
  }

  set(time: number): void {
    this.#offset = time - Date.now() * 1000;
  }
}
