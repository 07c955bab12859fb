import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;

/** A contract 2 bet. */
record Bet(
    int contract,
    String walletId,
    String betId,
    String playerId,
    String game,
    int[] picks,
    long stakeMinor,
    String currency,
    String serverSeedHash,
    String clientSeed,
    long nonce,
    String expiresAt,
    String roundId,
    String funding,
    JsonNode metadata) {
  static final ObjectReader READER = Settler.JSON.readerFor(Bet.class);

  Bet {
    if (picks != null) {
      Arrays.sort(picks);
    }
  }

  byte[] eventId() throws NoSuchAlgorithmException {
    return digest("verdict\0" + walletId + '\0' + betId);
  }

  /** The same as fairsettle's, if the ids are ASCII and need no escapes. */
  String fingerprint() throws NoSuchAlgorithmException {
    String content =
        "[\"%s\", \"%s\", \"%s\", \"%d\", \"%s\", \"%s\", \"%d\""
            .formatted(playerId, game, currency, stakeMinor, serverSeedHash, clientSeed, nonce);
    if (picks != null) {
      content += ", \"" + Arrays.toString(picks).replace('[', '(').replace(']', ')') + '"';
    }
    content += ", {\"round_id\": \"" + roundId + "\"}";
    if (!funding.equals("cash")) {
      content += ", {\"funding\": \"" + funding + "\"}";
    }
    return HexFormat.of().formatHex(digest("content\0" + content + ']'));
  }

  private static byte[] digest(String text) throws NoSuchAlgorithmException {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    return Arrays.copyOf(MessageDigest.getInstance("SHA-256").digest(bytes), 16);
  }
}
