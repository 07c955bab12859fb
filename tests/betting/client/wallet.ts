// Places a bet and reads the feed. It compiles only if openapi.yaml has each path and field.
import createClient from "openapi-fetch";
import type { paths } from "./api.js";

const [baseUrl, token] = process.argv.slice(2);
const api = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}` } });

const pair = await api.POST("/v1/seeds/pair", { body: { player_id: "p-7" } });
const placed = await api.POST("/v1/bets", {
  params: { query: { wait: 30 } },
  body: {
    contract: 2,
    wallet_id: "main",
    bet_id: "b-1",
    player_id: "p-7",
    game: "bingo75.v1",
    stake_minor: "250",
    currency: "EUR",
    server_seed_hash: pair.data!.active.commitment,
    client_seed: "lucky",
    nonce: 1,
  },
});
const amount: string | null = placed.data?.type === "payout" ? placed.data.amount_minor : null;
const feed = await api.GET("/v1/answers/{wallet}", {
  params: { path: { wallet: "main" }, query: { limit: 10, wait: 30 } },
});
console.log(JSON.stringify({ amount, events: feed.data!.events, more: feed.data!.more }));
