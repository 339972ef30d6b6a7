package io.hedgerow.internal.cluster;

import io.hedgerow.api.Member.Role;
import io.hedgerow.api.Placement;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.directory.Membership;
import io.hedgerow.internal.directory.Membership.Seat;
import io.hedgerow.internal.directory.placement.Candidates;
import io.hedgerow.internal.directory.placement.Placer;
import io.hedgerow.internal.directory.placement.Site;
import io.hedgerow.internal.group.LocalGroup;
import io.hedgerow.internal.history.Assignment;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.Plan;
import io.hedgerow.internal.link.PeerGauges;
import io.hedgerow.spi.MetricsSink;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells users where each group lives and what it lacks, from this member's copy of the directory. For any thread. */
public final class Placements {
    private final DirectoryView directory;
    private final HostedGroups groups;
    private final PeerGauges gauges;
    private final long self;
    private final Duration repairAfter;

    public Placements(
            DirectoryView directory, HostedGroups groups, PeerGauges gauges, long self, long repairAfterNanos) {
        this.directory = directory;
        this.groups = groups;
        this.gauges = gauges;
        this.self = self;
        repairAfter = Duration.ofNanos(repairAfterNanos);
    }

    /** Whether a group has exactly the voters and learners of a plan, and has logged that it follows that one. */
    static boolean meets(Configuration current, Plan plan) {
        return current.plan() == plan.version()
                && !current.voters().isJoint()
                && areSame(current.voters().members(), plan.voters())
                && areSame(current.learners(), plan.learners());
    }

    /** They are worked out when they are read, so they cost nothing otherwise. */
    public void addGauges(MetricsSink metrics) {
        metrics.gauge("hedgerow.placement.moving", () -> count(Placement.State.MOVING));
        metrics.gauge("hedgerow.placement.short", () -> count(Placement.State.SHORT));
        metrics.gauge("hedgerow.placement.no_majority", () -> count(Placement.State.NO_MAJORITY));
    }

    /** By this node's own link if the two always keep one, and otherwise by the voters' word. */
    boolean isUp(long member) {
        if (member == self) return true;
        Membership membership = directory.membership();
        Seat seat = membership.seatOf(member);
        Seat own = membership.seatOf(self);
        if (seat == null) return false;
        // Links are shown by name, and a member that came back empty has the name of its predecessor.
        Seat successor = membership.find(seat.name());
        if (successor != null && successor.storageId() != member) return false;
        boolean linked = own == null
                || own.role() == Role.VOTER
                || seat.role() == Role.VOTER
                || (own.role() != Role.HOST && seat.role() != Role.HOST);
        return gauges.isReachable(seat.name()) || (!linked && !directory.isAbsent(member));
    }

    /** Whether too few of the group's voters are up to decide anything. */
    boolean isStopped(Definition group) {
        if (group.isPlaced()) return !Placer.hasQuorum(group, this::isUp);
        Configuration local = configurationOf(group);
        Plan plan = directory.planOf(group);
        List<Long> voters = local == null ? plan.voters() : local.voters().members();
        boolean halfSuffices = plan.witness() != Host.NOBODY && isUp(plan.witness());
        if (halfSuffices && 2 * voters.stream().filter(this::isUp).count() == voters.size()) return false;
        return !Placer.hasQuorum(voters, group.options().commitQuorum(), this::isUp);
    }

    /** Whether the group has the members that its plan and its home call for, as far as this member can tell. */
    boolean isInPlace(Definition group) {
        if (group.isPlaced()) return group.assignment().isSettled() && misplaced(group) == Host.NOBODY;
        Configuration local = configurationOf(group);
        Plan plan = directory.planOf(group);
        return local == null || local.plan() > plan.version() || meets(local, plan);
    }

    /** For the loop, where members and groups do not change meanwhile. */
    List<Placement> list() {
        List<Site> sites = directory.membership().sites(member -> isUp(member) ? Site.Presence.UP : Site.Presence.AWAY);
        Candidates candidates = new Candidates(sites, Map.of());
        boolean paused = Placer.mostAreSilent(sites);
        return directory.groups().stream()
                .map(group -> describe(group, candidates, paused))
                .toList();
    }

    private long count(Placement.State state) {
        if (!directory.isReplayed()) return 0;
        return directory.groups().stream()
                .filter(group -> stateOf(group) == state)
                .count();
    }

    private Placement.State stateOf(Definition group) {
        if (isStopped(group)) return Placement.State.NO_MAJORITY;
        List<Long> voters = votingNow(group);
        if (voters.size() < group.options().replicas() || !voters.stream().allMatch(this::isUp))
            return Placement.State.SHORT;
        return isInPlace(group) ? Placement.State.SETTLED : Placement.State.MOVING;
    }

