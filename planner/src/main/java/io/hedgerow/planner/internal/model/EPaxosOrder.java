package io.hedgerow.planner.internal.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * What conflicts add to EPaxos's fast path. A batch takes a second round if its quorum has seen a conflicting one that
 * its owner had not. It is then applied only once all that it depends on is committed, and all that those depend on, which
 * includes every earlier batch of the same owner. No closed form gives the mean, so this replays Poisson commands from a
 * fixed seed, with one-way delays of half a round trip. An object serves one replay.
 */
public final class EPaxosOrder {
    /** The library hashes keys to this many buckets, so that large batches conflict even if no two keys are equal. */
    private static final double BUCKETS = 65_536;

    private static final int BATCHES_TIMES_OWNERS = 100_000;
    private static final long SEED = 1;

    /**
     * A voter, which commits its own clients' batches.
     *
     * @param rate its commands
     * @param spacing the least time between its batches
     * @param roundTrips to every owner, by index
     */
    public record Owner(double rate, double spacing, double fastDelay, double secondRound, double[] roundTrips) {}

    private static final class Batch {
        double start;
        double commands;
        /** How long a full window held up its mean command. */
        double heldUp;

        boolean hot;
        /** How many of each owner's batches it depends on; empty until its quorum has answered. */
        int[] covers = {};

        double committed;
        double ready;
    }

    /** One owner's batches, and how far it has got with applying them. */
    private final class Row {
        final Owner owner;
        final List<Batch> batches = new ArrayList<>();
        final double[] hearsOfRivalsUntil = new double[owners.size()];
        final int[] needed = new int[owners.size()];
        final int[] known = new int[owners.size()];
        int resolved;
        double knownAt;
        boolean blocked;

        Row(Owner owner) {
            this.owner = owner;
        }
    }

    private record Event(double time, Runnable action) {}

    private final List<Owner> owners;
    private final int fastQuorum;
    private final double hotShare;
    private final int window;
    private final List<Row> rows;
    private final PriorityQueue<Event> events = new PriorityQueue<>(Comparator.comparingDouble(Event::time));
    private final RandomGenerator random = new SplittableRandom(SEED);
    private int applied;
    private double commands;
    private double added;

    private EPaxosOrder(List<Owner> owners, int fastQuorum, double hotShare, int window) {
        this.owners = owners;
        this.fastQuorum = fastQuorum;
        this.hotShare = hotShare;
        this.window = window;
        rows = owners.stream().map(Row::new).toList();
    }

    /**
     * The mean, over commands, of the time added.
     *
     * @param hotShare the share of commands that write one and the same key; no two of the others do
     */
    public static double meanAddedDelay(List<Owner> owners, int fastQuorum, double hotShare) {
        EPaxosOrder order = new EPaxosOrder(owners, fastQuorum, hotShare, LibraryDefaults.WINDOW_BATCHES);
        order.replay();
        return order.commands == 0 ? 0 : order.added / order.commands;
    }

    /**
     * For each owner, the mean time from a batch's leaving until it is applied, when all batches conflict. A small window
     * shortens that, since it leaves fewer batches to depend on.
     *
     * @param window how many batches an owner may have in flight
     */
    public static double[] conflictingRounds(List<Owner> owners, int fastQuorum, int window) {
        EPaxosOrder order = new EPaxosOrder(owners, fastQuorum, 1, window);
        order.replay();
        return order.rows.stream()
                .mapToDouble(row -> row.batches.subList(0, row.resolved).stream()
                        .mapToDouble(batch -> batch.ready - batch.start)
                        .average()
                        .orElse(row.owner.fastDelay()))
                .toArray();
    }

    private void replay() {
        for (int owner = 0; owner < rows.size(); owner++) {
            surveyQuorum(owner);
            if (owners.get(owner).rate() > 0) scheduleNext(owner);
        }
        // A batch costs more to replay in a large group, which so gets fewer.
        int wanted = BATCHES_TIMES_OWNERS / (rows.size() + window);
        while (applied < wanted && !events.isEmpty()) events.remove().action().run();
    }

