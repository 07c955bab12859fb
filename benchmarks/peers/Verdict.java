import com.fasterxml.jackson.core.JsonGenerator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.HexFormat;
import org.apache.kafka.streams.processor.api.RecordMetadata;

/** A bet's answer, which has either a round or a refusal. */
record Verdict(
    Bet bet,
    byte[] raw,
    int partition,
    long offset,
    Instant at,
    Game.Round round,
    Refusal refusal,
    byte[] eventId,
    String metadata,
    String fingerprint) {
  record Refusal(String reason, String detail) {}

  static Verdict of(
      Bet bet, byte[] raw, RecordMetadata from, Instant at, Game.Round round, Refusal refusal)
      throws Exception {
    String metadata = Settler.JSON.writeValueAsString(bet.metadata());
    String fingerprint = refusal == null ? null : bet.fingerprint();
    int partition = from.partition();
    return new Verdict(
        bet, raw, partition, from.offset(), at, round, refusal, bet.eventId(), metadata, fingerprint);
  }

  long payoutMinor() {
    return Math.multiplyExact(bet.stakeMinor(), round.pay100()) / 100;
  }

  byte[] event() throws IOException {
    var bytes = new ByteArrayOutputStream(1024);
    try (JsonGenerator json = Settler.JSON.createGenerator(bytes)) {
      json.writeStartObject();
      json.writeStringField("type", refusal == null ? "payout" : "rejection");
      json.writeStringField("event_id", HexFormat.of().formatHex(eventId));
      json.writeStringField("wallet_id", bet.walletId());
      json.writeStringField("bet_id", bet.betId());
      json.writeStringField("player_id", bet.playerId());
      json.writeStringField("game", bet.game());
      json.writeStringField("currency", bet.currency());
      json.writeStringField("stake_minor", Long.toString(bet.stakeMinor()));
      json.writeStringField("server_seed_hash", bet.serverSeedHash());
      json.writeNumberField("nonce", bet.nonce());
      json.writeObjectFieldStart("source");
      json.writeNumberField("partition", partition);
      json.writeNumberField("offset", offset);
      json.writeEndObject();
      json.writeStringField("round_id", bet.roundId());
      json.writeStringField("funding", bet.funding());
      json.writeFieldName("metadata");
      json.writeRawValue(metadata);
      if (refusal == null) {
        writePayout(json);
      } else {
        writeRejection(json);
      }
      json.writeEndObject();
    }
    return bytes.toByteArray();
  }

  private void writePayout(JsonGenerator json) throws IOException {
    json.writeStringField("amount_minor", Long.toString(payoutMinor()));
    json.writeNumberField("pay100", round.pay100());
    json.writeStringField("client_seed", bet.clientSeed());
    json.writeStringField("settled_at", at.toString());
    writeNumbers(json, "picks", bet.picks());
    json.writeObjectFieldStart("outcome");
    writeNumbers(json, "card", round.card());
    writeNumbers(json, "balls", round.balls());
    writeNumbers(json, round.card() == null ? "hits" : "lines", round.wins());
    json.writeEndObject();
  }

  private void writeRejection(JsonGenerator json) throws IOException {
    json.writeStringField("reason", refusal.reason());
    json.writeStringField("detail", refusal.detail());
    json.writeBooleanField("refund", true);
    json.writeStringField("fingerprint", fingerprint);
    json.writeStringField("rejected_at", at.toString());
    json.writeBinaryField("raw_base64", raw);
  }

  private static void writeNumbers(JsonGenerator json, String name, int[] numbers)
      throws IOException {
    if (numbers != null) {
      json.writeFieldName(name);
      json.writeArray(numbers, 0, numbers.length);
    }
  }
}
