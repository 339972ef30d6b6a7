package io.hedgerow.sim.internal.check;

import io.hedgerow.api.Published;
import io.hedgerow.sim.internal.check.Errands.Step;
import io.hedgerow.sim.internal.check.Violation.Promise;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The one true course of the group that runs {@link Errands}. The first replica to take a step fixes it. From the steps
 * alone this works out which timers are set and which events exist, and holds the runtime to that.
 */
public final class ErrandHistory {
    /** A member that hears nobody carries the time forward by its own clock, which may run 1% fast. */
    private static final Duration DRIFT = Duration.ofSeconds(1);

    private record Timer(Errand command, Instant due) {}

    private final Supplier<Instant> trueTime;
    private final Consumer<Violation> report;
    private final List<Step> steps = new ArrayList<>();
    private final Map<Integer, Long> positions = new HashMap<>();
    private final Set<Integer> rejected = new HashSet<>();
    /** In the order of their setting. */
    private final List<Timer> timers = new ArrayList<>();

    private final List<Published<Errand>> events = new ArrayList<>();
    private Instant time = Instant.EPOCH;
    private int version = 1;
    private int versionOfAll = 1;
    private int rung;

    public ErrandHistory(Supplier<Instant> trueTime, Consumer<Violation> report) {
        this.trueTime = trueTime;
        this.report = report;
    }

    /** Says that every member has been given this version of the machine. */
    public void allHave(int machineVersion) {
        versionOfAll = machineVersion;
    }

    public long lastPosition() {
        return steps.isEmpty() ? 0 : steps.get(steps.size() - 1).position();
    }

    public int timersSet() {
        return timers.size();
    }

    public int timersRung() {
        return rung;
    }

    public void applied(String member, int stepsBefore, Step step) {
        if (stepsBefore == steps.size()) {
            steps.add(step);
            checkFirst(step);
        } else if (stepsBefore > steps.size() || !steps.get(stepsBefore).equals(step)) {
            broken(Promise.AGREEMENT, member + " differs from the others in its step " + stepsBefore + ", " + step);
        }
    }

    /** Every answer to a command, and to its repeats, must be that of its one position. */
    public void acknowledged(Errand errand, long position) {
        Long applied = positions.get(errand.number());
        if (applied != null && applied == position) return;
        broken(Promise.EXACTLY_ONCE, errand + " is acknowledged at " + position + ", and was applied at " + applied);
    }

    /** Only for a command that is submitted once. */
    public void rejected(Errand errand) {
        rejected.add(errand.number());
        if (positions.containsKey(errand.number())) broken(Promise.REJECTED_NEVER_APPLIES, errand + " was applied");
    }

    /** A listener that must be given every event from a position on. */
    public Reader newReader(String who, long fromPosition) {
        return new Reader(who, fromPosition);
    }

    private void checkFirst(Step step) {
        Errand errand = step.errand();
        if (step.version() < version || step.version() > versionOfAll || errand.version() > step.version()) {
            broken(Promise.VERSIONS, step + " follows version " + version + ", and all members have " + versionOfAll);
        }
        version = step.version();
        if (errand.kind() != Errand.Kind.RING) {
            Long earlier = positions.put(errand.number(), step.position());
            if (earlier != null) broken(Promise.EXACTLY_ONCE, step + " was applied at " + earlier + " too");
            if (rejected.contains(errand.number())) broken(Promise.REJECTED_NEVER_APPLIES, step + " was rejected");
        }
        if (step.time() == null) return;
        if (step.time().isBefore(time) || step.time().isAfter(trueTime.get().plus(DRIFT))) {
            broken(Promise.TRUE_TIME, step + " follows " + time + ", and it is " + trueTime.get());
        }
        time = step.time();
        if (errand.kind() == Errand.Kind.RING) checkRing(step);
        if (errand.kind() != Errand.Kind.NOTHING) timers.removeIf(timer -> timer.command.timer() == errand.timer());
        if (errand.kind() == Errand.Kind.SET_TIMER) timers.add(new Timer(errand.ring(), errand.dueAfter(time)));
        for (int index = 0; index < errand.events(); index++)
            events.add(new Published<>(step.position(), index, errand));
    }

    private void checkRing(Step step) {
        rung++;
        Timer next = timers.stream()
                .reduce((first, other) -> other.due.isBefore(first.due) ? other : first)
                .orElse(null);
        if (next == null || !next.command.equals(step.errand()) || next.due.isAfter(time)) {
            broken(Promise.TIMERS, step + " fires, but the next timer is " + next);
        }
    }

    private void broken(Promise promise, String what) {
        report.accept(new Violation(promise, "in " + Errands.NAME + ", " + what));
    }

    /** One subscriber's way through the events. */
    public final class Reader implements Consumer<Published<byte[]>> {
        private final String who;
        private final long fromPosition;
        private int next;

        private Reader(String who, long fromPosition) {
            this.who = who;
            this.fromPosition = fromPosition;
        }

        @Override
        public void accept(Published<byte[]> got) {
            Published<Errand> event =
                    new Published<>(got.position(), got.index(), Errand.read(ByteBuffer.wrap(got.event())));
            Published<Errand> due = hasAll() ? null : events.get(next++);
            if (!event.equals(due)) broken(Promise.EVENTS, who + " gets " + event + " in place of " + due);
        }

        public boolean hasAll() {
            while (next < events.size() && events.get(next).position() < fromPosition) next++;
            return next == events.size();
        }

        @Override
        public String toString() {
            return "the subscriber on " + who;
        }
    }
}
