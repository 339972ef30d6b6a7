package io.hedgerow.internal.client;

import io.hedgerow.api.Node;
import io.hedgerow.internal.group.ServedGroup;
import io.hedgerow.internal.link.CertificateGuard;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a {@link ClientPort} needs of a node besides the calls that any user has. These are called on the loop. */
public interface ServedNode extends Node {
    /** The user's group with this id, if this node knows it. One that is placed takes calls wherever it lives. */
    @Nullable
    ServedGroup userGroup(long id);

    Whereabouts whereabouts();

    /** The client ports of this node and of the members that it reaches, by name. */
    Map<String, String> clientAddresses();

    /** The highest format level that this node knows. */
    int newestLevel();

    /** What decides whose certificates open an admin port. */
    CertificateGuard certificates();
}
