package io.hedgerow.sim.internal.run.operator;

import static java.time.Duration.ofMillis;

import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Groups;
import io.hedgerow.sim.internal.run.setup.Layout;
import io.hedgerow.sim.internal.run.setup.Roster;
import io.hedgerow.sim.internal.run.setup.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Changes the members, wisely or not, and loses, damages or copies their disks. It does one job at a time and waits until
 * every member shows the result, so a majority always has its data, whatever passing faults strike meanwhile.
 */
public final class Operator {
    /** Out of step with the nodes' timers, or every look could fall just before the same periodic sync. */
    private static final Duration POLL = ofMillis(97);

    private static final int MAX_KINDS_OF_JOB = 5;

    private final SimulatedCluster cluster;
    private final Roster roster;
    private final Consumer<String> count;
    private final Dice dice;
    private final Worklist work;
    private final VoterCount voterCount;
    private final List<Job> jobs;
    private boolean stopped;

    public Operator(CheckedCluster checked, Roster roster, Groups groups, Settings settings, Consumer<String> count) {
        this.cluster = checked.cluster();
        this.roster = roster;
        this.count = count;
        dice = new Dice(cluster.random("operator"));
        work = new Worklist(checked, roster, groups, dice);
        voterCount = new VoterCount(checked, roster, groups, dice);
        MemberChanges changes = new MemberChanges(roster, work, dice);
        List<Job> all = new ArrayList<>(changes.jobs());
        all.addAll(new UnwiseChanges(checked, roster, work, changes, settings, dice).jobs());
        Amnesia amnesia = new Amnesia(checked, roster, groups, work, dice);
        all.addAll(new LostData(checked, roster, work, amnesia, dice).jobs());
        all.addAll(new Copies(checked, roster, groups, work, amnesia, dice).jobs());
        all.addAll(new FaultyMachines(checked, roster, groups, work, dice).jobs());
        Strangers strangers = new Strangers(checked, roster, work, changes, dice);
        all.add(strangers.otherToken());
        jobs = dice.some(dice.percent(30) ? 0 : dice.between(1, MAX_KINDS_OF_JOB), all);
        Layout.Kind kind = settings.layout().kind();
        if (kind == Layout.Kind.PLAIN && settings.founders() == 1 && dice.percent(60))
            jobs.add(strangers.wipedSoleFounder());
        if (kind == Layout.Kind.PLACED && dice.percent(75)) jobs.addAll(dice.someFew(changes.placementJobs()));
        if (kind == Layout.Kind.WITNESSED && dice.percent(60))
            jobs.addAll(dice.someFew(new Sites(checked, roster, work, changes, dice).jobs()));
    }

    public void start() {
        if (jobs.isEmpty()) return;
        work.awaitSettled();
        poll();
    }

    /** Begins nothing more, but finishes what it has begun. */
    public void stop() {
        stopped = true;
        work.calm();
    }

    /** What it is waiting for, if anything. */
    public Optional<String> unfinished() {
        return work.unfinished();
    }

    private void poll() {
        if (unfinished().isEmpty() && !stopped && dice.percent(25)) begin(dice.pick(jobs));
        work.advance();
        voterCount.sample();
        if (!stopped || unfinished().isPresent()) cluster.schedule(POLL, this::poll);
    }

    private void begin(Job job) {
        SimulatedMember subject = dice.pick(roster.staying());
        if (!job.isPossible().test(subject)) return;
        cluster.note("ops", "begins " + job.name() + ", with " + subject);
        count.accept(job.name());
        voterCount.begin();
        job.begin().accept(subject);
        work.awaitSettled();
        work.then(voterCount::end);
    }
}
