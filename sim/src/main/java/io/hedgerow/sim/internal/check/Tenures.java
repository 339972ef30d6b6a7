package io.hedgerow.sim.internal.check;

import io.hedgerow.api.Master;
import io.hedgerow.sim.internal.check.Violation.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Watches one group's master lease through every member's eyes. */
final class Tenures {
    private record Watched(String member, Master master, BooleanSupplier dead) {}

    private final String group;
    private final Consumer<Violation> report;
    private final List<Watched> watched = new ArrayList<>();
    private Master.Tenure latest = new Master.Tenure("nobody", Long.MIN_VALUE);
    private int count;

    Tenures(String group, Consumer<Violation> report) {
        this.group = group;
        this.report = report;
    }

    /** How many tenures have been seen to begin. */
    int count() {
        return count;
    }

    /** Every token from now on must be greater than those of the cluster that this one was restored from. */
    void follow(Tenures old) {
        latest = new Master.Tenure("the old cluster's " + old.latest.member(), old.latest.token());
    }

    void watch(String member, Master master, BooleanSupplier dead) {
        watched.add(new Watched(member, master, dead));
        master.onChange(tenure -> check());
    }

    /** Asks everyone in one instant, frozen members included. */
    void check() {
        watched.removeIf(candidate -> candidate.dead.getAsBoolean());
        Watched holder = null;
        for (Watched candidate : watched) {
            if (!candidate.master.isMine()) continue;
            if (holder != null) broken(holder.member + " and " + candidate.member + " are both master");
            holder = candidate;
        }
        if (holder == null) return;
        Master.Tenure tenure = holder.master.current().orElse(null);
        if (tenure == null || !tenure.member().equals(holder.member)) {
            broken(holder.member + " is master, but says that the tenure is " + tenure);
        } else if (!tenure.equals(latest)) {
            if (tenure.token() <= latest.token()) broken(tenure + " follows " + latest);
            latest = tenure;
            count++;
        }
    }

    private void broken(String what) {
        report.accept(new Violation(Promise.ONE_MASTER, "in " + group + ", " + what));
    }
}
