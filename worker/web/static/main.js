// Wiring: the token, the refresh and the look-up.

import { Refused, forgetToken, get, hasToken, keepToken } from "./api.js";
import { byId, html, note, show } from "./dom.js";
import { alarmsView } from "./views/alarms.js";
import { countsView } from "./views/counts.js";
import { funnelView } from "./views/funnel.js";
import { headlineView, windowsView } from "./views/returns.js";
import { roundView } from "./views/round.js";

const REFRESH_MS = 3000;

let latest, timer;
// Each counts its requests, so that a slow answer cannot replace a newer one.
let refreshes = 0;
let lookups = 0;

async function refresh() {
  clearTimeout(timer);
  const turn = ++refreshes;
  try {
    const [rtp, { games }] = await Promise.all([get("rtp"), get("games")]);
    if (turn !== refreshes) return;
    latest = { ...rtp, games };
    draw();
    const count = rtp.alarms.length;
    setStatus(count ? "bad" : "good", `${count || "No"} alarm${count === 1 ? "" : "s"}`);
  } catch (error) {
    if (turn !== refreshes) return;
    if (error instanceof Refused) return signOut("The worker does not know that token.");
    setStatus("wary", `Out of date: ${error.message}`);
  }
  timer = setTimeout(refresh, REFRESH_MS);
}

function draw() {
  const { returns, outcomes, alarms, games } = latest;
  const name = (entry) => `${entry.game} · ${entry.currency}`;
  const entry = returns.find((each) => name(each) === byId("series").value) ?? returns[0];
  show("series", returns.map(name).sort().map((text) => html("option", {}, text)));
  show("alarms", alarmsView(alarms));
  byId("alarms").hidden = !alarms.length;
  for (const id of ["series", "funnel", "counts", "windows"]) byId(id).hidden = !entry;
  if (!entry) return show("headline", note("No bet has been settled yet."));

  byId("series").value = name(entry);
  const game = games.find(({ id }) => id === entry.game);
  show("headline", headlineView(entry));
  show("funnel", funnelView(entry.trail, byId("funnel").clientWidth));
  show("counts", countsView(outcomes.filter((row) => row.game === entry.game), game));
  show("windows", windowsView(entry.windows));
}

async function lookUp() {
  const turn = ++lookups;
  show("round", note("Looking…"));
  const bet = [byId("wallet").value, byId("bet").value];
  // A refused or damaged bet has no values, and must still be shown.
  const view = await Promise.all([get("bets", ...bet), get("games"), get("values", ...bet).catch(() => null)])
    .then(([verdict, { games }, values]) => roundView(verdict, games.find(({ id }) => id === verdict.game), values))
    .catch((error) => html("p", { class: "verdict wary" }, `Nothing to show: ${error.message}.`));
  if (turn === lookups) show("round", view);
}

function setStatus(mood, text) {
  byId("status").className = `pill ${mood}`;
  show("status", text);
}

function setSignedIn(signedIn) {
  byId("sign-in").hidden = signedIn;
  for (const part of [document.querySelector("main"), byId("status"), byId("forget")]) part.hidden = !signedIn;
}

function signIn() {
  setSignedIn(true);
  setStatus("", "Loading");
  show("round", note("Give a bet's id to see its round. Once its seed is revealed, this browser draws it again and compares."));
  refresh();
  if (byId("bet").value) lookUp();
}

function signOut(why) {
  forgetToken();
  clearTimeout(timer);
  refreshes++;
  lookups++;
  latest = undefined;
  for (const id of ["alarms", "series", "headline", "funnel", "counts", "windows", "round"]) show(id);
  show("refusal", why);
  setSignedIn(false);
  byId("token").focus();
}

function followLink() {
  // A plus sign is itself here, not a space: tokens in base64 have them.
  const link = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  history.replaceState(null, "", location.pathname + location.search);
  if (link.has("token")) keepToken(link.get("token"));
  for (const id of ["wallet", "bet"]) if (link.has(id)) byId(id).value = link.get(id);
  if (hasToken()) signIn();
  else signOut();
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  keepToken(byId("token").value);
  byId("token").value = "";
  signIn();
});
byId("find").addEventListener("submit", (event) => {
  event.preventDefault();
  lookUp();
});
byId("forget").addEventListener("click", () => signOut());
byId("series").addEventListener("change", draw);
addEventListener("resize", () => latest && draw());
addEventListener("hashchange", followLink);
followLink();
