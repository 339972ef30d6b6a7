package io.hedgerow.internal.shared;

import io.hedgerow.api.Member;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The other members, as a group sees them. Used on the loop; members are named by storage id. */
public interface Peers {
    long self();

    /** The other members that are {@link #reachable}. A replica is shown only those of its own group. */
    List<Long> reachable();

    boolean reachable(long member);

    /** In nanoseconds; 0 if unknown. */
    long roundTrip(long member);

    /** Sends to the member's replica of a group, unless there is no connection or its queue is full. */
    void send(long member, long group, Consumer<Encoder> message);

    /** Where a replica says which members it needs links to, and news of. */
    GroupsByMember groupsByMember();

    /** Null if this node knows of no seat that the member holds. */
    Member.@Nullable Role roleOf(long member);

    /** The highest format level that both this node and the member speak; the first if there is no connection. */
    int levelOf(long member);

    /**
     * The cluster's format level, as far as this node has learned. Members learn of a raise at different times, so this
     * may decide what a replica writes or proposes, and never what a logged command does.
     */
    int agreedLevel();

    /** For any thread. */
    long clusterId();

    /** When this cluster was restored from a backup, in microseconds since 1970, or 0. All its members agree on it. */
    long restoredAt();

    String nameOf(long member);

    /** The storage id of the member with this name, or {@link Host#NOBODY}. */
    long named(String name);
}
