// Reads something again and again, and remembers how the last attempt went.

const REFRESH_MS = 3000;
// An answer that is this late counts as a failure, although the request has not ended.
const STALE_MS = 12_000;

export class Poll {
  /** The last answer, when it came, and why there has been no newer one. */
  value;
  readAt;
  error;
  #changed;
  #everyMs;
  #timer;
  #turn = 0; // so that a slow answer cannot replace a newer one

  constructor(changed, everyMs = REFRESH_MS) {
    this.#changed = changed;
    this.#everyMs = everyMs;
  }

  /** Forgets the last answer. `read` is given its own previous one. */
  start(read) {
    this.stop();
    this.#attempt(read, this.#turn);
  }

  stop() {
    clearTimeout(this.#timer);
    this.#turn++;
    this.value = this.readAt = this.error = undefined;
    this.#changed(this);
  }

  async #attempt(read, turn) {
    const note = (outcome) => turn === this.#turn && this.#changed(Object.assign(this, outcome));
    const late = setTimeout(() => note({ error: new Error("the worker is slow to answer") }), STALE_MS);
    const outcome = await read(this.value).then(
      (value) => ({ value, readAt: Date.now(), error: undefined }),
      (error) => ({ error }),
    );
    clearTimeout(late);
    if (turn === this.#turn) this.#timer = setTimeout(() => this.#attempt(read, turn), this.#everyMs);
    note(outcome);
  }
}