    private Placement describe(Definition group, Candidates candidates, boolean paused) {
        Plan plan = directory.planOf(group);
        Assignment assignment = group.assignment();
        Configuration local = group.isPlaced() ? null : configurationOf(group);
        List<Long> voting = votingNow(group);
        List<Long> joining = new ArrayList<>(plan.voters());
        joining.removeAll(voting);
        List<Long> leaving = new ArrayList<>(assignment.leavers());
        if (local != null) {
            plan.learners().stream().filter(member -> !local.includes(member)).forEach(joining::add);
            voting.stream().filter(member -> !plan.voters().contains(member)).forEach(leaving::add);
            local.learners().stream().filter(member -> !plan.includes(member)).forEach(leaving::add);
        }
        List<Long> absent = Stream.of(plan.voters(), plan.learners(), leaving)
                .flatMap(List::stream)
                .distinct()
                .filter(member -> !isUp(member))
                .toList();
        Placement.State state = stateOf(group);
        List<String> detail = new ArrayList<>();
        if (state != Placement.State.SETTLED) {
            if (!absent.isEmpty()) detail.add(names(absent) + " cannot be reached");
            detail.add(outlook(group, state, names(joining), candidates, paused));
        } else if (isAwayFromHome(group)) {
            detail.add(
                    "its home has fewer than " + Membership.HOME_VOTERS + " voters, so all the cluster's voters vote");
        }
        return new Placement(
                group.name(),
                group.options().replicas(),
                group.options().home(),
                state,
                String.join("; ", detail),
                names(plan.voters()),
                names(plan.learners().stream()
                        .filter(member -> !joining.contains(member) && !leaving.contains(member))
                        .toList()),
                names(joining),
                names(leaving),
                names(absent));
    }

    private String outlook(
            Definition group, Placement.State state, List<String> joining, Candidates candidates, boolean paused) {
        String home = group.options().home();
        if (state == Placement.State.NO_MAJORITY) {
            return "it waits for them" + (home.isEmpty() ? "" : ", as all its votes are in its home '" + home + "'")
                    + "; going on without them could lose acknowledged writes";
        }
        Assignment now = group.assignment();
        boolean underWay = group.isPlaced() ? !now.isSettled() && isUp(now.newcomer()) : !isInPlace(group);
        if (underWay) return joining.isEmpty() ? "its members are changing" : joining + " must first catch up";
        if (!group.isPlaced()) return "it is not placed, so a lost member must be removed or replaced by hand";
        if (paused) return "nothing moves while most members cannot be reached";
        long going = now.voters().stream()
                .filter(member -> !isUp(member))
                .findFirst()
                .orElseGet(() -> misplaced(group));
        List<Long> others =
                now.voters().stream().filter(member -> member != going).toList();
        if (!candidates.hasRoom(others, home))
            return "no other voter or host" + (home.isEmpty() ? "" : " in its home '" + home + "'")
                    + " is up to take a replica";
        return going == Host.NOBODY || isUp(going) || directory.membership().isRetiring(going)
                ? "a replica is waiting for its turn to move"
                : "a replica is rebuilt elsewhere, in its turn, after " + repairAfter.toSeconds() + " s of silence";
    }

    private boolean isAwayFromHome(Definition group) {
        String home = group.options().home();
        return !group.isPlaced()
                && !home.isEmpty()
                && directory.membership().votersIn(home).size() < Membership.HOME_VOTERS;
    }

    /** A voter of a placed group that is leaving the cluster or is outside the group's home, or nobody. */
    private long misplaced(Definition group) {
        Membership membership = directory.membership();
        String home = group.options().home();
        for (long voter : group.assignment().voters()) {
            Seat seat = membership.seatOf(voter);
            if (seat == null || membership.isRetiring(voter) || !(home.isEmpty() || home.equals(seat.zone())))
                return voter;
        }
        return Host.NOBODY;
    }

    private List<Long> votingNow(Definition group) {
        if (group.isPlaced()) return group.assignment().settledVoters();
        Configuration local = configurationOf(group);
        return local == null ? directory.planOf(group).voters() : local.voters().all();
    }

    private @Nullable Configuration configurationOf(Definition group) {
        LocalGroup local = groups.byId(group.id());
        return local == null || local.replica().isStopped()
                ? null
                : local.replica().lastConfiguration();
    }

    private List<String> names(List<Long> members) {
        Membership membership = directory.membership();
        return members.stream()
                .map(member -> {
                    Seat seat = membership.seatOf(member);
                    return seat != null
                            ? seat.name()
                            : membership.retired().getOrDefault(member, Long.toHexString(member));
                })
                .toList();
    }

    private static boolean areSame(List<Long> some, List<Long> others) {
        return some.size() == others.size() && some.containsAll(others);
    }
}
