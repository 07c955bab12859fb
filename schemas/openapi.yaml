openapi: 3.1.0
info:
  title: fairsettle HTTP API
  version: 0.3.0
  description: |
    Seeds, bets, their answers, and RTP. A wallet can also use Kafka for bets and answers: see
    `asyncapi.yaml`.

    Give a player a pair of seeds, show both commitments, and only then ask for a client seed.
    A rotation then activates a seed that the player has already been shown.

    A reply may gain fields, so ignore those that you do not know.
servers:
  - url: http://127.0.0.1:8080
    description: The default of `FAIRSETTLE_HTTP`.
security:
  - token: []

paths:
  /v1/seeds:
    post:
      operationId: createSeed
      summary: Commit to a server seed for one player
      description: |
        Show `commitment` to the player before asking for a client seed. If the reply is lost, ask
        again: a seed that is never played does no harm.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewSeed"}
            example: {player_id: p-7}
      responses:
        "201": {$ref: "#/components/responses/Seed"}
        "200":
          $ref: "#/components/responses/Seed"
          description: This import was made before. The seed may have been revealed since.
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403":
          $ref: "#/components/responses/Forbidden"
          description: |
            The request names another wallet, has an operator's token, or imports a seed while
            `FAIRSETTLE_SEED_IMPORT` is not `on`.
        "409":
          $ref: "#/components/responses/Conflict"
          description: The imported seed belongs to another wallet or player.
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/seeds/pair:
    post:
      operationId: createSeedPair
      summary: Commit to a player's active seed and next seed
      description: |
        Show both commitments before asking for a client seed. If the reply is lost, ask again: a
        seed that is never played does no harm.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewPair"}
            example: {player_id: p-7}
      responses:
        "201":
          description: The two seeds.
          content:
            application/json:
              schema: {$ref: "replies.schema.json#/$defs/SeedPair"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/seeds/{hash}:
    parameters:
      - $ref: "#/components/parameters/hash"
    get:
      operationId: getSeed
      summary: A seed's owner and state
      responses:
        "200": {$ref: "#/components/responses/Seed"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NoSuchSeed"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/seeds/{hash}/reveal:
    parameters:
      - $ref: "#/components/parameters/hash"
    post:
      operationId: revealSeed
      summary: Close a seed permanently, and learn its secret
      description: |
        Bets that reach the worker afterwards are refunded, so stop taking bets on the seed first
        and pass its last nonce. Asking again gives the same reply.
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Reveal"}
            example: {after_nonce: 3}
      responses:
        "200":
          description: The seed, with `server_seed`.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/RevealedSeed"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NoSuchSeed"}
        "409":
          $ref: "#/components/responses/Conflict"
          description: |
            The bet with `after_nonce`, or an earlier one that `placeBet` took, has no verdict yet.
            Ask again shortly.
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/seeds/{hash}/rotate:
    parameters:
      - $ref: "#/components/parameters/hash"
    post:
      operationId: rotateSeed
      summary: Reveal a seed, activate the next one, and commit to another
      description: |
        Stop taking bets on the seed first, and pass its last nonce. Asking again gives the same
        reply, until the active or the next seed is revealed. After a 4xx nothing was changed.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Rotate"}
            example:
              next_commitment: 7514a2b3c1d09e8f7a6b5c4d3e2f10ffeeddccbbaa99887766554433221100ab
              after_nonce: 3
      responses:
        "200":
          description: The revealed seed, the active one and the new next one.
          content:
            application/json:
              schema: {$ref: "replies.schema.json#/$defs/Rotation"}
        "400":
          $ref: "#/components/responses/BadRequest"
          description: |
            The request is malformed, or `next_commitment` is not an open, unplayed seed that the
            vault made for this player, or one of the two seeds was in another rotation.
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NoSuchSeed"}
        "409":
          $ref: "#/components/responses/Conflict"
          description: |
            The bet with `after_nonce`, or an earlier one that `placeBet` took, has no verdict yet.
            Ask again shortly.
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/bets:
    post:
      operationId: placeBet
      summary: Place a bet, buy a ticket or cancel, and wait for the answer
      description: |
        The message goes on the bets topic, and the reply is the id's announced answer. Sending it
        again is always safe, and gives the same verdict. After a 4xx this request placed nothing.
        After a 5xx or no reply, the bet may have been placed: send it again, and do not refund it.

        A message that names its id and breaks another rule gets a verdict: a rejection that refunds.
      parameters:
        - name: wait
          in: query
          description: Seconds to wait for the answer. Above 30 it counts as 30.
          schema: {type: number, minimum: 0, default: 5}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf: [$ref: bet-2.schema.json, $ref: ticket.schema.json, $ref: cancel.schema.json]
            example: {contract: 2, type: cancel, wallet_id: main, bet_id: b-2, player_id: p-7}
      responses:
        "200":
          description: The id's verdict. A cancel that came too late gets the payout.
          content:
            application/json:
              schema:
                oneOf: [$ref: payout.schema.json, $ref: rejection.schema.json]
        "202":
          description: A ticket that waits for its draw, or a message that is stored and has no answer yet.
          content:
            application/json:
              schema:
                oneOf: [$ref: accepted.schema.json, $ref: "#/components/schemas/Pending"]
        "400":
          $ref: "#/components/responses/BadRequest"
          description: It is not JSON, is not under contract 2, or has no valid `bet_id`.
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409":
          $ref: "#/components/responses/Conflict"
          description: The id is used, for other content. This content will never be played.
        "410":
          $ref: "#/components/responses/Conflict"
          description: The id was answered, and the operator has acknowledged the loss of that answer.
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/answers/{wallet}:
    parameters:
      - $ref: "#/components/parameters/wallet"
    get:
      operationId: getAnswers
      summary: A wallet's payouts, rejections, adjustments and acceptances
      description: |
        Store the cursor in the transaction that applies its page. The feed then misses nothing and
        gives nothing twice, on any worker. It includes the answers that `placeBet` has given.
      parameters:
        - name: cursor
          in: query
          description: That of the page before. Without it, the feed starts at the oldest event kept.
          schema: {type: string}
        - name: limit
          in: query
          description: The most events on a page. Above 1,000 it counts as 1,000.
          schema: {type: integer, minimum: 1, default: 200}
        - name: wait
          in: query
          description: Seconds to wait if there is no event yet. Above 30 it counts as 30.
          schema: {type: number, minimum: 0, default: 0}
      responses:
        "200":
          description: A page, which may be empty.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AnswerPage"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "410":
          description: Events after the cursor are no longer kept.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/EventsGone"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/bets/{wallet}/{bet_id}:
    parameters:
      - $ref: "#/components/parameters/wallet"
      - $ref: "#/components/parameters/bet_id"
    get:
      operationId: getBet
      summary: A bet's verdict
      responses:
        "200":
          description: The bet's payout or rejection, as its topic has it.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AnsweredBet"}
        "202":
          description: A ticket that waits for its draw, as the accepted topic has it, with its link.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/WaitingTicket"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404":
          $ref: "#/components/responses/NotFound"
          description: No verdict, or none yet. The bet may still settle, so do not refund it.
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/values/{wallet}/{bet_id}:
    parameters:
      - $ref: "#/components/parameters/wallet"
      - $ref: "#/components/parameters/bet_id"
    get:
      operationId: getValues
      summary: What a settled bet was worth, ball by ball
      responses:
        "200":
          description: The round's balls and values.
          content:
            application/json:
              schema: {$ref: "replies.schema.json#/$defs/Values"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404":
          $ref: "#/components/responses/NotFound"
          description: The bet has no verdict, was refused, or is of a game that this worker lacks.
        "409":
          $ref: "#/components/responses/Conflict"
          description: The recorded round cannot be one of its game. Tell the operator.
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/announced/{wallet}/{bet_id}:
    parameters:
      - $ref: "#/components/parameters/wallet"
      - $ref: "#/components/parameters/bet_id"
    get:
      operationId: getAnnounced
      summary: A bet's events as Kafka has them, to compare with the ledger's
      responses:
        "200":
          description: The events that a short search found.
          content:
            application/json:
              schema: {$ref: "replies.schema.json#/$defs/Announced"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404":
          $ref: "#/components/responses/NotFound"
          description: The bet has no verdict, or none yet.
        "409":
          $ref: "#/components/responses/Conflict"
          description: The bet's row in the ledger cannot be read. Tell the operator.
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/receipts/{wallet}/{bet_id}:
    parameters:
      - $ref: "#/components/parameters/wallet"
      - $ref: "#/components/parameters/bet_id"
    get:
      operationId: getReceipt
      summary: Proof that a bet's verdict is in the public log
      description: Give it to the player. `fairsettle verify --receipt` checks it offline.
      responses:
        "200":
          description: The receipt. Ask again later for one with any newer adjustments or cosignatures.
          content:
            application/json:
              schema: {$ref: "replies.schema.json#/$defs/Receipt"}
        "202":
          description: No checkpoint covers the verdict yet, or the bet is a ticket that waits for its draw.
          headers:
            Retry-After: {$ref: "#/components/headers/Retry-After"}
          content:
            application/json:
              schema:
                type: object
                required: [status, detail]
                properties:
                  status: {const: pending}
                  detail: {type: string}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404":
          $ref: "#/components/responses/NotFound"
          description: The bet has no verdict, or none yet. Or this installation keeps no public log.
        "409":
          $ref: "#/components/responses/Conflict"
          description: The bet's row in the ledger is not what was logged. Tell the operator.
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503":
          $ref: "#/components/responses/Unavailable"
          description: The ledger, the archive or the log's files cannot be read.
        default: {$ref: "#/components/responses/Failure"}

  /v1/erased/{wallet}/{player}:
    parameters:
      - $ref: "#/components/parameters/wallet"
      - $ref: "#/components/parameters/player"
    get:
      operationId: getErased
      summary: Whether a player was erased
      responses:
        "200":
          description: Yes or no. A later bet under an erased id is a new player's.
          content:
            application/json:
              schema: {$ref: "replies.schema.json#/$defs/Erased"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/pipeline:
    get:
      operationId: getPipeline
      summary: Whether the whole installation is answering bets, and watching them
      responses:
        "200":
          description: The state as it was a few seconds ago.
          content:
            application/json:
              schema: {$ref: "replies.schema.json#/$defs/PipelineState"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/viewer:
    get:
      operationId: getViewer
      summary: The token's wallets, and each currency's decimals
      responses:
        "200":
          description: What the page needs before it shows anything.
          content:
            application/json:
              schema: {$ref: "replies.schema.json#/$defs/Viewer"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/players/{wallet}/{player}/bets:
    parameters:
      - $ref: "#/components/parameters/wallet"
      - $ref: "#/components/parameters/player"
    get:
      operationId: listPlayerBets
      summary: A player's bets, newest first
      description: |
        One entry for each bet, as `getBet` gives it, in the order of `settled_at` or `rejected_at`.
        Bets that are decided while you page do not shift the later pages.
      parameters:
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page. It is empty for a player who is not known.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/BetPage"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/players/{wallet}/{player}/seeds:
    parameters:
      - $ref: "#/components/parameters/wallet"
      - $ref: "#/components/parameters/player"
    get:
      operationId: listPlayerSeeds
      summary: A player's open seeds, newest first, each with its last nonce
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of the seeds that take bets.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SeedPage"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/totals/{wallet}:
    parameters:
      - $ref: "#/components/parameters/wallet"
    get:
      operationId: getTotals
      summary: Stakes, payouts, refunds, adjustments and revenue, by day, currency and funding
      description: |
        An event counts on the day of its `settled_at`, `rejected_at` or `adjusted_at`. The span is
        at most 32 days. By default it ends now, and begins at the start of the day before its end.
      parameters:
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - name: timezone
          in: query
          description: The zone of the days, and of a date in `since` or `until`.
          schema: {type: string, default: UTC}
          example: Europe/Malta
        - name: by
          in: query
          description: Splits each row by game. The rows then have a `game`.
          schema: {type: string, enum: [game]}
      responses:
        "200":
          description: A row for each day, currency and funding in which money moved.
          content:
            application/json:
              schema: {$ref: "replies.schema.json#/$defs/DailyTotals"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/rtp:
    get:
      operationId: getRtp
      summary: Return to player, outcomes against expectation, and open alarms
      parameters:
        - name: wallet
          in: query
          description: Only this wallet's figures. A wallet's token may name only its own.
          schema: {$ref: "#/components/schemas/Id"}
      responses:
        "200":
          description: The token's wallet's figures, or for an operator everyone's.
          content:
            application/json:
              schema: {$ref: "replies.schema.json#/$defs/RtpReport"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/games:
    get:
      operationId: getGames
      summary: All that is needed to draw a round again and work out its prize
      responses:
        "200":
          description: Each game's pools and paytables, each hall's stages, and the controls in force.
          content:
            application/json:
              schema: {$ref: "replies.schema.json#/$defs/GameList"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/log:
    get:
      operationId: getLog
      summary: What operators did, newest first
      description: For an operator's token alone.
      parameters:
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: The latest entries, and how many there are in all.
          content:
            application/json:
              schema: {$ref: "replies.schema.json#/$defs/Log"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/draws:
    get:
      operationId: listDraws
      summary: Shared draws, newest first
      parameters:
        - name: game
          in: query
          description: Only this game's.
          schema: {$ref: "#/components/schemas/Id"}
        - name: state
          in: query
          description: Only those in this state.
          schema: {enum: [open, closed, settled, cancelled]}
        - name: unfinished
          in: query
          description: Only those that are on sale or not yet paid.
          schema: {type: boolean, default: false}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of them.
          content:
            application/json:
              schema: {$ref: "replies.schema.json#/$defs/DrawList"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: openDraw
      summary: Open a bingo hall or a keno draw
      description: If the reply is lost, list the draws before asking again.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewDraw"}
            example: {game: hall90.v1, currency: EUR, price_minor: 50, closes_in: 5m}
      responses:
        "201":
          description: The draw. Show players its `commitment`.
          content:
            application/json:
              schema: {$ref: "replies.schema.json#/$defs/PublicRecord"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/NoDrawToken"}
        "409":
          $ref: "#/components/responses/Conflict"
          description: |
            No relay proves the beacon, the game's rules differ from those on record, the
            game is closed, or the controls exclude the currency or the price.
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/draws/{draw_id}:
    parameters:
      - $ref: "#/components/parameters/draw_id"
    get:
      operationId: getDraw
      summary: A draw's public record, which names no player
      parameters:
        - name: values
          in: query
          description: Add each card's fair value, ball by ball.
          schema: {type: boolean, default: false}
      responses:
        "200":
          description: The record. Once the draw is settled, `fairsettle verify --draw` checks it.
          content:
            application/json:
              schema: {$ref: "replies.schema.json#/$defs/PublicRecord"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          $ref: "#/components/responses/Conflict"
          description: Values are for settled halls of up to 30 cards.
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/draws/{draw_id}/close:
    parameters:
      - $ref: "#/components/parameters/draw_id"
    post:
      operationId: closeDraw
      summary: End a draw's sale now
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Why"}
            example: {reason: a mistake}
      responses:
        "200":
          description: The draw. With too few players, or too late for its beacon round, it is cancelled.
          content:
            application/json:
              schema: {$ref: "replies.schema.json#/$defs/Draw"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/NoDrawToken"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/draws/{draw_id}/cancel:
    parameters:
      - $ref: "#/components/parameters/draw_id"
    post:
      operationId: cancelDraw
      summary: Refund every ticket of a draw that is on sale, or is stuck on a wrong beacon key
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Why"}
            example: {reason: a mistake}
      responses:
        "200":
          description: The cancelled draw.
          content:
            application/json:
              schema: {$ref: "replies.schema.json#/$defs/Draw"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/NoDrawToken"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          $ref: "#/components/responses/Conflict"
          description: The draw has closed.
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/schedules:
    get:
      operationId: listSchedules
      summary: The schedules that open draws
      responses:
        "200":
          description: All that are in force.
          content:
            application/json:
              schema: {$ref: "replies.schema.json#/$defs/ScheduleList"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: setSchedule
      summary: Keep a draw open at all times
      description: To change a schedule's terms, stop it first.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewSchedule"}
            example: {game: keno80.v1, currency: EUR, every: 4m}
      responses:
        "200":
          description: The schedule.
          content:
            application/json:
              schema: {$ref: "replies.schema.json#/$defs/Schedule"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/NoDrawToken"}
        "409":
          $ref: "#/components/responses/Conflict"
          description: |
            A schedule with other terms has the name. Or no draw could open, for any of the reasons
            that `POST /v1/draws` gives.
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/schedules/{name}/stop:
    parameters:
      - name: name
        in: path
        required: true
        schema: {$ref: "#/components/schemas/Id"}
    post:
      operationId: stopSchedule
      summary: Open no more draws on a schedule
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Why"}
            example: {reason: a mistake}
      responses:
        "200":
          description: The schedules that are left.
          content:
            application/json:
              schema: {$ref: "replies.schema.json#/$defs/ScheduleList"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/NoDrawToken"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Failure"}

  /healthz:
    get:
      operationId: getHealth
      summary: Whether the process is alive
      security: []
      responses:
        "200":
          description: It is, even in an outage or a hold.
          content:
            application/json:
              schema: {$ref: "replies.schema.json#/$defs/Health"}

  /readyz:
    get:
      operationId: getReadiness
      summary: Whether the worker is settling
      security: []
      responses:
        "200": {$ref: "#/components/responses/Readiness"}
        "503":
          $ref: "#/components/responses/Readiness"
          description: It is starting, retrying or holding, as `problems` says.

  /readyz/api:
    get:
      operationId: getApiReadiness
      summary: Whether the worker can answer the API truthfully
      description: A hold on one partition does not fail this, so route API traffic by it.
      security: []
      responses:
        "200": {$ref: "#/components/responses/Readiness"}
        "503":
          $ref: "#/components/responses/Readiness"
          description: The ledger cannot be reached or is older than Kafka, as `problems` says.

  /metrics:
    get:
      operationId: getMetrics
      summary: Metrics for Prometheus
      description: |
        For an operator's token. `FAIRSETTLE_METRICS_HTTP` serves this and the probes with no token,
        on an address of their own.
      responses:
        "200":
          description: The text exposition format.
          content:
            text/plain:
              schema: {type: string}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403":
          $ref: "#/components/responses/Forbidden"
          description: The token is a wallet's.
        "429": {$ref: "#/components/responses/TooManyRequests"}
        default: {$ref: "#/components/responses/Failure"}

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: |
        A wallet's token sees that wallet alone. An operator's reads all, and writes nothing. A draw
        token is an operator's that may also run shared draws.

  parameters:
    hash:
      name: hash
      in: path
      required: true
      description: The seed's commitment.
      schema: {type: string, pattern: "^[0-9a-fA-F]{64}$"}
    wallet:
      name: wallet
      in: path
      required: true
      schema: {$ref: "#/components/schemas/Id"}
      example: main
    bet_id:
      name: bet_id
      in: path
      required: true
      schema: {$ref: "#/components/schemas/Id"}
    draw_id:
      name: draw_id
      in: path
      required: true
      schema: {$ref: "#/components/schemas/Id"}
    player:
      name: player
      in: path
      required: true
      schema: {$ref: "#/components/schemas/Id"}
    since:
      name: since
      in: query
      description: From this time on. An RFC 3339 time, a date, or `2h` for two hours ago.
      schema: {type: string}
      example: "2026-01-31T12:00:00Z"
    until:
      name: until
      in: query
      description: Before this time, which is written like `since`.
      schema: {type: string}
    limit:
      name: limit
      in: query
      description: The most entries on a page. Above 200 it counts as 200.
      schema: {type: integer, minimum: 1, default: 50}
    cursor:
      name: cursor
      in: query
      description: The `cursor` of the page before. Repeat the other parameters with it.
      schema: {type: string}

  schemas:
    Id: {$ref: "bet.schema.json#/properties/bet_id"}
    NoClientSeed:
      description: Refused. A client seed is chosen after the commitment, and is sent only in bets.
      type: "null"
    NewSeed:
      description: As in a bet, an integer reads as its digits, and null as a field left out.
      type: object
      required: [player_id]
      properties:
        player_id:
          anyOf: [$ref: "#/components/schemas/Id", type: integer]
        wallet_id:
          anyOf: [$ref: "#/components/schemas/Id", type: [integer, "null"]]
          description: If given, it must be the token's wallet.
        server_seed:
          description: |
            A secret of your own to import, 32 to 64 bytes of UTF-8, if the operator allows it.
            Never one that a player has seen, nor another seed's commitment.
            Without it the worker makes one from 32 random bytes, which the wallet cannot know.
          type: [string, integer, "null"]
          minLength: 1
          maxLength: 64
          pattern: '^[^\u0000]*$'
        client_seed: {$ref: "#/components/schemas/NoClientSeed"}
    Reveal:
      type: object
      properties:
        after_nonce:
          anyOf: [$ref: "bet.schema.json#/properties/nonce", type: "null"]
          description: Reveal only if the bet with this nonce has its verdict. Read from the query too.
        client_seed: {$ref: "#/components/schemas/NoClientSeed"}
    NewPair:
      type: object
      required: [player_id]
      properties:
        player_id: {$ref: "#/components/schemas/NewSeed/properties/player_id"}
        wallet_id: {$ref: "#/components/schemas/NewSeed/properties/wallet_id"}
        client_seed: {$ref: "#/components/schemas/NoClientSeed"}
    Rotate:
      type: object
      required: [next_commitment]
      properties:
        after_nonce: {$ref: "#/components/schemas/Reveal/properties/after_nonce"}
        client_seed: {$ref: "#/components/schemas/NoClientSeed"}
        next_commitment:
          description: The next commitment that the player was shown. Its seed becomes the active one.
          type: string
          pattern: "^[0-9a-fA-F]{64}$"
    Seed: {$ref: "replies.schema.json#/$defs/SeedView"}
    RevealedSeed:
      allOf:
        - $ref: "#/components/schemas/Seed"
      required: [revealed_at, server_seed]
    SettledBet:
      allOf:
        - $ref: payout.schema.json
      properties:
        seed_imported: &seed_imported
          description: >-
            Whether someone outside the vault chose the bet's seed, and so knew its rounds. Left out
            if the wallet has no such seed, or if release 0.1.0 stored it.
          type: boolean
        server_seed:
          description: Once the seed has been revealed.
          type: string
        last_nonce:
          description: With `server_seed`, the highest nonce that settled on the seed.
          type: integer
        verify_url:
          description: >-
            Opens the bet in the public verifier, unless the player has been erased. A solo bet's comes with
            `server_seed`. Without FAIRSETTLE_VERIFIER_URL it is a path on the worker, which starts `/verify#`.
          type: string
        adjustments:
          description: If a replay has corrected the payout.
          type: array
          items: {$ref: adjustment.schema.json}
    RefusedBet:
      allOf:
        - $ref: rejection.schema.json
      properties:
        seed_imported: *seed_imported
        verify_url: &ticket_url
          description: Opens a ticket that was sold in the public verifier, unless the player has been erased.
          type: string
    WaitingTicket:
      allOf:
        - $ref: accepted.schema.json
      properties:
        verify_url: *ticket_url
    AnsweredBet:
      oneOf:
        - $ref: "#/components/schemas/SettledBet"
        - $ref: "#/components/schemas/RefusedBet"
    Pending:
      type: object
      required: [type]
      properties:
        type: {const: pending}
    AnswerPage:
      type: object
      required: [events, cursor, more]
      properties:
        events:
          type: array
          items:
            oneOf:
              - $ref: payout.schema.json
              - $ref: rejection.schema.json
              - $ref: adjustment.schema.json
              - $ref: accepted.schema.json
        cursor: {type: string, description: Leads to the next page. Store it even if this one is empty.}
        more: {type: boolean, description: Whether the page ended before the feed did.}
    EventsGone:
      type: object
      required: [error, detail, cursor]
      properties:
        error: {const: gone}
        detail: {type: string}
        cursor: {type: string, description: Goes on with the events that are still kept.}
    Duration:
      description: Such as `90s`, `4m`, `2h` or `1d`. From 1 second to 7 days.
      type: string
      pattern: "^[0-9]{1,7}[smhd]$"
    Why:
      type: object
      additionalProperties: false
      properties:
        reason: &reason {type: string, maxLength: 2000, description: For the operators' log.}
    NewDraw:
      type: object
      required: [game, currency]
      additionalProperties: false
      properties:
        game: &game {$ref: "#/components/schemas/Id"}
        currency: &currency {$ref: "bet.schema.json#/properties/currency"}
        price_minor: &price
          $ref: "bet.schema.json#/properties/stake_minor"
          description: Of a card. A hall needs one. Without it, keno takes any stake.
        prize_cap_minor: &cap
          $ref: "bet.schema.json#/properties/stake_minor"
          description: The most that a keno draw pays in all.
        wallets: &wallets
          description: Only these wallets' tickets are taken. Leave it out for every wallet's.
          type: array
          minItems: 1
          maxItems: 200
          items: {$ref: "#/components/schemas/Id"}
        closes_in: {$ref: "#/components/schemas/Duration", default: 10m}
    NewSchedule:
      type: object
      required: [game, currency, every]
      additionalProperties: false
      properties:
        game: *game
        currency: *currency
        price_minor: *price
        prize_cap_minor: *cap
        wallets: *wallets
        every: {$ref: "#/components/schemas/Duration"}
        ahead: {type: integer, minimum: 1, maximum: 100, default: 1, description: Draws on sale at once.}
        name:
          description: By default, the game and the currency.
          type: string
          pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$"
        reason: *reason
    Cursor:
      description: Leads to the next page. Null on the last.
      type: [string, "null"]
    BetPage:
      type: object
      required: [bets, waiting, cursor]
      properties:
        bets:
          type: array
          items: {$ref: "#/components/schemas/AnsweredBet"}
        waiting:
          description: |
            Up to 1,000 tickets that wait for their draws, newest first, by `accepted_at`. Only the
            first page has any.
          type: array
          items: {$ref: "#/components/schemas/WaitingTicket"}
        cursor: {$ref: "#/components/schemas/Cursor"}
        after:
          description: The `cursor` of the page before. The first page has none.
          type: string
        sums:
          description: What `bets` add up to, by currency. Left out if there are none.
          type: array
          items: {$ref: "replies.schema.json#/$defs/Sums"}
    SeedPage:
      type: object
      required: [seeds, cursor]
      properties:
        seeds:
          type: array
          items: {$ref: "replies.schema.json#/$defs/OpenSeed"}
        cursor: {$ref: "#/components/schemas/Cursor"}
    Error:
      type: object
      required: [error, detail]
      properties:
        error: {type: string, description: "The status by name, such as `not_found`."}
        detail: {type: string, description: "What was wrong, and what to do."}

  headers:
    Retry-After:
      description: Seconds to wait before sending the same request again.
      required: true
      schema: {type: string, pattern: "^[0-9]+$"}

  responses:
    Seed:
      description: The seed. `server_seed_hash` is `commitment` under the name that a bet gives it.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Seed"}
      links:
        get:
          operationId: getSeed
          parameters: {hash: "$response.body#/commitment"}
        reveal:
          operationId: revealSeed
          parameters: {hash: "$response.body#/commitment"}
    Readiness:
      description: It is.
      content:
        application/json:
          schema: {$ref: "replies.schema.json#/$defs/Readiness"}
    BadRequest:
      description: A field, a parameter or a part of the path breaks its rule.
      content: &error
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
    Unauthorized:
      description: The token is missing or unknown.
      headers:
        WWW-Authenticate:
          required: true
          schema: {const: Bearer}
      content: *error
    Forbidden:
      description: The request names another wallet, or would write with an operator's token.
      content: *error
    NoDrawToken:
      description: The token is not one of `FAIRSETTLE_DRAW_TOKENS`.
      content: *error
    NoSuchSeed:
      description: This wallet has no seed with that commitment.
      content: *error
    NotFound:
      description: There is no such thing.
      content: *error
    Conflict:
      description: The request is well formed, but the state of things does not allow it.
      content: *error
    TooLarge:
      description: The body is over 16 KiB.
      content: *error
    TooManyRequests:
      description: |
        The caller is over `FAIRSETTLE_HTTP_RATE`: by default 500 requests a second to each worker,
        in bursts of five seconds' worth. Or the worker has too many requests waiting. Nothing was
        done.
      headers:
        Retry-After: {$ref: "#/components/headers/Retry-After"}
      content: *error
    Unavailable:
      description: |
        The ledger, the vault or Kafka cannot be reached, or the ledger is older than Kafka. The
        request may have taken effect.
      headers:
        Retry-After: {$ref: "#/components/headers/Retry-After"}
      content: *error
    Failure:
      description: Any other failure. After a 500 the worker's log says why.
      content: *error
