// Reads something again and again, and remembers how the last attempt went.

import { whole } from "./format.js";
import { pacer } from "./pacer.js";

const REFRESH_MS = 3000;
// An answer that is this late counts as a failure, although the request has not ended.
const STALE_MS = 12_000;

export class Poll {
  /** The last answer, when it came, why there has been no newer one, and how far long work has got. */
  value;
  readAt;
  error;
  progress;
  #changed;
  #everyMs;
  #turn = new AbortController(); // so that a slow answer cannot replace a newer one

  constructor(changed, everyMs = REFRESH_MS) {
    this.#changed = changed;
    this.#everyMs = everyMs;
  }

  /** Forgets the last answer. `read` is given its own previous one, and a `pace` for long work. */
  start(read) {
    this.stop();
    this.turnTo(read);
  }

  /** Reads something else, and keeps the last answer until that has come. */
  turnTo(read) {
    this.#attempt(read, this.#nextTurn());
  }

  /** For what never changes: reads until there is an answer. */
  once(read) {
    this.stop();
    this.#attempt(read, this.#nextTurn(), true);
  }

  stop() {
    this.#turn.abort();
    this.value = this.readAt = this.error = this.progress = undefined;
    this.#changed(this);
  }

  #nextTurn() {
    this.#turn.abort();
    this.#turn = new AbortController();
    return this.#turn.signal;
  }

  async #attempt(read, signal, isOnce = false) {
    if (signal.aborted) return;
    const note = (outcome) => signal.aborted || this.#changed(Object.assign(this, outcome));
    const late = setTimeout(() => note({ error: new Error("the worker is slow to answer") }), STALE_MS);
    const onPause = (doing, done, total) => {
      clearTimeout(late);
      note({ progress: `${doing} ${whole(done)} of ${whole(total)}…` });
    };
    const outcome = await read(this.value, pacer(onPause, signal)).then(
      (value) => ({ value, readAt: Date.now(), error: undefined }),
      (error) => ({ error }),
    );
    clearTimeout(late);
    if (outcome.error || !isOnce) setTimeout(() => this.#attempt(read, signal, isOnce), this.#everyMs);
    note(outcome);
  }
}
