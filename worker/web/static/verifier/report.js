// What came of the pasted records: the conclusion, the counts, and a list with the worst first.

import { html, note, pill, quoted } from "../dom.js";
import { unknown } from "../fair/verify.js";
import { whole } from "../format.js";
import { money } from "../money.js";
import { box } from "../views/verdict.js";
import { addUp } from "./sums.js";

const PAGE = 20;
const MOST_SEEDS_TOLD = 3;
const FAILED = { mood: "bad", label: "Failed", title: "This fails verification" };
const UNCHECKED = { mood: "wary", label: "Not checked", title: "This was not checked" };
const PARTLY = { mood: "wary", label: "Partly checked", title: "This was recomputed, but not all was checked" };
const VERIFIED = { mood: "good", label: "Verified", title: "This bet is verified" };
const REFUSED = { mood: "plain", label: "Refused", title: "This bet was not played. Only the house knows whether its reason was right" };
const UNPROVEN = { mood: "wary", label: "Refused", title: "This bet was not played, and its refund could not be checked" };
const MISSING = { mood: "wary", label: "Incomplete", title: "Not every round of this seed is accounted for" };
const WORST_FIRST = [FAILED, MISSING, UNCHECKED, PARTLY, UNPROVEN, VERIFIED, REFUSED];
const TRUST =
  "Only what you gave was checked. Compare the commitments with those that you saw before you played, " +
  "and the client seeds, picks, stakes and payments with your own records.";

/** Verified means that there were checks, and that every one passed. */
function stateOf({ checks, isRefused, isRecomputed, seed }) {
  if (checks.some(({ passed }) => passed === false)) return FAILED;
  if (seed) return checks.length ? MISSING : undefined;
  if (isRefused) return checks.every(({ passed }) => passed) ? REFUSED : UNPROVEN;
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
  const groups = new Map(WORST_FIRST.map((state) => [state, entries.filter((entry) => stateOf(entry) === state)]));
  const count = (...states) => states.reduce((sum, state) => sum + groups.get(state).length, 0);
  const tile = ({ mood, label }, number) => html("li", { class: number ? mood : "plain" }, html("b", {}, whole(number)), label);
  const tiles = [
    tile(FAILED, count(FAILED)),
    tile(UNCHECKED, count(UNCHECKED)),
    count(PARTLY) > 0 && tile(PARTLY, count(PARTLY)),
    tile(VERIFIED, count(VERIFIED)),
    tile(count(UNPROVEN) ? UNPROVEN : REFUSED, count(REFUSED, UNPROVEN)),
  ];
  const gaps = groups.get(MISSING).slice(0, MOST_SEEDS_TOLD);
  const openEnded = entries.filter(({ seed }) => seed && !seed.isLastStated && seed.last >= 0);
  const questions = [
    ...warnings.map(unknown),
    ...gaps.flatMap(({ checks }) => checks),
    ...(count(MISSING) > gaps.length ? [unknown(`The list below has ${whole(count(MISSING) - gaps.length)} more incomplete`)] : []),
    ...groups.get(UNPROVEN).slice(0, MOST_SEEDS_TOLD).map(({ name, checks }) => unknown(`${name}: ${checks.find(({ passed }) => !passed).text}`)),
  ];
  const line = (kind) => (text) => html("p", { class: kind }, quoted(text));
  const prizes = gaps.flatMap(({ seed }) => seed.prizes()).map(line("outcome"));
  const advice = [...moneyLines(entries), ...endLines(openEnded), TRUST].map(line("trust"));
  return [
    box(...conclusion(count, warnings, openEnded), questions, prizes, advice),
    html("ul", { class: "tiles" }, tiles),
    ...listView([...groups.values()].flat(), open),
  ];
}

function conclusion(count, warnings, openEnded) {
  const outOf = (state) => `${whole(count(state))} of ${whole(count(FAILED, UNCHECKED, PARTLY, VERIFIED))}`;
  if (count(FAILED)) return ["bad", `${outOf(FAILED)} failed verification`];
  if (count(UNCHECKED)) return ["wary", count(VERIFIED, PARTLY) ? `${outOf(UNCHECKED)} could not be checked` : "Nothing could be checked"];
  if (count(MISSING) || warnings.length) return ["wary", "None failed, but bets may be missing"];
  if (count(PARTLY)) return ["wary", `None failed, but ${outOf(PARTLY)} could be checked only in part`];
  if (count(UNPROVEN)) return ["wary", `None failed, but ${count(UNPROVEN) === 1 ? "a refund" : `${whole(count(UNPROVEN))} refunds`} must be compared with your own records`];
  if (!count(VERIFIED)) return ["plain", "Every bet was refused, so there is no round to draw"];
  const verified = count(VERIFIED) === 1 ? "The one settled bet is verified" : `All ${whole(count(VERIFIED))} settled bets are verified`;
  const upTo = openEnded.length === 1 ? `, up to nonce ${openEnded[0].seed.last}` : ", up to each seed's last nonce here";
  return ["good", verified + (openEnded.length ? upTo : "")];
}

/** No seed proves a stake, or that no void was left out. The player's balance does. */
function moneyLines(entries) {
  const bets = entries.map((entry) => entry.money).filter((each) => each?.currency);
  const voided = bets.filter((bet) => bet.voided !== undefined).map((bet) => ({ ...bet, credit: bet.voided }));
  return [
    ...addUp(bets).map(({ currency, stake, credit }) => `Compare with your balance: ${money(stake, currency)} staked, ${money(credit, currency)} paid or refunded.`),
    ...addUp(voided).map(({ currency, bets, credit }) => `The house voided ${bets === 1 ? "a bet" : `${whole(bets)} bets`} that had paid ${money(credit, currency)}. Ask why, if you were not told.`),
  ];
}

function endLines(seeds) {
  if (!seeds.length) return [];
  const ends = seeds.slice(0, MOST_SEEDS_TOLD).map(({ name, seed }) => `${name} ends here at nonce ${seed.last}.`);
  const others = seeds.length > ends.length ? ` So do ${whole(seeds.length - ends.length)} more at theirs.` : "";
  return [`${ends.join(" ")}${others} Nothing shows whether later bets were left out. Compare that with your own count, or add the house's reply that revealed the seed.`];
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
  const problems = entry.checks.filter(({ passed }) => !passed).map(({ text }) => text);
  const lines = [entry.about, ...problems].filter(Boolean).map((text) => html("span", { class: "note" }, quoted(text)));
  const button = html("button", {}, quoted(entry.name), pill(state.mood, state.label), lines);
  button.addEventListener("click", () => open(entry));
  return html("li", {}, button);
}
