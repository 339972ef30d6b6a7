package io.hedgerow.sim.kit;

import io.hedgerow.api.StateMachine;
import io.hedgerow.sim.internal.kit.Instance;
import io.hedgerow.sim.internal.kit.Probe;
import io.hedgerow.sim.internal.kit.Storm;
import io.hedgerow.sim.internal.kit.Subject;
import io.hedgerow.sim.internal.kit.Text;
import io.hedgerow.sim.internal.kit.Workload;
import io.hedgerow.sim.internal.kit.jvm.OtherJvms;
import io.hedgerow.typed.Command;
import io.hedgerow.typed.MachineType;
import io.hedgerow.typed.Query;
import java.io.Serializable;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Checks, in one statement, that a state machine is fit to be replicated. Immutable.
 *
 * <pre>{@code
 * MachineCheck.of(Counter::new, random -> Counter.encode(random.nextInt(100))).run();
 * }</pre>
 *
 * <p>For each seed, three simulated members take random commands under faults. The commands that they applied are then
 * replayed: with queries, through snapshots, and in other JVMs. Replies, timers, events and states must be the same
 * every time. States are compared by the machine's {@linkplain StateMachine#digest digest} or, if it has none, by the bytes
 * of its snapshot, unless you call {@link #compareStatesBy}.
 *
 * @param <M> the machine
 * @param <Q> its queries
 */
public final class MachineCheck<M extends StateMachine, Q> {
    /**
     * Makes a new machine in its initial state, or gives a {@link MachineType}. Other JVMs call it too, so it must capture
     * nothing: a constructor reference, a lambda that uses only static members, or an instance of a class without fields.
     */
    @FunctionalInterface
    public interface Factory<T> extends Supplier<T>, Serializable {}

    /** Gives equal text for equal states, and only for those. Like a {@link Factory}, it must capture nothing. */
    @FunctionalInterface
    public interface StateView<M> extends Function<M, String>, Serializable {}

    /**
     * What a check that passed has covered.
     *
     * @param commands how many were applied, those of timers included
     * @param restores how often a simulated member restored a snapshot
     */
    public record Report(int seeds, long commands, long restores) {}

    /** How commands and queries turn into bytes and into words. */
    private record Dialect<Q>(Function<byte[], String> showCommand, Function<Q, Probe> probe) {}

    private static final int USUAL_SEEDS = 8;
    private static final int USUAL_COMMANDS = 200;

    private final Factory<?> factory;
    private final Dialect<Q> dialect;
    private Workload workload;
    private @Nullable StateView<?> view;
    private long firstSeed = 1;
    private int seeds = USUAL_SEEDS;
    private int commands = USUAL_COMMANDS;
    private int oldestVersion = 1;
    private boolean otherJvms = true;

    private MachineCheck(Factory<?> factory, Dialect<Q> dialect, Workload workload) {
        this.factory = Objects.requireNonNull(factory);
        this.dialect = dialect;
        this.workload = workload;
    }

    /**
     * A check of a machine that takes bytes.
     *
     * @param commands draws a command, using no randomness but what it is given
     */
    public static <M extends StateMachine> MachineCheck<M, byte[]> of(
            Factory<M> factory, Function<RandomGenerator, byte[]> commands) {
        Dialect<byte[]> bytes = new Dialect<>(Text::show, query -> new Probe(Text.show(query), query.clone()));
        return new MachineCheck<>(factory, bytes, new Workload(commands, null));
    }

    /**
     * A check of a typed machine.
     *
     * @param type such as {@code () -> Jobs.TYPE}
     * @param commands draws a command, using no randomness but what it is given
     */
    public static <S> MachineCheck<StateMachine, Query<S, ?>> ofTyped(
            Factory<MachineType<S>> type, Function<RandomGenerator, Command<S, ?>> commands) {
        MachineType<S> here = type.get();
        Dialect<Query<S, ?>> records =
                new Dialect<>(command -> show(here, command), query -> new Probe(query.toString(), here.encode(query)));
        return new MachineCheck<>(type, records, new Workload(commands.andThen(here::encode), null));
    }

    /** Also asks these queries. They must not change the state, and their answers must depend on nothing else. */
    public MachineCheck<M, Q> queries(Function<RandomGenerator, ? extends Q> queries) {
        Workload both = new Workload(workload.commands(), random -> dialect.probe.apply(queries.apply(random)));
        return with(copy -> copy.workload = both);
    }

    /**
     * Compares states by this text, in place of their snapshots' bytes. It is for a machine that may write one state in
     * several ways, or whose digest does not cover everything. A digest is still compared as well.
     */
    public MachineCheck<M, Q> compareStatesBy(StateView<? super M> stateView) {
        Objects.requireNonNull(stateView);
        return with(copy -> copy.view = stateView);
    }

    /** Runs seeds 1 to this; 8 unless set. Any six in a row cover the six protocols. */
    public MachineCheck<M, Q> seeds(int count) {
        requirePositive("seeds", count);
        return with(copy -> {
            copy.firstSeed = 1;
            copy.seeds = count;
        });
    }

    /** Runs this seed alone. */
    public MachineCheck<M, Q> seed(long seed) {
        return with(copy -> {
            copy.firstSeed = seed;
            copy.seeds = 1;
        });
    }

    /** Submits about this many commands for each seed; 200 unless set. */
    public MachineCheck<M, Q> commandsPerSeed(int count) {
        requirePositive("commandsPerSeed", count);
        return with(copy -> copy.commands = count);
    }

    /**
     * The oldest {@linkplain StateMachine#version version} that a group may still be at; 1 unless set. Seeds begin at each
     * version from this one up, and rise to the machine's own halfway.
     */
    public MachineCheck<M, Q> oldestVersion(int version) {
        requirePositive("oldestVersion", version);
        return with(copy -> copy.oldestVersion = version);
    }

    /** Starts no other JVM. The factory may then capture values, but what differs only between JVMs goes unnoticed. */
    public MachineCheck<M, Q> inThisJvmOnly() {
        return with(copy -> copy.otherJvms = false);
    }

    /**
     * Runs the check, which takes a few seconds.
     *
     * @throws AssertionError for the first fault, with its seed, position and command, what differed and the likely cause
     * @throws IllegalArgumentException if the factory or the view captures a value
     * @throws IllegalStateException if another JVM cannot make the machine, or takes too long
     */
    public Report run() {
        OtherJvms others = otherJvms ? new OtherJvms(factory, view) : null;
        Subject subject = new Subject(factory, view);
        Instance sample = subject.open();
        sample.close();
        if (oldestVersion > sample.version()) {
            throw new IllegalArgumentException(
                    "oldestVersion is " + oldestVersion + ", but the machine has only version " + sample.version());
        }
        Storm.Plan plan = new Storm.Plan(commands, oldestVersion, sample.version());
        CheckRun run = new CheckRun(subject, workload, plan, others, dialect.showCommand);
        run.check(firstSeed, seeds);
        return new Report(seeds, run.commands(), run.restores());
    }

    private MachineCheck<M, Q> with(Consumer<MachineCheck<M, Q>> change) {
        MachineCheck<M, Q> copy = new MachineCheck<>(factory, dialect, workload);
        copy.view = view;
        copy.firstSeed = firstSeed;
        copy.seeds = seeds;
        copy.commands = commands;
        copy.oldestVersion = oldestVersion;
        copy.otherJvms = otherJvms;
        change.accept(copy);
        return copy;
    }

    private static String show(MachineType<?> type, byte[] command) {
        try {
            return type.decode(command).toString();
        } catch (IllegalArgumentException unreadable) {
            return Text.show(command);
        }
    }

    private static void requirePositive(String setting, int value) {
        if (value < 1) throw new IllegalArgumentException(setting + " must be at least 1, not " + value);
    }
}
