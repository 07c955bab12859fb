// What operators did: who, when and why, with the values before and after.

import { html, note, pill, prose, quoted } from "../dom.js";
import { moment } from "../format.js";
import { money } from "../money.js";

export function logView({ value, error }) {
  const { entries = [], total = 0 } = value ?? {};
  return [
    html("h2", {}, "Log"),
    error && html("p", { class: "verdict wary" }, `Out of date: ${error.message}.`),
    value && !total && note("No operator has changed anything yet."),
    entries.length > 0 && html("ul", { class: "items" }, entries.map(entryView)),
    total > entries.length && note(prose(`The latest ${entries.length} of ${total} entries, for all wallets. \`fairsettle log\` shows every one.`)),
  ];
}

function entryView({ at, by, reason, action, subject, before, after }) {
  const text = (fields) => quoted(written(fields, subject.currency) || "nothing");
  return html(
    "li",
    {},
    html("p", {}, pill("plain", action), " ", quoted(written(subject))),
    before && html("p", {}, html("b", {}, "Before: "), text(before)),
    (before || after) && html("p", {}, html("b", {}, "After: "), text(after)),
    note(moment(at), " · ", quoted(by), ": ", quoted(reason)),
  );
}

/** Fields as words. Those that are not set are left out. */
function written(fields, currency) {
  const isSet = ([, value]) => value != null && !(typeof value === "object" && !Object.keys(value).length);
  const field = ([name, value]) => {
    const label = name.replace(/_id$/, "").replaceAll("_", " ");
    if (!name.endsWith("_minor") || (!currency && typeof value !== "object")) return `${label} ${plain(value)}`;
    const amounts = Object.entries(typeof value === "object" ? value : { [currency]: value });
    return `${label.replace(/ minor$/, "")} ${amounts.map(([code, minor]) => money(minor, code)).join(" and ")}`;
  };
  return Object.entries(fields ?? {}).filter(isSet).map(field).join(", ");
}

function plain(value) {
  if (Array.isArray(value)) return value.map(plain).join(" ");
  if (typeof value === "boolean") return value ? "yes" : "no";
  return typeof value === "object" ? `(${written(value)})` : String(value);
}
