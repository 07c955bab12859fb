// The panels that refresh by themselves: the pipeline, the alarms, the figures, the controls and the log.

import { get, holds, recall, remember } from "./api.js";
import { byId, html, note, quoted, show } from "./dom.js";
import { Poll } from "./poll.js";
import { alarmsView } from "./views/alarms.js";
import { controlsView } from "./views/controls.js";
import { countsView } from "./views/counts.js";
import { funnelView } from "./views/funnel.js";
import { logView } from "./views/log.js";
import { damageView, headlineView, seriesName, windowsView } from "./views/returns.js";
import { freshnessView, statusView, troublesOf, troublesView } from "./views/status.js";

const LOG_ENTRIES = 20;
const LOG_REFRESH_MS = 10_000;

let picked; // a wallet, or "" for all that the token may read
let watched; // the alarms and the damage, which no choice of wallet changes
let signInError;

const figures = new Poll(({ value }) => {
  watched = value?.watched ?? watched;
  drawStatus();
  drawFigures();
});
const pipeline = new Poll(drawStatus);
const log = new Poll(() => showPanel("log", (log.value || log.error) && logView(log)), LOG_REFRESH_MS);

/** `isOwn` says that the token is that wallet's, and so cannot read the alarms that name no wallet. */
export function showOverview(wallet, isOwn = false) {
  picked = wallet;
  figures.start(async () => {
    const [all, some, games] = await Promise.all([get(["rtp"]), wallet && !isOwn && get(["rtp"], { wallet }), get(["games"])]);
    const shown = some || all;
    // A list of alarms is cut at a thousand, so the wallet's may have more of its own.
    const alarms = [...new Map([...all.alarms, ...shown.alarms].map((alarm) => [alarm.id, alarm])).values()];
    const watched = { alarms, unread: isOwn ? all.game_wide_alarms : 0, isDamaged: all.damaged.length > 0, own: isOwn && wallet };
    return { ...shown, ...games, wallet, watched };
  });
}

export function showSignInError(error) {
  signInError = error;
  drawStatus();
}

export const watchPipeline = () => pipeline.start(readPipeline);

export const watchLog = () => log.start(() => get(["log"], { limit: LOG_ENTRIES }));

export function clearOverview() {
  watched = undefined;
  for (const poll of [figures, pipeline, log]) poll.stop();
}

/** Some holds stop the API itself. The worker's probe still names them. */
const readPipeline = () =>
  get(["pipeline"]).catch(async (error) => {
    const held = error.status === 503 ? await holds().catch(() => []) : [];
    throw Object.assign(error, { troubles: held.map(({ reason, detail }) => ({ kind: "held", reason, detail })) });
  });

function drawStatus() {
  show("status", statusView(figures, pipeline, watched, signInError));
  show("freshness", freshnessView(figures, pipeline));
  const troubles = troublesOf(pipeline);
  showPanel("pipeline", troubles.length > 0 && troublesView(troubles));
  document.body.classList.toggle("stale", Boolean(figures.error));
}

function drawFigures() {
  const { returns = [], damaged = [], games } = figures.value ?? {};
  // A game that was chosen stays, even for a wallet that has not played it.
  const { series, lastSeries } = recall();
  const played = [...returns, ...damaged].map(seriesName);
  const name = figures.value && (series ?? (played.includes(lastSeries) ? lastSeries : played[0]));
  const entry = returns.find((each) => seriesName(each) === name);
  const game = entry && games.find(({ id }) => id === entry.game);
  const unplayed = figures.value && !played.includes(name) && note("No bet has been settled yet", name && [" in ", quoted(name)], ".");
  showPanel("alarms", watched && alarmsView(watched, picked));
  showPanel("series", name && [...new Set([...played, name])].sort().map((text) => html("option", {}, text)));
  if (name) byId("series").value = name;
  show("headline", damageView(damaged), entry ? headlineView(entry) : unplayed);
  showPanel("funnel", entry && funnelView(entry, byId("headline").clientWidth));
  showPanel("counts", entry && countsView(entry, game));
  showPanel("windows", entry && windowsView(entry));
  showPanel("controls", figures.value && controlsView(figures.value));
}

function showPanel(id, view) {
  show(id, view);
  byId(id).hidden = !view;
}

byId("series").addEventListener("change", ({ target }) => {
  remember({ series: target.value });
  drawFigures();
});
addEventListener("resize", drawFigures);
