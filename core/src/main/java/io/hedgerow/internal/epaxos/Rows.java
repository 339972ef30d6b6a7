package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Electorate;
import io.hedgerow.internal.consensus.Host;
import java.util.List;

/** What every part of a core stands on: the host, the log, and the voters as the owners of rows. */
final class Rows {
    /** With more, two recoveries could wait for each other, and EPaxos* would need one more kind of message. */
    private static final int MAX_ABSENT_FROM_FAST_PATH = 2;

    final Host<Message> host;
    final LoggedInstances logged;
    final Electorate<Message> electorate;
    private final List<Long> owners;
    private final int own;

    Rows(Host<Message> host, LoggedInstances logged) {
        this.host = host;
        this.logged = logged;
        electorate = new Electorate<>(host, logged.voters());
        owners = logged.voters().members();
        own = owners.indexOf(host.self());
    }

    int count() {
        return owners.size();
    }

    /** This member's row, or -1 if it has no vote. */
    int own() {
        return own;
    }

    List<Long> owners() {
        return owners;
    }

    long ownerOf(int row) {
        return owners.get(row);
    }

    /** The voter's row as one bit, for sets of voters. */
    long bitOf(long voter) {
        return 1L << electorate.indexOf(voter);
    }

    /** How many voters the fast path can do without. */
    int absentFromFastPath() {
        return Math.min((count() - 1) / 2, MAX_ABSENT_FROM_FAST_PATH);
    }

    /** The owner counts as one. */
    int fastQuorum() {
        return count() - absentFromFastPath();
    }

    /** The voter that makes the cuts. Members may disagree on it without harm. */
    long steward() {
        long first = logged.nominee() != Host.NOBODY ? logged.nominee() : host.preferredLeader();
        long present = host.reachable(first) ? first : electorate.nextAfter(first, host::reachable);
        return present != Host.NOBODY ? present : first;
    }

    /** How many voters that can be reached come before this one, going round from the owner of a row. */
    int placeAfter(int row) {
        int place = 0;
        for (int other = row; other != own; other = (other + 1) % count()) {
            if (other != row && host.reachable(ownerOf(other))) place++;
        }
        return place;
    }
}
