// Whether the page can be believed: the pipeline's state, the alarms, and how fresh the figures are.

import { html, pill, prose, quoted } from "../dom.js";
import { clock, plural, sentence } from "../format.js";

const TITLES = {
  kafka_down: ["bad", "Kafka does not answer"],
  held: ["bad", "Settlement is held"],
  stalled: ["bad", "Settlement is stalled"],
  behind: ["wary", "Settlement is behind"],
  unchecked: ["wary", "Holds were not checked"],
  monitor_stopped: ["bad", "Monitor is not running"],
  monitor_behind: ["wary", "Monitor is behind"],
};
const titleOf = (kind) => TITLES[kind] ?? ["bad", kind];

/** Both arguments are polls. Nothing is green unless both are fresh and the pipeline is sound. */
export function statusView(figures, pipeline) {
  const error = figures.error ?? pipeline.error;
  const kinds = [...new Set(troublesOf(pipeline).map(({ kind }) => kind))];
  const isSound = !error && pipeline.value && !kinds.length;
  return [
    error && pill("bad", `Out of date: ${error.message}`),
    !error && !pipeline.value && pill("plain", "Checking the pipeline"),
    kinds.map((kind) => pill(...titleOf(kind))),
    isSound && pill("good", "Pipeline running"),
    figures.value && alarmsPill(figures.value, isSound),
  ];
}

function alarmsPill({ alarms, wallet }, isSound) {
  if (!alarms.length && !isSound) return null;
  return pill(alarms.length ? "bad" : "good", plural(alarms.length, "alarm"), wallet && [" for ", quoted(wallet)]);
}

export function freshnessView(figures, pipeline) {
  const passedAt = pipeline.value?.monitor_passed_at;
  const times = [figures.readAt && `Figures ${clock(figures.readAt)}`, passedAt && `Monitor ${clock(passedAt)}`];
  return times.filter(Boolean).join(" · ");
}

export const troublesOf = (pipeline) => (pipeline.error ? (pipeline.error.troubles ?? []) : (pipeline.value?.troubles ?? []));

export function troublesView(troubles) {
  const item = ({ kind, partition, reason, detail }) => {
    const about = [partition != null && `Partition ${partition}`, reason].filter(Boolean).join(" · ");
    return html("li", {}, html("p", { class: "title" }, pill(...titleOf(kind)), about), html("p", {}, prose(sentence(detail))));
  };
  return [html("h2", {}, "Pipeline"), html("ul", { class: "items" }, troubles.map(item))];
}
