import { html, note, quoted } from "../dom.js";
import { moment } from "../format.js";

export const alarmsView = (alarms) => [
  html("h2", {}, "Alarms"),
  html("ul", {}, alarms.map(alarmView)),
  note("An alarm holds until an operator runs ", html("code", {}, "fairsettle alarms ack ID --reason TEXT")),
];

function alarmView(alarm) {
  const about = [["id", alarm.id], ["game", alarm.game], ["wallet", alarm.wallet_id], ["player", alarm.player_id]]
    .filter(([, value]) => value != null && value !== "")
    .map(([name, value]) => [`${name} `, quoted(value), " · "]);
  return html(
    "li",
    {},
    html("span", { class: "pill bad" }, alarm.check),
    html("div", {}, quoted(alarm.evidence.summary), note(about, moment(alarm.raised_at))),
  );
}
