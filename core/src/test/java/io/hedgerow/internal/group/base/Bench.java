package io.hedgerow.internal.group.base;

import io.hedgerow.api.Member;
import io.hedgerow.api.Protocol;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.env.Callbacks;
import io.hedgerow.internal.env.ManualLoop;
import io.hedgerow.internal.group.intake.Intake;
import io.hedgerow.internal.group.intake.OpenCalls;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Decision;
import io.hedgerow.internal.history.Entry;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.history.Plan;
import io.hedgerow.internal.paxos.MultiPaxos;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.shared.Budget;
import io.hedgerow.internal.shared.Crowd;
import io.hedgerow.internal.shared.GroupsByMember;
import io.hedgerow.internal.shared.LoopWindow;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.shared.Trust;
import io.hedgerow.internal.shared.Turn;
import io.hedgerow.internal.storage.GroupLog;
import io.hedgerow.internal.storage.GroupRecovery;
import io.hedgerow.internal.storage.Journal;
import io.hedgerow.internal.storage.ListStore;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.spi.MetricsSink;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/**
 * What a test needs to build one part of a replica without the others: the classes of this package, a log, and stand-ins
 * for the other members and the core. The replica is on member 1, of the voters 1, 2 and 3.
 */
public final class Bench {
    public static final long SELF = 1;
    public static final long INCARNATION = 5;
    /** It prefers member 1 as leader and master. */
    public static final long GROUP = 3;

    /** A message that the replica sent, read up to its own fields. */
    public record Sent(long to, Message kind, Decoder fields) {}

    public final List<Sent> sent = new ArrayList<>();
    public final List<Batch> proposed = new ArrayList<>();
    public final List<Long> barriers = new ArrayList<>();
    public final ManualLoop clock = new ManualLoop();
    public final Meters meters = new Meters(MetricsSink.NONE);
    public final Peers peers = new Members();
    public final Set<Object> doubted = new HashSet<>();
    public long doubt = Trust.NO_DOUBT;
    public int levelOfOthers = Levels.NEWEST;
    public final Trust trust = stub(Trust.class, Map.of("doubt", any -> doubt, "doubts", doubted::contains));
    public final History history = new History(
            protocol -> new MultiPaxos(),
            Configuration.first(Protocol.MULTI_PAXOS, new Plan(1, List.of(1L, 2L, 3L), List.of())),
            0,
            0);
    private final Turn turn = new Turn(clock);
    public final LoopWindow window = new LoopWindow(Limits.DEFAULT.loopBatches(), clock, turn, meters);
    private final GroupRecovery recovery = new GroupRecovery();
    public final GroupLog log = recovery.blank(
            GROUP, new Journal(new ListStore().open(recovery, clock), clock, turn), new Budget(Long.MAX_VALUE));
    public final ReplicaLoop loop = new ReplicaLoop(clock, turn, new Crowd(), meters, "g", this::step, why -> {
        throw new AssertionError(why);
    });
    public final Outbox outbox = new Outbox(loop, history, peers, GROUP);
    public final Role role = new Role(history, peers, GROUP, INCARNATION);
    public final Replay replay = new Replay(history, log, role);
    public final VotingRight right = new VotingRight(history, log, role, replay, trust);
    public final Route route = new Route(loop, history, peers, outbox, role, log);
    public final Progress progress = new Progress(loop, history, peers, outbox, role, false);
    private final Callbacks callbacks =
            (count, step) -> IntStream.range(0, count).forEach(step);
    public final Intake intake =
            new Intake(loop, Limits.DEFAULT, new Budget(Long.MAX_VALUE), callbacks, meters, () -> Long.MAX_VALUE);
    public final OpenCalls calls = new OpenCalls(loop, intake, callbacks, () -> "late");
    private LongConsumer part = now -> {};

    public Bench() {
        replay.snapshotLoaded();
        startCore();
    }

    /** Has this step in every turn. */
    public void drive(LongConsumer step) {
        part = step;
        turn();
    }

    /** Lets the replica step, and runs all that follows from that at this instant. */
    public void turn() {
        loop.wake();
        clock.runAll();
    }

    /** Replaces the core by a new one, which decides nothing and only notes what it is asked. */
    public void startCore() {
        role.setCore(stub(
                Core.class,
                Map.of("propose", batch -> proposed.add((Batch) batch), "requestRead", id -> barriers.add((Long) id))));
    }

    /** Moves the history over the next slot. */
    public Entry decide(Batch... batches) {
        return history.advance(decision(history.prefix() + 1, batches));
    }

    public static Decision decision(long slot, Batch... batches) {
        return new Decision(slot - 1, slot, new Value(Value.NO_NOTE, List.of(batches)));
    }

    /** A batch with one empty command. */
    public static Batch batch(long origin, long sequence) {
        return new Batch(
                new BatchId(origin, INCARNATION, sequence),
                new Encoder().i32(1).u8(0).varint(0).toByteArray());
    }

    public static Decoder fields(Consumer<Encoder> writer) {
        Encoder out = new Encoder();
        writer.accept(out);
        return new Decoder(out.toByteArray());
    }

    /** An object with only the named methods, each of which is given its first argument. */
    public static <T> T stub(Class<T> type, Map<String, Function<Object, Object>> methods) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> Objects.requireNonNull(methods.get(method.getName()), method.getName())
                        .apply(arguments == null ? null : arguments[0])));
    }

    private void step(long now) {
        route.step();
        part.accept(now);
        calls.forgetTaken();
        calls.step(now);
    }

    private final class Members implements Peers {
        private final GroupsByMember groupsByMember = new GroupsByMember(member -> {}, member -> {});

        @Override
        public long self() {
            return SELF;
        }

        @Override
        public List<Long> reachable() {
            return List.of(2L, 3L);
        }

        @Override
        public boolean reachable(long member) {
            return true;
        }

        @Override
        public long roundTrip(long member) {
            return 0;
        }

        @Override
        public void send(long member, long group, Consumer<Encoder> message) {
            Decoder in = fields(message);
            Message kind = in.choice(Message.ALL);
            in.varint();
            in.i64();
            sent.add(new Sent(member, kind, in));
        }

        @Override
        public GroupsByMember groupsByMember() {
            return groupsByMember;
        }

        @Override
        public Member.Role roleOf(long member) {
            return Member.Role.VOTER;
        }

        @Override
        public int levelOf(long member) {
            return levelOfOthers;
        }

        @Override
        public int agreedLevel() {
            return Levels.NEWEST;
        }

        @Override
        public long clusterId() {
            return 1;
        }

        @Override
        public long restoredAt() {
            return 0;
        }

        @Override
        public String nameOf(long member) {
            return "m" + member;
        }

        @Override
        public long named(String name) {
            return Long.parseLong(name.substring(1));
        }
    }
}
