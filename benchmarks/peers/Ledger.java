import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.Properties;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** One thread's rows, kept in COPY's binary format until they are stored in one transaction. */
final class Ledger {
  private static final String SOURCE =
      "source_partition, source_epoch, source_offset, wallet_id, bet_id, ";
  private static final Instant POSTGRES_EPOCH = Instant.parse("2000-01-01T00:00:00Z");

  private final Connection connection;
  private final Table lines = new Table("settlement_lines", SOURCE + "line");
  private final Table verdicts =
      new Table(
          "verdicts",
          SOURCE
              + "player_id, game, currency, stake_minor, nonce, event_id, commitment, decided_at, "
              + "round_id, funding, metadata, client_seed, payout_minor, pay100, outcome_count, "
              + "card, balls, lines, picks, hits, reason, detail, fingerprint, raw");

  Ledger(String url, Properties login) {
    try {
      connection = DriverManager.getConnection(url, login);
      connection.setAutoCommit(false);
    } catch (SQLException error) {
      throw new IllegalStateException(error);
    }
  }

  /** Returns how many verdicts now wait. */
  int add(Verdict verdict) {
    Bet bet = verdict.bet();
    Table row = verdicts.row(verdict).text(bet.playerId()).text(bet.game()).text(bet.currency());
    row.numeric(bet.stakeMinor()).int8(bet.nonce()).bytes(verdict.eventId());
    row.bytes(HexFormat.of().parseHex(bet.serverSeedHash()));
    row.int8(ChronoUnit.MICROS.between(POSTGRES_EPOCH, verdict.at()));
    row.text(bet.roundId()).text(bet.funding()).text(verdict.metadata());
    Game.Round round = verdict.round();
    if (round == null) {
      row.nulls(9).text(verdict.refusal().reason()).text(verdict.refusal().detail());
      row.text(verdict.fingerprint()).bytes(verdict.raw());
      return verdicts.rows;
    }
    row.text(bet.clientSeed()).numeric(verdict.payoutMinor()).int4(round.pay100());
    row.int2(round.wins().length);
    if (round.card() == null) {
      row.nulls(1).numbers(round.balls()).nulls(1);
      row.numbers(bet.picks()).numbers(round.wins()).nulls(4);
    } else {
      row.numbers(round.card()).numbers(round.balls()).numbers(round.wins()).nulls(6);
      for (int line : round.wins()) {
        lines.row(verdict).int2(line);
      }
    }
    return verdicts.rows;
  }

  void flush() {
    try {
      verdicts.copyTo(connection);
      lines.copyTo(connection);
      connection.commit();
    } catch (SQLException error) {
      throw new IllegalStateException(error);
    }
  }

  void close() {
    try {
      connection.close();
    } catch (SQLException error) {
      throw new IllegalStateException(error);
    }
  }

  private static final class Table {
    private static final byte[] HEADER =
        "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(StandardCharsets.ISO_8859_1);

    private final String statement;
    private final short columns;
    private final ByteBuffer data = ByteBuffer.allocate(32 << 20).put(HEADER);
    private int rows;

    Table(String name, String columns) {
      statement = "COPY " + name + " (" + columns + ") FROM STDIN (FORMAT binary)";
      this.columns = (short) columns.split(",").length;
    }

    void copyTo(Connection connection) throws SQLException {
      if (rows > 0) {
        CopyIn copy = connection.unwrap(PGConnection.class).getCopyAPI().copyIn(statement);
        data.putShort((short) -1);
        copy.writeToCopy(data.array(), 0, data.position());
        copy.endCopy();
        data.position(HEADER.length);
        rows = 0;
      }
    }

    /** Starts a row, with the columns that both tables have. */
    Table row(Verdict verdict) {
      rows++;
      data.putShort(columns);
      int4(verdict.partition()).int4(0).int8(verdict.offset());
      return text(verdict.bet().walletId()).text(verdict.bet().betId());
    }

    Table nulls(int count) {
      for (int n = 0; n < count; n++) {
        data.putInt(-1);
      }
      return this;
    }

    Table int2(int value) {
      data.putInt(2).putShort((short) value);
      return this;
    }

    Table int4(int value) {
      data.putInt(4).putInt(value);
      return this;
    }

    Table int8(long value) {
      data.putInt(8).putLong(value);
      return this;
    }

    /** As five digits in base 10,000. Postgres drops the leading zeros. */
    Table numeric(long value) {
      data.putInt(18).putShort((short) 5).putShort((short) 4).putInt(0);
      for (long unit = 10_000_000_000_000_000L; unit > 0; unit /= 10_000) {
        data.putShort((short) (value / unit % 10_000));
      }
      return this;
    }

    Table numbers(int[] values) {
      data.putInt(values.length);
      for (int value : values) {
        data.put((byte) value);
      }
      return this;
    }

    Table bytes(byte[] value) {
      data.putInt(value.length).put(value);
      return this;
    }

    Table text(String value) {
      return bytes(value.getBytes(StandardCharsets.UTF_8));
    }
  }
}
