package io.hedgerow.internal.group.order;

import io.hedgerow.internal.history.Decision;
import io.hedgerow.internal.history.Entry;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.storage.SnapshotFile;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Moves the prefix. It takes decisions from the core or from catching up, and passes each to the history, the log, the core
 * and the state machines, in that order. It belongs to the loop.
 */
public final class Sequencer {
    /** Where decisions come from while the replica is not behind. */
    public interface Decider {
        /** The decision that follows the prefix, if it is known. */
        @Nullable
        Decision next(long prefix);

        /** The history has taken in a decision, from whatever source. It may have {@code sealed} the epoch. */
        void learned(Decision decision, boolean sealed);

        /** The history has jumped to a snapshot. */
        void drop();
    }

    /** Where the history goes. */
    public interface Receiver {
        void deliver(Entry entry);

        void restore(SnapshotFile file, long position);
    }

    private final History history;
    private final FetchedDecisions fetched;
    private final Decider core;
    private final Consumer<Entry> log;
    private final Receiver receiver;
    private final BooleanSupplier mustWait;
    private long orderedBytes;

    /** {@code mustWait} says whether the prefix must stay where it is. Whoever makes it so wakes the replica afterwards. */
    public Sequencer(
            History history,
            FetchedDecisions fetched,
            Decider core,
            Consumer<Entry> log,
            Receiver receiver,
            BooleanSupplier mustWait) {
        this.history = history;
        this.fetched = fetched;
        this.core = core;
        this.log = log;
        this.receiver = receiver;
        this.mustWait = mustWait;
    }

    /** Orders all that has been decided, for as long as it need not wait. */
    public void step() {
        while (!mustWait.getAsBoolean()) {
            Decision decision = fetched.next(history.prefix());
            boolean logged = decision != null && fetched.areFromOwnLog();
            if (decision == null) decision = core.next(history.prefix());
            if (decision == null) return;
            long epoch = history.configuration().epoch();
            Entry entry = history.advance(decision);
            // The log comes before the core, which may store a vote that takes this entry for granted.
            if (!logged) log.accept(entry);
            orderedBytes += decision.value().sizeBytes();
            core.learned(decision, history.configuration().epoch() != epoch);
            receiver.deliver(entry);
        }
    }

    /** Whether another step would get further with what the core has decided. */
    public boolean canGoOn() {
        return core.next(history.prefix()) != null && !mustWait.getAsBoolean();
    }

    /** Jumps to a snapshot that is ahead of the prefix, or takes the state of one that is level. Votes beyond it stay. */
    public void install(History image, SnapshotFile file) {
        if (image.prefix() != history.prefix()) {
            history.jumpTo(image);
            core.drop();
        }
        receiver.restore(file, image.position());
    }

    /** The size of all that this replica has ordered since it started. */
    public long orderedBytes() {
        return orderedBytes;
    }
}
