// Each open alarm: what was seen, what it likely means, and what to do.

import { facts, html, note, pill, prose, quoted } from "../dom.js";
import { moment } from "../format.js";

export const alarmsView = (alarms) => [
  html("h2", {}, "Alarms"),
  html("ul", { class: "items" }, alarms.map(alarmView)),
  note("Once its cause is fixed, close an alarm with ", html("code", {}, "fairsettle alarms ack ID --reason TEXT")),
];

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
    html("p", { class: "title" }, pill("bad", alarm.check), quoted(alarm.evidence.summary)),
    note(about, moment(alarm.raised_at)),
    html(
      "div",
      { class: "halves" },
      html("div", {}, advice("Likely cause", alarm.likely_cause), advice("Next step", alarm.next_step)),
      facts(figures.map(({ name, value }) => [name, value])),
    ),
  );
}
