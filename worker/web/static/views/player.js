// Plays any draw ball by ball. It knows nothing of games: `scene` paints each moment.

import { html, note } from "../dom.js";

const BALL_MS = 450;

/**
 * `scene(called)` gives the `title` and the `picture` after that many balls.
 * The draw plays by itself, unless the reader has asked for less motion: then it opens at its end.
 * A `repaint` event paints the same moment again, for a scene that has learnt something new.
 */
export function ballPlayer(balls, scene) {
  const last = balls.length;
  let called = 0;
  let timer;

  const button = (label, act, kind = "quiet") => {
    const element = html("button", { type: "button", class: kind }, label);
    element.addEventListener("click", act);
    return element;
  };
  const play = button("Play", () => (timer ? stopAt(called) : playFrom(called < last ? called : 0)), "play");
  const backwards = [button("Reset", () => stopAt(0)), button("Back", () => stopAt(called - 1))];
  const forwards = [button("Next", () => stopAt(called + 1)), button("End", () => stopAt(last))];
  const slider = html("input", { type: "range", min: 0, max: last, "aria-label": "Balls drawn" });
  slider.addEventListener("input", () => stopAt(slider.valueAsNumber));
  const [call, stage] = [html("div", { class: "call" }), html("div", {})];
  const player = html("div", { class: "player" }, call, html("div", { class: "transport" }, backwards, play, forwards, slider), stage);
  player.addEventListener("repaint", () => paint(called));

  function stopAt(count) {
    clearTimeout(timer);
    timer = undefined;
    paint(count);
  }

  function playFrom(count) {
    if (count >= last) return stopAt(last);
    timer = setTimeout(() => player.isConnected && playFrom(count + 1), BALL_MS);
    paint(count);
  }

  function paint(count) {
    called = Math.max(0, Math.min(count, last));
    const { title, picture } = scene(called);
    // A screen reader is told of each step, but not of every ball that plays by itself.
    call.setAttribute("aria-live", timer ? "off" : "polite");
    call.replaceChildren(
      html("span", { class: "ball" }, balls[called - 1] ?? "–"),
      html("div", {}, html("h3", {}, title), note(called ? `Call ${called} of ${last}` : "Before the first ball")),
    );
    stage.replaceChildren(picture);
    slider.value = called;
    play.textContent = timer ? "Pause" : called < last ? "Play" : "Replay";
    for (const each of backwards) each.setAttribute("aria-disabled", called === 0);
    for (const each of forwards) each.setAttribute("aria-disabled", called === last);
  }

  if (matchMedia("(prefers-reduced-motion: reduce)").matches) stopAt(last);
  else playFrom(0);
  return player;
}
