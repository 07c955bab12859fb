// Each kind of entry in the operators' log, as a sentence.

import { prose, quoted } from "../dom.js";
import { moment, whole } from "../format.js";
import { money } from "../money.js";

/** A template whose strings are set as someone else's text. */
const say = (words, ...values) => words.map((word, i) => [word, typeof values[i] === "string" ? quoted(values[i]) : values[i] ?? null]);
const joined = (parts, between = ", ") => parts.filter(Boolean).map((part, i) => [i > 0 && between, part]);

const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const walletOf = ({ wallet_id: wallet }) => (wallet == null ? ["every wallet"] : say`wallet ${wallet}`);
const scopeOf = (subject) => say`${subject.currency} in ${subject.game ?? "every game"}, for ${walletOf(subject)}`;
const amounts = (byCurrency) => Object.entries(byCurrency).map(([currency, minor]) => money(minor, currency)).join(" and ") || "nothing";
const kinds = (counts) => Object.entries(counts).map(([kind, count]) => `${kind.replaceAll("_", " ")} (${whole(count)})`).join(", ");
const differences = (counts) => (kinds(counts) ? `these differences: ${kinds(counts)}` : "no difference");
const place = ([epoch, offset]) => `offset ${whole(offset)}${epoch ? ` of epoch ${epoch}` : ""}`;

const BOUNDS = { min_stake_minor: "least stake", max_stake_minor: "greatest stake", max_win_minor: "greatest win" };
const bounds = (limit, { currency }) =>
  Object.entries(BOUNDS).filter(([key]) => limit[key] != null).map(([key, name]) => `${name} ${money(limit[key], currency)}`).join(", ");

const UNITS = [[86_400, "day"], [3600, "hour"], [60, "minute"], [1, "second"]];
function terms({ game, currency, price_minor: price, every_seconds: seconds, ahead, prize_cap_minor: cap, wallets }) {
  const [length, unit] = UNITS.find(([each]) => seconds % each === 0);
  const every = seconds === length ? unit : counted(seconds / length, unit);
  const more = [ahead > 1 && `, ${ahead} draws ahead`, cap && `, with prizes capped at ${money(cap, currency)}`, wallets && `, only for ${wallets.join(" and ")}`];
  return `${game} every ${every}, ${price == null ? `at any stake in ${currency}` : `at ${money(price, currency)}`}${more.filter(Boolean).join("")}`;
}

const MOST_BETS_NAMED = 5;
function bets(scope) {
  const { bet_ids: ids = [], partitions = [] } = scope;
  const unnamed = ids.length - MOST_BETS_NAMED;
  const filters = joined([
    ids.length > 0 && say`with the id ${ids.slice(0, MOST_BETS_NAMED).join(", ")}${unnamed > 0 && ` or ${whole(unnamed)} more`}`,
    scope.player_id && say`of player ${scope.player_id}`,
    scope.wallet_id && say`in wallet ${scope.wallet_id}`,
    scope.game && say`on ${scope.game}`,
    scope.funding && say`funded by ${scope.funding}`,
    scope.since && `from ${moment(scope.since)}`,
    scope.until && `before ${moment(scope.until)}`,
    partitions.length > 0 && `on partition ${partitions.join(" or ")}`,
    scope.from_offset != null && `from offset ${whole(scope.from_offset)}`,
    scope.to_offset != null && `to offset ${whole(scope.to_offset)}`,
    scope.since_backup && "since the backup",
    scope.skip_archived && "outside the archive",
  ], " ");
  return filters.length ? ["the bets ", filters] : ["every bet"];
}

function allowed(permissions) {
  const list = joined([
    permissions.claw_back && "take back overpayments",
    permissions.acknowledge_loss && "accept a loss",
    permissions.trust_ledger && "trust the ledger",
    permissions.resend_to && say`resend payouts to ${permissions.resend_to}`,
    permissions.resend_rejections_to && say`resend rejections to ${permissions.resend_rejections_to}`,
  ]);
  return list.length > 0 && say` It may ${list}.`;
}

