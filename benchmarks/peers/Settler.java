import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import java.io.File;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.CloseOptions.GroupMembershipOperation;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/**
 * Settles bets with Kafka Streams. Two state stores, in memory and backed by changelogs, hold the
 * ids that have an answer and each seed's highest nonce.
 */
public final class Settler extends ContextualProcessor<byte[], byte[], byte[], byte[]> {
  record Seed(String walletId, String playerId, String secret) {}

  record Setup(
      Properties streams,
      Map<String, String> topics,
      String database,
      Properties login,
      Map<String, Seed> seeds,
      Map<String, Game> games) {}

  static final ObjectMapper JSON =
      new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
  private static final int BETS_PER_COPY = 5000;
  private static final byte[] ANSWERED = {};
  private static Setup setup;
  private static final ThreadLocal<Ledger> LEDGER =
      ThreadLocal.withInitial(() -> new Ledger(setup.database(), setup.login()));
  private static final ThreadLocal<Optional<Set<Integer>>> PARTITION = new ThreadLocal<>();

  private final Game.Dealer dealer = new Game.Dealer();
  private KeyValueStore<String, byte[]> ids;
  private KeyValueStore<String, Long> nonces;

  /** Settles whenever the setup file exists. The process goes on, so its code stays compiled. */
  public static void main(String[] arguments) throws Exception {
    File file = new File(arguments[0]);
    while (true) {
      await(file::exists);
      setup = JSON.readValue(file, Setup.class);
      var streams = new KafkaStreams(topology(), setup.streams(), new Clients());
      streams.setUncaughtExceptionHandler(
          error -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
            return null;
          });
      streams.start();
      await(() -> !file.exists());
      streams.close(CloseOptions.groupMembershipOperation(GroupMembershipOperation.LEAVE_GROUP));
      System.gc();
      System.out.println("settler at rest");
    }
  }

  private static void await(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      Thread.sleep(100);
    }
  }

  private static Topology topology() {
    var text = Serdes.String();
    var ids =
        Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore("ids"), text, Serdes.ByteArray());
    var nonces =
        Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore("nonces"), text, Serdes.Long());
    var in = new ByteArrayDeserializer();
    var out = new ByteArraySerializer();
    StreamPartitioner<byte[], byte[]> asBet = (topic, key, value, count) -> PARTITION.get();
    return new Topology()
        .addSource("bets", in, in, setup.topics().get("bets"))
        .addProcessor("settle", Settler::new, "bets")
        .addStateStore(ids, "settle")
        .addStateStore(nonces, "settle")
        .addSink("payouts", setup.topics().get("payouts"), out, out, asBet, "settle")
        .addSink("rejected", setup.topics().get("rejected"), out, out, asBet, "settle");
  }

  @Override
  public void init(ProcessorContext<byte[], byte[]> context) {
    super.init(context);
    ids = context.getStateStore("ids");
    nonces = context.getStateStore("nonces");
  }

  @Override
  public void process(Record<byte[], byte[]> message) {
    try {
      Bet bet = Bet.READER.readValue(message.value());
      if (ids.putIfAbsent(bet.betId() + '\0' + bet.walletId(), ANSWERED) != null) {
        return;
      }
      Verdict verdict = decide(bet, message.value());
      String sink = verdict.refusal() == null ? "payouts" : "rejected";
      PARTITION.set(Optional.of(Set.of(verdict.partition())));
      context().forward(message.withValue(verdict.event()), sink);
      if (LEDGER.get().add(verdict) == BETS_PER_COPY) {
        LEDGER.get().flush();
      }
    } catch (Exception error) {
      throw new IllegalStateException(error);
    }
  }

  private Verdict decide(Bet bet, byte[] raw) throws Exception {
    Instant now = Instant.now();
    Game game = setup.games().get(bet.game());
    Seed seed = setup.seeds().get(bet.serverSeedHash());
    Verdict.Refusal refusal = refuse(bet, game, seed, now);
    Game.Round round = null;
    if (refusal == null) {
      nonces.put(bet.serverSeedHash(), bet.nonce());
      round = game.play(dealer, seed.secret(), bet);
    }
    var source = context().recordMetadata().orElseThrow();
    return Verdict.of(bet, raw, source, now, round, refusal);
  }

  private Verdict.Refusal refuse(Bet bet, Game game, Seed seed, Instant now) {
    if (game == null || !game.takes(bet.picks()) || bet.stakeMinor() < 1) {
      return new Verdict.Refusal("invalid_field", "game, picks or stake_minor is wrong");
    }
    if (seed == null) {
      return new Verdict.Refusal(
          "unknown_seed", "server_seed_hash is not in the vault; create a seed first");
    }
    if (!seed.walletId().equals(bet.walletId()) || !seed.playerId().equals(bet.playerId())) {
      return new Verdict.Refusal("seed_not_owned", "server_seed_hash belongs to another player");
    }
    Long highest = nonces.get(bet.serverSeedHash());
    if (highest != null && bet.nonce() <= highest) {
      return new Verdict.Refusal(
          "nonce_reused",
          "nonce has been played on this seed, where the highest played is "
              + highest
              + "; use a higher one");
    }
    if (bet.expiresAt() != null && now.isAfter(Instant.parse(bet.expiresAt()))) {
      return new Verdict.Refusal("expired", "expires_at had passed when the bet was decided");
    }
    return null;
  }

  /** The usual clients, except that a thread's rows are stored before its transaction commits. */
  private static final class Clients implements KafkaClientSupplier {
    @Override
    public Producer<byte[], byte[]> getProducer(Map<String, Object> config) {
      return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer()) {
        @Override
        public void commitTransaction() {
          LEDGER.get().flush();
          super.commitTransaction();
        }

        @Override
        public void close() {
          super.close();
          LEDGER.get().close();
          LEDGER.remove();
        }
      };
    }

    @Override
    public Admin getAdmin(Map<String, Object> config) {
      return Admin.create(config);
    }

    @Override
    public Consumer<byte[], byte[]> getConsumer(Map<String, Object> config) {
      return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    @Override
    public Consumer<byte[], byte[]> getRestoreConsumer(Map<String, Object> config) {
      return getConsumer(config);
    }

    @Override
    public Consumer<byte[], byte[]> getGlobalConsumer(Map<String, Object> config) {
      return getConsumer(config);
    }
  }
}
