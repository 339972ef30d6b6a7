package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.invariant.InvariantViolation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The instances that one voter knows of and has not logged. A row's <em>horizon</em> is the highest that it holds or
 * needs. Those up to there that have no outcome are <em>open</em>.
 */
final class Instances {
    /** A voter that is far behind attends to no more of a row than this, and gets the rest by catching up. */
    private static final int MAX_ATTENDED = 1024;

    private final Host<Message> host;
    private final LoggedInstances logged;
    private final List<NavigableMap<Long, Instance>> byRow = new ArrayList<>();
    private final int own;
    private final long[] horizon;
    private final long[] committed;

    Instances(Rows rows) {
        host = rows.host;
        logged = rows.logged;
        own = rows.own();
        for (int row = 0; row < rows.count(); row++) byRow.add(new TreeMap<>());
        horizon = logged.segmentEnd().toArray();
        committed = logged.vector().toArray();
        new TreeMap<>(host.instances()).forEach((key, stored) -> {
            if (logged.contains(InstanceId.ofKey(key))) host.dropInstance(key);
            else add(Instance.restore(key, stored));
        });
    }

    @Nullable
    Instance find(InstanceId id) {
        return byRow.get(id.row()).get(id.number());
    }

    /** One that is known to be here, as all are up to {@link #committedThrough}. */
    Instance get(int row, long number) {
        return Objects.requireNonNull(byRow.get(row).get(number));
    }

    /** The instance, which must not be logged. It is open if nothing was known of it. */
    Instance obtain(InstanceId id) {
        if (logged.contains(id)) throw new InvariantViolation("a logged instance is taken up again", id);
        Instance known = find(id);
        return known != null ? known : add(new Instance(id));
    }

    /** The known instances of a row above a number, the highest first. */
    Collection<Instance> above(int row, long number) {
        return byRow.get(row).tailMap(number, false).descendingMap().values();
    }

    void store(Instance instance) {
        host.storeInstance(instance.id.key(), instance.toStored());
    }

    /** Notes that this voter cannot go on without the instances that the vector covers. */
    void need(RowVector vector) {
        vector.raise(horizon);
    }

    long horizon(int row) {
        return horizon[row];
    }

    /** The horizons, without this voter's latest instances of which it has heard nothing back. */
    RowVector heardOf() {
        long[] heard = horizon.clone();
        for (Instance last = byRow.get(own).get(heard[own]);
                last != null && last.awaitsFirstWord;
                last = byRow.get(own).get(heard[own])) {
            heard[own]--;
        }
        return RowVector.of(heard);
    }

    /** Notes that a message about the instance has arrived. */
    void heard(InstanceId id) {
        Instance instance = id.row() == own ? find(id) : null;
        if (instance != null) instance.awaitsFirstWord = false;
    }

    /** The number up to which a row has no open instance. */
    long committedThrough(int row) {
        return committed[row];
    }

    boolean hasOpen(int row) {
        return committed[row] < horizon[row];
    }

    boolean hasOpen() {
        return !Arrays.equals(committed, horizon);
    }

    /** The first open instances of a row above a number. */
    List<Instance> open(int row, long above) {
        List<Instance> open = new ArrayList<>();
        long before = Math.max(committed[row], above);
        for (long number = before + 1; number <= Math.min(horizon[row], before + MAX_ATTENDED); number++) {
            Instance instance = obtain(new InstanceId(row, number));
            if (instance.outcome == null) open.add(instance);
        }
        return open;
    }

    void commit(Instance instance, Outcome outcome) {
        instance.outcome = outcome;
        need(outcome.vector());
        passCommitted(instance.id.row());
    }

    /** Drops an instance that the log has just taken in. */
    void logged(InstanceId id) {
        if (byRow.get(id.row()).remove(id.number()) != null) host.dropInstance(id.key());
        need(logged.segmentEnd());
        committed[id.row()] = Math.max(committed[id.row()], id.number());
        passCommitted(id.row());
    }

    private void passCommitted(int row) {
        for (Instance next = byRow.get(row).get(committed[row] + 1);
                next != null && next.outcome != null;
                next = byRow.get(row).get(committed[row] + 1)) {
            committed[row]++;
        }
    }

    private Instance add(Instance instance) {
        InstanceId id = instance.id;
        byRow.get(id.row()).put(id.number(), instance);
        horizon[id.row()] = Math.max(horizon[id.row()], id.number());
        return instance;
    }
}
