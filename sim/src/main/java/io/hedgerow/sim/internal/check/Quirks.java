package io.hedgerow.sim.internal.check;

import io.hedgerow.sim.internal.check.Violation.Promise;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The bugs that {@link Ledger}s have been told to have. Only these excuse a replica that halts or differs. */
public final class Quirks {
    /** Stands for every member. */
    public static final String EVERYWHERE = "";

    /** What a bug does to the first command that meets it. */
    public enum Effect {
        /** Throws on it, now and whenever it comes again, until the bug is mended. */
        THROWS,
        /** Leaves a stain in the state, once, which every later reply shows. */
        STAINS_REPLIES,
        /** The same, but only the state's digest shows it. */
        STAINS_SILENTLY
    }

    /** One bug, in one group's ledger. */
    public static final class Bug {
        private final String member;
        private final String group;
        private final Effect effect;
        private long position;
        private boolean mended;

        private Bug(String member, String group, Effect effect) {
            this.member = member;
            this.group = group;
            this.effect = effect;
        }

        /** Where it struck; 0 until it has. */
        public long position() {
            return position;
        }

        public void mend() {
            mended = true;
        }
    }

    private final Consumer<Violation> report;
    private final List<Bug> bugs = new ArrayList<>();
    private final Set<String> thrown = new HashSet<>();
    private Predicate<String> mayHalt = member -> false;
    private boolean digests;
    private boolean stained;

    Quirks(Consumer<Violation> report) {
        this.report = report;
    }

    /** Has ledgers offer a digest of their state. Call it before any member starts. */
    public void offerDigests() {
        digests = true;
    }

    public boolean offersDigests() {
        return digests;
    }

    public Bug plant(String member, String group, Effect effect) {
        Bug bug = new Bug(member, group, effect);
        bugs.add(bug);
        return bug;
    }

    /** Lets replicas halt on the members whose names pass the test at the time. */
    public void excuseHalts(Predicate<String> members) {
        mayHalt = members;
    }

    /** What befalls a ledger that is about to apply this position. */
    Optional<Effect> at(String member, History history, long position) {
        for (Bug bug : bugs) {
            boolean everywhere = bug.member.equals(EVERYWHERE);
            if (bug.mended || !bug.group.equals(history.group()) || !(everywhere || bug.member.equals(member)))
                continue;
            if (bug.position == 0 && !(everywhere && history.knows(position))) bug.position = position;
            if (bug.position != position) continue;
            if (everywhere) history.expectSkip(position);
            if (bug.effect == Effect.THROWS) thrown.add(member);
            else stained = true;
            bug.mended = bug.effect != Effect.THROWS;
            return Optional.of(bug.effect);
        }
        return Optional.empty();
    }

    /** Judges an event that a member has counted. */
    void happened(String member, String event) {
        if (event.equals("replica.halted") && !thrown.remove(member) && !mayHalt.test(member)) {
            report.accept(new Violation(Promise.NO_HALT, "a replica on " + member + " halts"));
        } else if (event.equals("state.differs") && !stained) {
            report.accept(new Violation(Promise.ASTRAY_STOPS, member + " finds a difference between healthy replicas"));
        }
    }
}
