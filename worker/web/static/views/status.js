// Whether the page can be believed: the pipeline's state, the alarms, and how fresh the figures are.

import { html, pill, prose, quoted } from "../dom.js";
import { clock, plural, sentence } from "../format.js";

const TITLES = {
  kafka_down: ["bad", "Kafka does not answer"],
  held: ["bad", "Settlement is held"],
  stalled: ["bad", "Settlement is stalled"],
  behind: ["wary", "Settlement is behind"],
  unchecked: ["wary", "Holds were not checked"],
  draw_overdue: ["bad", "A draw is overdue"],
  monitor_stopped: ["bad", "Monitor is not running"],
  monitor_behind: ["wary", "Monitor is behind"],
};
const titleOf = (kind) => TITLES[kind] ?? ["bad", kind];

/** Nothing is green unless both polls are fresh and the pipeline is sound. `watched` is the last that is known of the alarms. */
export function statusView(figures, pipeline, watched, signInError) {
  const error = signInError ?? figures.error ?? pipeline.error;
  const kinds = [...new Set(troublesOf(pipeline).map(({ kind }) => kind))];
  const hasLooked = Boolean(pipeline.value && figures.value);
  const isSound = !error && hasLooked && !kinds.length;
  return [
    error && pill("bad", `Out of date: ${error.message}`),
    !error && !hasLooked && pill("plain", "Checking"),
    kinds.map((kind) => pill(...titleOf(kind))),
    isSound && pill("good", "Pipeline running"),
    watched && alarmsPill(watched, isSound),
    Boolean(watched?.isDamaged) && pill("bad", "Totals are damaged"),
  ];
}

function alarmsPill({ alarms, unread, isDamaged, own }, isSound) {
  const count = alarms.length + unread;
  if (count) return pill("bad", plural(count, "alarm"));
  return isSound && !isDamaged && pill("good", "No alarms", own && [" for ", quoted(own)]);
}

export function freshnessView(figures, pipeline) {
  const passedAt = pipeline.value?.monitor_passed_at;
  const times = [figures.readAt && `Figures ${clock(figures.readAt)}`, passedAt && `Monitor ${clock(passedAt)}`];
  return times.filter(Boolean).join(" · ");
}

export const troublesOf = ({ value, error }) => (error?.troubles?.length ? error.troubles : (value?.troubles ?? []));

export function troublesView(troubles) {
  const item = ({ kind, partition, reason, detail }) => {
    const about = [partition != null && `Partition ${partition}`, reason].filter(Boolean).join(" · ");
    return html("li", {}, html("p", { class: "title" }, pill(...titleOf(kind)), about), html("p", {}, prose(sentence(detail))));
  };
  return [html("h2", {}, "Pipeline"), html("ul", { class: "items" }, troubles.map(item))];
}
