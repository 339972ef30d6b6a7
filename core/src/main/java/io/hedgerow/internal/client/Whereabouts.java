package io.hedgerow.internal.client;

import io.hedgerow.internal.client.protocol.Replicas;
import io.hedgerow.internal.group.GroupHandle;
import org.jspecify.annotations.Nullable;

/** What a member knows of where placed groups live. Used on the node's loop, except where a method says otherwise. */
public interface Whereabouts {
    /** Where calls on the group can go, or null if there is no such group. */
    @Nullable
    Replicas replicasOf(long group);

    /** This member's replica of the group, whatever state it is in. For any thread. */
    @Nullable
    GroupHandle ownReplica(long group);

    /** Whether this member has a replica that the group has admitted, and that it is not about to lose. */
    boolean serves(long group);
}
