// Each open alarm: what was seen, what it likely means, and what to do.

import { facts, html, note, pill, prose, quoted } from "../dom.js";
import { moment, plural } from "../format.js";

const SECRET_CHECKS = ["missing_nonces", "refunded_rounds"];

/** With a `picked` wallet, other wallets' alarms are only counted. So are the `unread` ones. */
export function alarmsView({ alarms, unread }, picked) {
  if (!alarms.length && !unread) return null;
  const shown = alarms.filter(({ wallet_id: wallet }) => !picked || wallet == null || wallet === picked);
  const others = alarms.length - shown.length;
  return [
    html("h2", {}, "Alarms"),
    shown.length > 0 && html("ul", { class: "items" }, shown.map(alarmView)),
    others > 0 && html("p", {}, `Other wallets have ${plural(others, "alarm")}. Pick “All wallets” to see every alarm.`),
    unread > 0 && html("p", {}, `Whole games, which this wallet may play, have ${plural(unread, "alarm")}. Only an operator's token can read such an alarm.`),
    shown.length > 0 && note("Once its cause is fixed, close an alarm with ", html("code", {}, "fairsettle alarms ack ID --reason TEXT")),
  ];
}

function alarmView(alarm) {
  const { wallet_id: wallet, player_id: player, bet_id: bet, figures = [] } = alarm;
  const link = (kind, id) => (id && wallet ? html("button", { class: "link", "data-wallet": wallet, [`data-${kind}`]: id }, id) : id);
  const about = [["id", alarm.id], ["game", alarm.game], ["currency", alarm.currency], ["wallet", wallet], ["player", link("player", player)], ["bet", link("bet", bet)]]
    .filter(([, value]) => value != null && value !== "")
    .map(([name, value]) => [`${name} `, quoted(value), " · "]);
  const advice = (name, text) => text && html("p", {}, html("b", {}, `${name}: `), prose(text));
  return html(
    "li",
    {},
    html("p", { class: "title" }, pill("bad", alarm.check), html("span", {}, prose(String(alarm.evidence.summary)))),
    note(about, wallet == null && "every wallet · ", moment(alarm.raised_at)),
    html(
      "div",
      { class: "halves" },
      html("div", {}, advice("Likely cause", alarm.likely_cause), advice("Next step", alarm.next_step)),
      SECRET_CHECKS.includes(alarm.check) ? note("It has no figures, since they would give away rounds that can still be played.") : facts(figures.map(({ name, value }) => [name, value])),
    ),
  );
}