/** By action. Each is given the entry's `subject`, `before` and `after`. */
const SENTENCES = new Map(Object.entries({
  "games close": (s, before) => say`Closed ${s.game} for ${walletOf(s)}.${before.closed && " It was closed already."}`,
  "games open": (s) => say`Opened ${s.game} for ${walletOf(s)}.`,
  "limits set": (s, before, after) => say`Limited ${scopeOf(s)}: ${bounds(after, s)}. Before: ${before ? bounds(before, s) : "no limit"}.`,
  "limits clear": (s, before) => say`Cleared the limits on ${scopeOf(s)}. Before: ${bounds(before, s)}.`,
  "limits currencies": (s, before, after) => {
    const only = (list) => (list ? `only ${list.currencies.join(", ")}` : "any currency");
    return say`Allowed ${only(after)} for ${walletOf(s)}. Before: ${only(before)}.`;
  },
  void: (s, _, after) => say`Run ${s.run_id} began to void ${bets(after)}.${after.payouts_only && " It takes back payouts and returns no stake."}`,
  "void finished": (s, before, after) => [
    say`Run ${s.run_id} voided ${counted(after.voided, "bet")}: staked ${amounts(before.stake_minor)}, paid ${amounts(before.paid_minor)}. Net to players: ${amounts(after.net_minor)}.`,
    before.voided_before > 0 && ` Voided before: ${whole(before.voided_before)}.`,
    after.unproven > 0 && ` Left alone as unproven: ${whole(after.unproven)}.`,
    after.waiting > 0 && ` Still waiting for a draw: ${whole(after.waiting)}.`,
    after.reaches_archive && " Part of the range is archived, and was not voided.",
    after.purchases_expired && " Some tickets may have been left out, since their purchases have expired.",
  ],
  replay: (s, _, after) => say`Run ${s.run_id} began to replay ${bets(after.scope)}.${allowed(after.permissions)}`,
  "replay finished": (s, before, after) => [
    say`Run ${s.run_id} found ${differences(before.differences)}.`,
    kinds(after.mended) && say` It mended ${kinds(after.mended)}. Net to players: ${amounts(after.net_minor)}.`,
    after.resent > 0 && ` It resent ${counted(after.resent, "event")}.`,
    after.notes.map((text) => [" Note: ", prose(text.replace(/\.?$/, "."))]),
  ],
  "seeds rekey": (s) => say`Began to seal every seed with the vault key ${s.key_id}.`,
  "seeds rekey finished": (s, before) => {
    const old = before.keys.filter((key) => key !== s.key_id).join(", ");
    return say`Every seed is sealed with the vault key ${s.key_id}.${old && say` No longer in use: ${old}.`}`;
  },
  "alarms ack": (s, before) =>
    say`Closed alarm ${s.alarm_id}, raised at ${moment(before.raised_at)} on ${s.game} for ${s.player_id && say`player ${s.player_id} of `}${walletOf(s)}: ${prose(before.summary)}`,
  archive: (s, _, after) =>
    say`Run ${s.run_id} began to archive the verdicts before ${moment(after.before)} to ${s.to}.${after.accept.length > 0 && ` It accepts these differences: ${after.accept.join(", ").replaceAll("_", " ")}.`}`,
  "archive finished": (s, before, after) => say`Run ${s.run_id} archived ${counted(after.verdicts, "verdict")}, and found ${differences(before.differences)}.`,
  erase: (s) => say`Run ${s.run_id} began to erase a player of ${walletOf(s)}, who is now ${s.pseudonym}.`,
  "erase finished": (s, _, after) => say`Run ${s.run_id} finished the erasure of ${after.pseudonym}.`,
  "draws close": (s) => say`Ended the sale of draw ${s.draw_id} of ${s.game} early.`,
  "draws cancel": (s, _, after) => say`Cancelled draw ${s.draw_id} of ${s.game}${after && say` after its close, because ${after.because}`}.`,
  "draws schedule": (s, before, after) => (after ? say`Started the schedule ${s.name}: ${terms(after)}.` : say`Stopped the schedule ${s.name}: ${terms(before)}.`),
  "verdicts lost": (s) => [`Accepted that the verdicts of partition ${s.partition} are lost from ${place(s.from)} until ${place(s.until)}.`],
}));

/** Another release may have written a kind of entry, or a shape of one, that this page does not know. */
export function sentenceOf({ action, subject, before, after }) {
  try {
    return SENTENCES.get(action)(subject, before, after);
  } catch {
    return prose("This page cannot read this entry. `fairsettle log` shows it.");
  }
}
