/** Bounds how often the page hears of something. A busy worker has no timers to do that with. */
export class Pace {
  private next = Number.NEGATIVE_INFINITY;

  /** Once in `milliseconds`, after a `burst` of so many. */
  constructor(
    private readonly milliseconds: number,
    private readonly burst: number,
  ) {}

  /** Whether it may hear now, which then counts. */
  allows(): boolean {
    const now = performance.now();
    if (now < this.next) {
      return false;
    }
    this.next = Math.max(this.next, now - this.burst * this.milliseconds) + this.milliseconds;
    return true;
  }
}
