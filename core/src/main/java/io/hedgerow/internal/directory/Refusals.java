package io.hedgerow.internal.directory;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member.Role;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.directory.Membership.Seat;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Definition;
import java.util.Collection;

/** The settings and changes that would weaken a group by accident. Each check throws with the reason. */
public final class Refusals {
    private Refusals() {}

    /** Checks that these members can carry a new group. */
    public static void checkNewGroup(String name, GroupOptions options, Membership members) {
        checkHome(name, options, members);
        int voters = options.replicas() != 0
                ? options.replicas()
                : members.planOf(options.home(), 0).voters().size();
        if (options.commitQuorum() > voters / 2 + 1) {
            throw conflict("the commit quorum of group '" + name + "', " + options.commitQuorum()
                    + ", is more than a majority of its " + voters + " voters");
        }
        if (options.replicas() == 0 && options.home().isEmpty() && members.witness() != null)
            checkBearsWitness(name, options, options.protocol());
    }

    /** Checks that a group could run, under this protocol, with a witness. */
    public static void checkBearsWitness(String name, GroupOptions options, Protocol protocol) {
        if (options.commitQuorum() == 0 && Configuration.admitsWitness(protocol)) return;
        throw conflict("group '" + name + "' cannot have both a witness and "
                + (options.commitQuorum() != 0 ? "a commit quorum" : "the protocol " + protocol)
                + ", since the half of the voters that a witness names might miss a decision");
    }

    /** Checks that a group's home, or the whole cluster if it has none, has the members that the group needs. */
    static void checkHome(String name, GroupOptions options, Membership members) {
        int room = room(options, members);
        if (room < needed(options)) throw conflict(needs(name, options) + ", and there are " + room);
    }

    static void checkNewWitness(Membership members, long replacedSeat, Collection<Definition> groups) {
        for (Seat seat : members.seats()) {
            if (seat.role() == Role.WITNESS && seat.id() != replacedSeat) {
                throw conflict("the cluster has the witness '" + seat.name()
                        + "' already, and two could each let another half of the voters go on");
            }
            int together = members.votersIn(seat.zone()).size();
            if (!seat.zone().isEmpty() && 2 * together > members.plan().voters().size()) {
                throw conflict("the zone '" + seat.zone()
                        + "' has more than half of the voters, so a witness could not make up for its loss");
            }
        }
        for (Definition group : groups) {
            // Only the group knows its present protocol.
            if (group.followsAllVoters()) checkBearsWitness(group.name(), group.options(), Protocol.QUEPAXA);
        }
    }

    /** Checks a change of members. What was wrong before it, as after a restore, does not count against it. */
    static void checkChange(Membership before, Membership next, Collection<Definition> groups) {
        String shared = zoneOfWitnessAndVoter(next);
        if (!shared.isEmpty() && zoneOfWitnessAndVoter(before).isEmpty()) {
            throw conflict("the witness and a voter would share the zone '" + shared
                    + "', and the loss of that zone would take both");
        }
        if (before.seats().stream().noneMatch(seat -> seat.holdsPlaced() && !isKept(seat, next))) return;
        for (Definition group : groups) {
            GroupOptions options = group.options();
            int room = room(options, next);
            if (room < needed(options) && room < room(options, before)) {
                throw conflict(needs(group.name(), options) + ", and only " + room
                        + " would be left; add another first, or replace this one");
            }
        }
    }

    private static boolean isKept(Seat seat, Membership next) {
        Seat same = next.find(seat.name());
        return same != null && same.id() == seat.id() && same.zone().equals(seat.zone());
    }

    private static String zoneOfWitnessAndVoter(Membership members) {
        Seat witness = members.seatOf(members.plan().witness());
        return witness == null || members.votersIn(witness.zone()).isEmpty() ? "" : witness.zone();
    }

    private static int needed(GroupOptions options) {
        if (options.replicas() != 0) return options.replicas();
        return options.home().isEmpty() ? 0 : Membership.HOME_VOTERS;
    }

    private static int room(GroupOptions options, Membership members) {
        return options.replicas() != 0
                ? members.roomIn(options.home())
                : members.votersIn(options.home()).size();
    }

    private static String needs(String name, GroupOptions options) {
        return "group '" + name + "' needs " + needed(options)
                + (options.replicas() != 0 ? " voters or hosts" : " voters")
                + (options.home().isEmpty() ? "" : " in its home '" + options.home() + "'");
    }

    private static RejectedException conflict(String why) {
        return new RejectedException(Reason.CONFLICT, why);
    }
}
