asyncapi: 3.0.0
info:
  title: fairsettle topics
  version: 0.3.0
  description: |
    The worker's side of Kafka: a wallet sends what the worker receives, and reads what it sends.
    Commitments come over HTTP: see `openapi.yaml`.

    Each address is the default of a `FAIRSETTLE_TOPIC_*` setting, before any prefix from
    `FAIRSETTLE_INSTALLATION`. An event may gain fields, so ignore those that you do not know.
defaultContentType: application/json
servers:
  kafka:
    host: "{bootstrap}"
    protocol: kafka
    variables:
      bootstrap:
        description: One of the servers in `FAIRSETTLE_KAFKA`, as host:port.

channels:
  bets:
    address: bets.placed
    description: |
      Publish JSON with `acks=all`. In doubt, send the bet again unchanged, or cancel it. Return a
      stake only when a rejection says so.
    messages:
      bet: {$ref: "#/components/messages/bet"}
      bet2: {$ref: "#/components/messages/bet2"}
      cancel: {$ref: "#/components/messages/cancel"}
      ticket: {$ref: "#/components/messages/ticket"}
      payOrder: {$ref: "#/components/messages/payOrder"}
    bindings: &log
      kafka:
        topicConfiguration:
          cleanup.policy: [delete]
  payouts:
    address: bets.payouts
    description: |
      Read with `isolation.level=read_committed`. Credit `amount_minor` of each event of your
      `wallet_id`, once per `event_id`. An event has its bet's partition number.
    messages:
      payout: {$ref: "#/components/messages/payout"}
      adjustment: {$ref: "#/components/messages/adjustment"}
    bindings: *log
  rejected:
    address: bets.rejected
    description: |
      Read with `isolation.level=read_committed`. Where `refund` is true and `wallet_id` is yours,
      return the stake, once per `event_id`. An event has its bet's partition number.
    messages:
      rejection: {$ref: "#/components/messages/rejection"}
    bindings: *log
  accepted:
    address: bets.accepted
    description: |
      Read with `isolation.level=read_committed`, to show players their cards. It moves no money.
    messages:
      accepted: {$ref: "#/components/messages/accepted"}
    bindings: *log
  seeds:
    address: seeds.sealed
    description: The vault's second copy, for rebuilding a database. Wallets do not need it.
    messages:
      sealedSeed: {$ref: "#/components/messages/sealedSeed"}
    bindings: &compacted
      kafka:
        topicConfiguration:
          cleanup.policy: [compact]
  games:
    address: games.defined
    description: The rules of each game that has been played. Wallets do not need it.
    messages:
      game: {$ref: "#/components/messages/game"}
    bindings: *compacted
  log:
    address: games.defined.log
    description: |
      The second copy of the operators' log. Wallets do not need it. Its name is always that of the
      games topic, and `.log`.
    messages:
      logEntry: {$ref: "#/components/messages/logEntry"}
    bindings: *compacted
  draws:
    address: games.defined.draws
    description: |
      The second copy of the shared draws. Wallets do not need it. Its name is always that of the
      games topic, and `.draws`. Keys under `game/` are game files that 0.2.0 wrote.
    messages:
      drawStep: {$ref: "#/components/messages/drawStep"}
      drawList: {$ref: "#/components/messages/drawList"}
      drawListed: {$ref: "#/components/messages/drawListed"}
      potTurn: {$ref: "#/components/messages/potTurn"}
    bindings: *compacted
  schemas:
    address: games.defined.schemas
    description: |
      The second copy of the schemas that Avro and Protobuf bets were read with. Wallets do not need
      it. Its name is always that of the games topic, and `.schemas`.
    messages:
      writerSchema: {$ref: "#/components/messages/writerSchema"}
    bindings: *compacted
  transparency:
    address: games.defined.transparency
    description: |
      The journal that fixes the order of the public log's entries. It names bets, so it is not
      public, and wallets do not need it. Its name is always that of the games topic, and `.transparency`.
    messages:
      append: {$ref: "#/components/messages/append"}
    bindings: *compacted