    /** Finds how long after a batch each rival's may start, and still reach one of its quorum first. */
    private void surveyQuorum(int owner) {
        List<Integer> quorum = IntStream.range(0, rows.size())
                .boxed()
                .sorted(Comparator.comparingDouble(voter -> voter == owner ? -1 : oneWay(owner, voter)))
                .limit(fastQuorum)
                .toList();
        Arrays.setAll(
                rows.get(owner).hearsOfRivalsUntil,
                rival -> quorum.stream()
                        .mapToDouble(voter -> oneWay(owner, voter) - oneWay(rival, voter))
                        .max()
                        .orElseThrow());
    }

    private void scheduleNext(int owner) {
        Row row = rows.get(owner);
        int number = row.batches.size();
        row.blocked = number - row.resolved >= window;
        if (row.blocked) return;
        double previous = number == 0 ? 0 : row.batches.get(number - 1).start;
        double first = previous + random.nextExponential() / row.owner.rate();
        double due = Math.max(first, previous + row.owner.spacing());
        Batch batch = new Batch();
        batch.start = number < window ? due : Math.max(due, row.batches.get(number - window).ready);
        batch.commands = 1 + row.owner.rate() * (batch.start - first);
        batch.heldUp = (batch.start - due) * (1 + 1 / batch.commands) / 2;
        batch.hot = random.nextDouble() >= Math.pow(1 - hotShare, batch.commands);
        events.add(new Event(batch.start, () -> {
            row.batches.add(batch);
            events.add(new Event(batch.start + row.owner.fastDelay(), () -> answer(owner, number)));
            scheduleNext(owner);
        }));
    }

    private void answer(int owner, int number) {
        Row row = rows.get(owner);
        Batch batch = row.batches.get(number);
        batch.covers = new int[rows.size()];
        boolean fast = true;
        for (int rival = 0; rival < rows.size(); rival++) {
            if (rival == owner) continue;
            List<Batch> theirs = rows.get(rival).batches;
            int covered = latestConflict(batch, theirs, batch.start + row.hearsOfRivalsUntil[rival]);
            batch.covers[rival] = covered;
            fast &= covered == 0 || theirs.get(covered - 1).start + oneWay(rival, owner) <= batch.start;
        }
        batch.committed = batch.start + row.owner.fastDelay() + (fast ? 0 : row.owner.secondRound());
        for (int each = 0; each < rows.size(); each++) resolve(each);
    }

    /** Counts from 1. Those more than two windows back were applied long ago. */
    private int latestConflict(Batch batch, List<Batch> rivals, double startedBy) {
        for (int at = rivals.size() - 1; at >= Math.max(0, rivals.size() - 2 * window); at--) {
            Batch rival = rivals.get(at);
            if (rival.start > startedBy) continue;
            double collision = -Math.expm1(-batch.commands * rival.commands / BUCKETS);
            if ((batch.hot && rival.hot) || random.nextDouble() < collision) return at + 1;
        }
        return 0;
    }

    private void resolve(int owner) {
        Row row = rows.get(owner);
        while (row.resolved < row.batches.size()) {
            row.needed[owner] = Math.max(row.needed[owner], row.resolved + 1);
            if (!learnAllNeeded(owner)) break;
            Batch batch = row.batches.get(row.resolved++);
            batch.ready = row.knownAt;
            applied++;
            commands += batch.commands;
            added += batch.commands * (batch.heldUp + batch.ready - (batch.start + row.owner.fastDelay()));
        }
        if (row.blocked) scheduleNext(owner);
    }

    /** Follows dependencies until there are no more, or one has no answer yet. */
    private boolean learnAllNeeded(int owner) {
        Row row = rows.get(owner);
        while (!Arrays.equals(row.known, row.needed)) {
            for (int from = 0; from < rows.size(); from++) {
                for (; row.known[from] < row.needed[from]; row.known[from]++) {
                    Batch needed = rows.get(from).batches.get(row.known[from]);
                    if (needed.covers.length == 0) return false;
                    row.knownAt = Math.max(row.knownAt, needed.committed + oneWay(from, owner));
                    Arrays.setAll(row.needed, other -> Math.max(row.needed[other], needed.covers[other]));
                }
            }
        }
        return true;
    }

    private double oneWay(int from, int to) {
        return owners.get(from).roundTrips()[to] / 2;
    }
}
