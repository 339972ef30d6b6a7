package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Host;
import java.util.Arrays;

/** The voters as this replica sees them: who they are, who can be reached, and who is first in line. */
final class Peers {
    private final Host<Message> host;
    private final Schedule schedule;
    private final long[] members;

    Peers(Host<Message> host, Schedule schedule) {
        this.host = host;
        this.schedule = schedule;
        this.members =
                schedule.voters().members().stream().mapToLong(Long::longValue).toArray();
    }

    int size() {
        return members.length;
    }

    int majority() {
        return members.length / 2 + 1;
    }

    long member(int index) {
        return members[index];
    }

    /** Negative for a member that has no vote. */
    int indexOf(long member) {
        for (int i = 0; i < members.length; i++) {
            if (members[i] == member) return i;
        }
        return -1;
    }

    /** How many voters can be reached, this one included. */
    int reach() {
        int count = 0;
        for (long member : members) {
            if (host.reachable(member)) count++;
        }
        return count;
    }

    boolean reachesMajority() {
        return reach() >= majority();
    }

    /** The network's round trip to the nearest majority, or 0 if unknown. */
    long majorityRoundTrip() {
        long[] trips = new long[members.length];
        int known = 0;
        for (long member : members) {
            if (host.reachable(member)) trips[known++] = member == host.self() ? 0 : host.roundTrip(member);
        }
        if (known < majority()) return 0;
        Arrays.sort(trips, 0, known);
        return trips[majority() - 1];
    }

    /** Whether this very core may use {@link Proposal#TOP}. */
    boolean leading() {
        return schedule.isLeader(host.self(), host.incarnation());
    }

    /** The voter that work goes to: the leader, or the one that should become the first. Nobody while leaderless. */
    long head() {
        if (schedule.term() > 0) return schedule.leader();
        long preferred = host.preferredLeader();
        return indexOf(preferred) < 0 ? members[0] : preferred;
    }

    boolean reachesHead() {
        long head = head();
        return head != Host.NOBODY && host.reachable(head);
    }

    /** The voter that would propose first. */
    long firstInLine() {
        if (reachesHead()) return head();
        for (Standing standing : schedule.order()) {
            if (host.reachable(standing.member())) return standing.member();
        }
        return schedule.order().get(0).member();
    }

    /** This replica's place in the hedging order, from 1. The head has no place, nor has anybody out of reach. */
    int rank() {
        long head = head();
        int rank = 1;
        for (Standing standing : schedule.order()) {
            long member = standing.member();
            if (member == host.self()) break;
            if (member != head && host.reachable(member)) rank++;
        }
        return rank;
    }

    void sendToOthers(Message message) {
        sendToOthersBut(Host.NOBODY, message);
    }

    void sendToOthersBut(long excluded, Message message) {
        for (long member : members) {
            if (member != host.self() && member != excluded) host.send(member, message);
        }
    }
}