operations:
  receiveBets:
    action: receive
    summary: Gives each bet id one verdict. A repeat gets no answer, nor does the later of a bet and its cancel.
    channel: {$ref: "#/channels/bets"}
  sendPayouts:
    action: send
    summary: One payout for each settled bet, losses too, and a replay's adjustments.
    channel: {$ref: "#/channels/payouts"}
  sendRejections:
    action: send
    summary: One rejection for each refused bet or unreadable message.
    channel: {$ref: "#/channels/rejected"}
  sendAccepted:
    action: send
    summary: One event for each ticket that is in its draw. A payout or a refund follows later.
    channel: {$ref: "#/channels/accepted"}
  sendDraws:
    action: send
    summary: A draw after each of its steps, its game, and its list of tickets.
    channel: {$ref: "#/channels/draws"}
  sendSchemas:
    action: send
    summary: A registry's schema, before the first verdict that depends on it.
    channel: {$ref: "#/channels/schemas"}
  sendJournal:
    action: send
    summary: Entries of the public log, before any checkpoint that covers them.
    channel: {$ref: "#/channels/transparency"}
  sendSealedSeeds:
    action: send
    summary: A seed when it is stored, and again when it is revealed or sealed with a new key.
    channel: {$ref: "#/channels/seeds"}
  sendGames:
    action: send
    summary: A game's rules, before its first verdict.
    channel: {$ref: "#/channels/games"}
  sendLog:
    action: send
    summary: An entry for each control, void, replay, change of key and acknowledged alarm.
    channel: {$ref: "#/channels/log"}

