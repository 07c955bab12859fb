// The shape of a draw's public record. A digest is made of text, so it cannot tell 5 from "5", and
// a key with a line break in it could hide a ticket.

const matches = (pattern) => (value) => typeof value === "string" && pattern.test(value);
const isText = (value) => typeof value === "string";
const isCount = (value) => Number.isSafeInteger(value) && value >= 0;
const isTime = (value) => isText(value) && !Number.isNaN(Date.parse(value));
const isAmount = matches(/^[0-9]{1,40}$/);
const optional = (fits) => (value) => value == null || fits(value);
const listOf = (fits) => (value) => Array.isArray(value) && value.every(fits);

function objectOf(shape) {
  const fields = Object.entries(shape);
  return (value) => fields.every(([name, fits]) => fits(value?.[name]));
}

const isChain = objectOf({ public_key: isText, genesis: Number.isSafeInteger, period_seconds: isCount });
const BEACON = { chain: isChain, round: isCount, latest_at_close: optional(objectOf({ round: isCount, signature: isText })), real_chain: optional(isChain) };

const ANY = {
  state: isText,
  game: isText,
  fingerprint: isText,
  rules: isText,
  currency: isText,
  commitment: isText,
  closes_at: isTime,
  price_minor: optional(isAmount),
  prize_cap_minor: optional(isAmount),
  jackpot: optional(objectOf({ before_minor: isAmount, added_minor: isAmount, paid_minor: isAmount, after_minor: isAmount })),
  jackpot_follows: optional(isText),
  witnessing: optional(objectOf({ log_key: isText, witnesses: listOf(isText), proof: optional(isText) })),
  beacon: (beacon) => beacon === null || objectOf(BEACON)(beacon),
};
const SETTLED = {
  ...ANY,
  beacon: (beacon) => beacon === null || objectOf({ ...BEACON, signature: isText })(beacon),
  closed_at: isTime,
  server_seed: isText,
  tickets_digest: isText,
  ticket_count: isCount,
  tickets: listOf(objectOf({ number: isCount, cards: isCount, key: matches(/^[0-9a-f]{16}$/), stake_minor: isAmount, picks: optional(listOf(isCount)) })),
  sales_minor: isAmount,
  balls: listOf(isCount),
  stages: listOf(objectOf({ name: isText, call: isCount, prize_minor: isAmount, winners: listOf(isCount) })),
  prizes_minor: isAmount,
  house_minor: isText,
  guarantees_minor: optional(isAmount),
  cut_minor: optional(isAmount),
};
const SHAPES = new Map([["settled", SETTLED], ["cancelled", { ...ANY, decided_at: isTime }]]);

/** The names of the fields that are missing, or are not of the right type. */
export function damagedFields(record) {
  return Object.entries(SHAPES.get(record.state) ?? ANY).filter(([name, fits]) => !fits(record[name])).map(([name]) => name);
}
