// What came of the pasted records: the conclusion, the counts, and a list with the worst first.

import { html, note, pill, quoted } from "../dom.js";
import { unknown } from "../fair/verify.js";
import { whole } from "../format.js";
import { box } from "../views/verdict.js";

const PAGE = 20;
const FAILED = { mood: "bad", label: "Failed", title: "This fails verification" };
const UNCHECKED = { mood: "wary", label: "Not checked", title: "This was not checked" };
const PARTLY = { mood: "wary", label: "Partly checked", title: "This was recomputed, but not all was checked" };
const VERIFIED = { mood: "good", label: "Verified", title: "This bet is verified" };
const REFUSED = { mood: "plain", label: "Refused", title: "This bet was not played" };
const STATES = [FAILED, UNCHECKED, PARTLY, VERIFIED, REFUSED];
const TRUST =
  "Only what you gave was checked. Compare the commitments with those that you saw before you played, " +
  "and the client seeds, picks, stakes and payments with your own records.";

/** Verified means that there were checks, and that every one passed. */
function stateOf({ checks, isRefused, isRecomputed }) {
  if (checks.some(({ passed }) => passed === false)) return FAILED;
  if (isRefused) return REFUSED;
  if (checks.length > 0 && checks.every(({ passed }) => passed)) return VERIFIED;
  return isRecomputed ? PARTLY : UNCHECKED;
}

export function entryView(entry) {
  const { mood, title } = stateOf(entry);
  return [
    html("div", {}, html("h2", {}, quoted(entry.name)), note(quoted(entry.about))),
    box(mood, entry.titles?.[mood] ?? title, entry.checks, mood === "good" && html("p", { class: "trust" }, TRUST)),
    ...(entry.replay ? entry.replay() : []),
  ];
}

/** `open(entry)` is called for the entry that the reader chooses. */
export function reportView(entries, warnings, open) {
  const groups = STATES.map((state) => entries.filter((entry) => stateOf(entry) === state));
  const counts = groups.map(({ length }) => length);
  const tile = ({ mood, label }, count) => html("li", { class: count ? mood : "plain" }, html("b", {}, whole(count)), label);
  const tiles = STATES.map((state, i) => (state !== PARTLY || counts[i] > 0) && tile(state, counts[i]));
  return [
    box(...conclusion(counts, warnings), warnings.map(unknown), html("p", { class: "trust" }, TRUST)),
    html("ul", { class: "tiles" }, tiles),
    ...listView(groups.flat(), open),
  ];
}

function conclusion([failed, unchecked, partly, verified], warnings) {
  const outOf = (count) => `${whole(count)} of ${whole(failed + unchecked + partly + verified)}`;
  if (failed) return ["bad", `${outOf(failed)} failed verification`];
  if (!verified && !partly) return ["wary", "Nothing could be checked"];
  if (unchecked) return ["wary", `${outOf(unchecked)} could not be checked`];
  if (partly) return ["wary", `None failed, but ${outOf(partly)} could be checked only in part`];
  return [warnings.length ? "wary" : "good", verified === 1 ? "The one settled bet is verified" : `All ${whole(verified)} settled bets are verified`];
}

function listView(entries, open) {
  const list = html("ul", { class: "entries" });
  const more = html("button", { class: "quiet" }, "Show more");
  const extend = () => {
    const shown = list.childElementCount;
    list.append(...entries.slice(shown, shown + PAGE).map((entry) => itemView(entry, open)));
    more.hidden = list.childElementCount === entries.length;
  };
  more.addEventListener("click", extend);
  extend();
  return [list, more];
}

function itemView(entry, open) {
  const state = stateOf(entry);
  const problems = state === REFUSED ? [] : entry.checks.filter(({ passed }) => !passed).map(({ text }) => text);
  const lines = [entry.about, ...problems].filter(Boolean).map((text) => html("span", { class: "note" }, quoted(text)));
  const button = html("button", {}, quoted(entry.name), pill(state.mood, state.label), lines);
  button.addEventListener("click", () => open(entry));
  return html("li", {}, button);
}
