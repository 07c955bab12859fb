// The panels that refresh by themselves: the pipeline, the alarms, the figures, the controls and the log.

import { get, holds } from "./api.js";
import { byId, html, note, show } from "./dom.js";
import { Poll } from "./poll.js";
import { alarmsView } from "./views/alarms.js";
import { controlsView } from "./views/controls.js";
import { countsView } from "./views/counts.js";
import { funnelView } from "./views/funnel.js";
import { logView } from "./views/log.js";
import { headlineView, windowsView } from "./views/returns.js";
import { freshnessView, statusView, troublesOf, troublesView } from "./views/status.js";

const LOG_ENTRIES = 20;
const LOG_REFRESH_MS = 10_000;

const figures = new Poll(() => {
  drawStatus();
  drawFigures();
});
const pipeline = new Poll(drawStatus);
const log = new Poll(() => showPanel("log", (log.value || log.error) && logView(log)), LOG_REFRESH_MS);

/** With no wallet, shows all that the token may read. */
export function showOverview(wallet) {
  figures.start(async () => {
    const [rtp, games] = await Promise.all([get(["rtp"], { wallet }), get(["games"])]);
    return { ...rtp, ...games, wallet };
  });
}

export const watchPipeline = () => pipeline.start(readPipeline);

export const watchLog = () => log.start(() => get(["log"], { limit: LOG_ENTRIES }));

export function clearOverview() {
  for (const poll of [figures, pipeline, log]) poll.stop();
}

/** Some holds stop the API itself. The worker's probe still names them. */
const readPipeline = () =>
  get(["pipeline"]).catch(async (error) => {
    const held = error.status === 503 ? await holds().catch(() => []) : [];
    throw Object.assign(error, { troubles: held.map(({ reason, detail }) => ({ kind: "held", reason, detail })) });
  });

function drawStatus() {
  show("status", statusView(figures, pipeline));
  show("freshness", freshnessView(figures, pipeline));
  const troubles = troublesOf(pipeline);
  showPanel("pipeline", troubles.length > 0 && troublesView(troubles));
  document.body.classList.toggle("stale", Boolean(figures.error));
}

function drawFigures() {
  const { returns = [], alarms = [], games } = figures.value ?? {};
  const name = (entry) => `${entry.game} · ${entry.currency}`;
  const entry = returns.find((each) => name(each) === byId("series").value) ?? returns[0];
  const game = entry && games.find(({ id }) => id === entry.game);
  showPanel("alarms", alarms.length > 0 && alarmsView(alarms));
  showPanel("series", entry && returns.map(name).sort().map((text) => html("option", {}, text)));
  if (entry) byId("series").value = name(entry);
  show("headline", entry ? headlineView(entry) : figures.value && note("No bet has been settled yet."));
  showPanel("funnel", entry && funnelView(entry, byId("headline").clientWidth));
  showPanel("counts", entry && countsView(entry, game));
  showPanel("windows", entry && windowsView(entry));
  showPanel("controls", figures.value && controlsView(figures.value));
}

function showPanel(id, view) {
  show(id, view);
  byId(id).hidden = !view;
}

byId("series").addEventListener("change", drawFigures);
addEventListener("resize", drawFigures);
