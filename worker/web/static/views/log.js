// What operators did: who, when and why.

import { html, note, pill, prose, quoted } from "../dom.js";
import { moment } from "../format.js";
import { sentenceOf } from "./log-sentences.js";
import { polledView } from "./polled.js";

export const logView = (poll) => [html("h2", {}, "Log"), polledView(poll, entriesView)];

function entriesView({ entries, total }) {
  return [
    total ? html("ul", { class: "items" }, entries.map(entryView)) : note("No operator has changed anything yet."),
    total > entries.length && note(prose(`The latest ${entries.length} of ${total} entries, for all wallets. \`fairsettle log\` shows every one.`)),
  ];
}

function entryView(entry) {
  const { at, by, reason, action } = entry;
  return html("li", {}, html("p", {}, pill("plain", action), " ", sentenceOf(entry)), note(moment(at), " · ", quoted(by), reason && [": ", quoted(reason)]));
}
