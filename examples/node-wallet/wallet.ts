// A wallet in TypeScript: gets a commitment, places three bets and credits their answers.
//
// Its books are in memory. A real wallet stores each debit with its bet, and each credit with its
// event_id, in one transaction, as ../wallet does.

import { randomUUID } from "node:crypto";
import { Kafka, Partitioners, logLevel } from "kafkajs";

import type { FairsettleAdjustment as Adjustment } from "./types/adjustment.schema.js";
import type { FairsettleBet2 as Bet } from "./types/bet-2.schema.js";
import type { FairsettlePayout as Payout } from "./types/payout.schema.js";
import type { FairsettleRejection as Rejection } from "./types/rejection.schema.js";
import type { SeedView } from "./types/replies.schema.js";

type Answer = Payout | Rejection | Adjustment;

function setting(name: string, fallback?: string): string {
  const value = process.env[`FAIRSETTLE_${name}`] || fallback;
  if (!value) throw new Error(`FAIRSETTLE_${name} is not set; try: export $(fairsettle local env)`);
  return value;
}

// A named installation's ACLs allow only topics and groups that start with its name.
const installation = process.env.FAIRSETTLE_INSTALLATION;
const prefix = installation ? `${installation}.` : "";

function topic(name: string, fallback: string): string {
  return setting(`TOPIC_${name}`, prefix + fallback);
}

const [walletId, token] = setting("WALLET_TOKENS").split(",")[0].split(/=(.*)/);
const kafka = new Kafka({ brokers: setting("KAFKA").split(","), logLevel: logLevel.WARN });

async function commit(playerId: string): Promise<string> {
  const response = await fetch(`http://${setting("HTTP")}/v1/seeds`, {
    method: "POST",
    headers: { Authorization: `Bearer ${token}` },
    body: JSON.stringify({ player_id: playerId }),
  });
  if (!response.ok) throw new Error(`the worker refused: ${await response.text()}`);
  return ((await response.json()) as SeedView).commitment;
}

async function send(bets: Bet[]): Promise<void> {
  const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
  await producer.connect();
  const messages = bets.map((bet) => ({ key: bet.player_id, value: JSON.stringify(bet) }));
  await producer.send({ topic: topic("BETS", "bets.placed"), acks: -1, messages });
  await producer.disconnect();
}

/** Hands over each answer, from the topics' start, until `apply` returns true. */
async function read(apply: (answer: Answer) => boolean): Promise<void> {
  // A new group each run, since these books start empty. Aborted attempts must not be read.
  const groupId = `${prefix}wallet-${randomUUID()}`;
  const consumer = kafka.consumer({ groupId, readUncommitted: false, maxWaitTimeInMs: 500 });
  await consumer.connect();
  const topics = [topic("PAYOUTS", "bets.payouts"), topic("REJECTED", "bets.rejected")];
  await consumer.subscribe({ topics, fromBeginning: true });
  await new Promise<void>((done, fail) => {
    consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || fail(payload.error));
    consumer.run({
      autoCommit: false,
      eachMessage: async ({ message }) => {
        if (apply(JSON.parse(String(message.value)))) done();
      },
    });
  });
  await consumer.disconnect();
}

const [playerId = "p-7", stake = "250"] = process.argv.slice(2);
const commitment = await commit(playerId);
console.log(`Commitment ${commitment}`);
const clientSeed = randomUUID(); // chosen only now that the commitment has been shown

const plays: Pick<Bet, "game" | "picks">[] = [
  { game: "bingo75.v1" },
  { game: "keno80.v1", picks: [3, 11, 14] },
  { game: "keno80.v1", picks: [3, 11, 81] }, // off the board, so it is refunded
];
const bets = plays.map((play, index): Bet => ({
  contract: 2,
  wallet_id: walletId,
  bet_id: randomUUID(),
  player_id: playerId,
  ...play,
  stake_minor: stake, // text, since a number loses digits past 2^53
  currency: "EUR",
  server_seed_hash: commitment,
  client_seed: clientSeed,
  nonce: index + 1,
  expires_at: new Date(Date.now() + 60_000).toISOString(),
  round_id: `round-${index + 1}`,
  metadata: { client: "node" },
}));

const stakes = new Map(bets.map((bet) => [bet.bet_id, BigInt(bet.stake_minor)]));
const open = new Set(stakes.keys());
const credited = new Set<string>();
let change = -[...stakes.values()].reduce((sum, each) => sum + each);

await send(bets);
await read((answer) => {
  if (answer.wallet_id !== walletId || !answer.bet_id) return false;
  if (answer.type === "rejection" && !answer.refund) return false;
  const staked = stakes.get(answer.bet_id);
  if (staked === undefined || credited.has(answer.event_id)) return false;

  const credit = answer.type === "rejection" ? staked : BigInt(answer.amount_minor);
  change += credit;
  credited.add(answer.event_id);
  open.delete(answer.bet_id);
  console.log(`${answer.round_id}: ${answer.type === "rejection" ? "refund" : answer.type} of ${credit}`);
  return open.size === 0;
});
console.log(`The balance of ${playerId} has changed by ${change}`);
