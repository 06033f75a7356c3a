/** A growing list outside the JavaScript heap, which V8 lets swell to several times what it holds. */
export class NumberList {
  length = 0;
  private numbers = new Float64Array(8);

  at(index: number): number {
    return this.numbers[index] as number;
  }

  set(index: number, value: number): void {
    this.numbers[index] = value;
  }

  /** Gives the index. */
  add(value: number): number {
    if (this.length === this.numbers.length) {
      const larger = new Float64Array(this.length * 2);
      larger.set(this.numbers);
      this.numbers = larger;
    }
    this.numbers[this.length] = value;
    return this.length++;
  }
}
