// Lets long work give way, so that the page stays alive.

const SLICE_MS = 50;

/**
 * Returns `pace(doing, done, total)`, for the work to await after each small step. Before it gives way
 * it passes those on to `onPause`, and afterwards it throws if `signal` has been aborted.
 */
export function pacer(onPause, signal) {
  let pauseAt = performance.now() + SLICE_MS;
  return async (...progress) => {
    if (performance.now() < pauseAt) return;
    onPause?.(...progress);
    await new Promise((resume) => setTimeout(resume));
    signal?.throwIfAborted();
    pauseAt = performance.now() + SLICE_MS;
  };
}