components:
  messages:
    bet:
      summary: A bet that names no contract.
      payload: {$ref: bet.schema.json}
      headers: {$ref: "#/components/schemas/BetHeaders"}
      bindings: &inOrder
        kafka:
          key:
            type: string
            description: The player id, which keeps a player's bets in order. It is not read.
      examples:
        - name: bingo
          payload:
            bet_id: b-1
            player_id: p-7
            stake_minor: 250
            currency: EUR
            server_seed_hash: c386d8e8d07342f2e39e189c8e6c57bb205bb373fe4e3a6f69404a8bb767b417
            client_seed: betkyo
            nonce: 1
        - name: keno
          payload:
            bet_id: b-2
            player_id: p-7
            game: keno80.v1
            picks: [3, 11, 14]
            stake_minor: "100"
            currency: EUR
            server_seed_hash: c386d8e8d07342f2e39e189c8e6c57bb205bb373fe4e3a6f69404a8bb767b417
            client_seed: betkyo
            nonce: 2
    bet2:
      summary: A contract 2 bet. It is strict, can expire, and carries the wallet's own data.
      payload: {$ref: bet-2.schema.json}
      headers: {$ref: "#/components/schemas/BetHeaders"}
      bindings: *inOrder
      examples:
        - name: bonus
          payload:
            contract: 2
            wallet_id: main
            bet_id: b-3
            player_id: p-7
            game: bingo75.v1
            stake_minor: "250"
            currency: EUR
            server_seed_hash: c386d8e8d07342f2e39e189c8e6c57bb205bb373fe4e3a6f69404a8bb767b417
            client_seed: betkyo
            nonce: 3
            expires_at: "2026-01-31T12:00:30Z"
            round_id: r-41
            funding: bonus
            metadata: {session: s-9}
    cancel:
      summary: Gets a bet refunded as `cancelled`, unless its id already has a verdict.
      payload: {$ref: cancel.schema.json}
      headers: {$ref: "#/components/schemas/BetHeaders"}
      bindings: *inOrder
      examples:
        - name: cancel
          payload: {contract: 2, type: cancel, wallet_id: main, bet_id: b-3, player_id: p-7}
    ticket:
      summary: A ticket for a shared draw.
      payload: {$ref: ticket.schema.json}
      headers: {$ref: "#/components/schemas/BetHeaders"}
      bindings: *inOrder
      examples:
        - name: hall
          payload:
            contract: 2
            wallet_id: main
            bet_id: t-1
            player_id: p-7
            draw_id: 5c1f0e7a9b3d2c4e6f80
            game: hall90.v1
            currency: EUR
            cards: 2
            stake_minor: "100"
            client_seed: lucky
    payOrder:
      summary: A worker's own message, which asks for a ticket's verdict. Wallets never send it.
      payload: {$ref: pay-order.schema.json}
      bindings:
        kafka:
          key: {type: "null"}
      examples:
        - name: order
          payload: {fairsettle: pay, wallet: main, ticket: t-1, fingerprint: 9f2c51d7e0b84a36c1d5e8f7a2b4c690}
    payout:
      payload: {$ref: payout.schema.json}
      headers: {$ref: "#/components/schemas/AnswerHeaders"}
      bindings: &byPlayer
        kafka:
          key: {type: string, description: The player id.}
    adjustment:
      payload: {$ref: adjustment.schema.json}
      headers: {$ref: "#/components/schemas/AdjustmentHeaders"}
      bindings: *byPlayer
    rejection:
      payload: {$ref: rejection.schema.json}
      headers: {$ref: "#/components/schemas/AnswerHeaders"}
      bindings:
        kafka:
          key: {type: [string, "null"], description: "The player id, if it could be read."}
    accepted:
      payload: {$ref: accepted.schema.json}
      headers: {$ref: "#/components/schemas/BetHeaders"}
      bindings: *byPlayer
    drawStep:
      payload: {$ref: "replies.schema.json#/$defs/Draw"}
      bindings:
        kafka:
          key: {type: string, pattern: "^draw/.+/[0-3]$", description: The draw's id and step.}
    drawList:
      payload:
        type: array
        items: {$ref: "replies.schema.json#/$defs/Entry"}
      bindings:
        kafka:
          key: {type: string, pattern: "^list/.+/[0-9]{4}$", description: The draw's id and the part.}
    drawListed:
      summary: A draw that has witnesses, as it will close if they cosign its list in time.
      payload: {$ref: "replies.schema.json#/$defs/Draw"}
      bindings:
        kafka:
          key: {type: string, pattern: "^listed/.+$", description: The draw's id.}
    potTurn:
      contentType: text/plain
      payload: {type: string, description: The id of the draw that has this turn at a jackpot.}
      bindings:
        kafka:
          key: {type: string, pattern: "^pot/.+/.+/[0-9]+$", description: "The pot, its currency and the turn."}
    writerSchema:
      payload:
        type: object
        required: [format, parts]
        additionalProperties: false
        properties:
          format: {enum: [avro, protobuf]}
          parts:
            type: array
            items: {type: string}
            description: Avro's JSON texts, or Protobuf's file descriptors in base64. References come first.
      bindings:
        kafka:
          key: {type: string, description: The registry's id or GUID.}
    append:
      contentType: application/octet-stream
      payload:
        type: string
        format: binary
        description: An HMAC-SHA256, and then MessagePack. Only workers read it.
      bindings:
        kafka:
          key:
            type: string
            pattern: "^[0-9]+/[0-9a-f]{16}$"
            description: The log's size before these entries, and a random part, so that compaction keeps all.
    sealedSeed:
      payload: {$ref: sealed-seed.schema.json}
      bindings:
        kafka:
          key: {type: string, pattern: "^[0-9a-f]{64}$", description: The commitment.}
    logEntry:
      payload: {$ref: log-entry.schema.json}
      bindings:
        kafka:
          key: {type: string, description: The entry's id.}
    game:
      contentType: application/toml
      payload:
        description: A game file in its canonical spelling. Its SHA-256 is the game's fingerprint.
        type: string
        pattern: '^id = "[A-Za-z0-9._-]+"\nkind = "(bingo|keno|hall)"\n'
      bindings:
        kafka:
          key: {type: string, description: The game id.}

  schemas:
    BetHeaders:
      type: object
      properties:
        traceparent: &traceparent
          description: W3C Trace Context. The one header that passes from a bet to its payout or rejection.
          type: string
          pattern: "^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$"
        fairsettle-nonce:
          description: On a solo bet that came over HTTP, its nonce, seed and wallet. Wallets do not send it.
          type: string
    AnswerHeaders:
      type: object
      properties:
        traceparent: *traceparent
        fairsettle-replay: &replay
          description: Present, and empty, if a replay sent the event. It may follow later bets' answers.
          type: string
          maxLength: 0
    AdjustmentHeaders:
      type: object
      properties:
        fairsettle-replay: *replay
