import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Bingo if it has lines, and otherwise keno. `pays` is by the number of picks, then of wins. */
record Game(Pool[] pools, int[][] lines, Map<Integer, int[]> pays) {
  record Pool(int first, int size, int take) {}

  /** `wins` are bingo's completed lines, or keno's hits. Keno has no card. */
  record Round(int[] card, int[] balls, int[] wins, int pay100) {}

  private static final int SIDE = 5;
  private static final int CELLS = SIDE * SIDE;

  boolean takes(int[] picks) {
    if (picks == null) {
      return lines != null;
    }
    return pays.containsKey(picks.length)
        && picks[0] >= 1
        && picks[picks.length - 1] <= pools[0].size();
  }

  Round play(Dealer dealer, String secret, Bet bet) throws GeneralSecurityException {
    dealer.begin(secret, bet.clientSeed() + '-' + bet.nonce() + '-');
    int[] card = lines == null ? null : new int[CELLS];
    for (int column = 0; column < pools.length - 1; column++) {
      int[] numbers = dealer.draw(pools[column]);
      for (int row = 0; row < SIDE; row++) {
        card[row * SIDE + column] = numbers[row];
      }
    }
    int[] balls = dealer.draw(pools[pools.length - 1]);
    boolean[] called = new boolean[pools[pools.length - 1].size() + 1];
    for (int ball : balls) {
      called[ball] = true;
    }

    int[] wins = new int[balls.length];
    int count = 0;
    if (card == null) {
      for (int pick : bet.picks()) {
        if (called[pick]) {
          wins[count++] = pick;
        }
      }
    } else {
      card[CELLS / 2] = 0;
      called[0] = true;
      for (int line = 0; line < lines.length; line++) {
        boolean complete = true;
        for (int cell : lines[line]) {
          complete &= called[card[cell]];
        }
        if (complete) {
          wins[count++] = line;
        }
      }
    }
    int pay100 = pays.get(card == null ? bet.picks().length : 0)[count];
    return new Round(card, balls, Arrays.copyOf(wins, count), pay100);
  }

  /** Draws a round's numbers, with one HMAC for each. */
  static final class Dealer {
    private static final byte[][] CURSORS = new byte[256][];

    static {
      Arrays.setAll(CURSORS, n -> Integer.toString(n).getBytes(StandardCharsets.UTF_8));
    }

    private final ByteBuffer digest = ByteBuffer.allocate(32);
    private Mac mac;
    private byte[] prefix;
    private int cursor;

    void begin(String secret, String prefix) throws GeneralSecurityException {
      if (mac == null) {
        mac = Mac.getInstance("HmacSHA256");
      }
      mac.init(new SecretKeySpec(secret.getBytes(StandardCharsets.UTF_8), "HmacSHA256"));
      this.prefix = prefix.getBytes(StandardCharsets.UTF_8);
      cursor = 0;
    }

    int[] draw(Pool pool) throws GeneralSecurityException {
      int[] remaining = new int[pool.size()];
      for (int n = 0; n < remaining.length; n++) {
        remaining[n] = pool.first() + n;
      }
      int[] drawn = new int[pool.take()];
      for (int n = 0, left = pool.size(); n < drawn.length; n++, left--) {
        int index = Math.min((int) (nextUnit() * left), left - 1);
        drawn[n] = remaining[index];
        remaining[index] = remaining[left - 1];
      }
      return drawn;
    }

    private double nextUnit() throws GeneralSecurityException {
      mac.update(prefix);
      mac.update(CURSORS[cursor++]);
      mac.doFinal(digest.array(), 0);
      // Java has no unsigned long. Each half is exact as a double, so their sum is rounded once.
      long bits = digest.getLong(0);
      return (bits >>> 32) * 0x1p-32 + (bits & 0xFFFFFFFFL) * 0x1p-64;
    }
  }
}
