package io.hedgerow.server.client;

import io.hedgerow.server.etcd.AuthStates;
import io.hedgerow.server.proto.AuthState;
import io.hedgerow.server.proto.AuthStatusRequest;
import io.hedgerow.server.proto.AuthStatusResponse;
import io.hedgerow.server.rpc.RpcException;
import java.io.IOException;

/** What must hold before a load brings users and roles. */
final class AuthChecks {
    private static final int LEVEL_OF_AUTH = 2;

    private AuthChecks() {}

    static boolean anyIn(AuthState auth) {
        return auth.getEnabled() || auth.getUsersCount() + auth.getRolesCount() > 0;
    }

    static AuthState checked(AuthState auth) throws IOException {
        try {
            AuthStates.check(auth);
            return auth;
        } catch (RpcException refusal) {
            throw new IOException(
                    "the users and roles cannot be loaded (" + refusal.description()
                            + "). To go on without them, add --drop-users-and-roles",
                    refusal);
        }
    }

    /** A member of release 1.0.0 would pass over the users without a word, and open the keys to all. */
    static void requireLevelIn(Gateway target) throws IOException {
        if (new LevelCalls(target).read().current() >= LEVEL_OF_AUTH) return;
        throw new IOException("users and roles need format level " + LEVEL_OF_AUTH
                + ": upgrade every member of the new cluster, and run 'hedgerow raise-level'");
    }

    /** Refuses users and roles that a target cannot hold, or that would turn its auth off. */
    static void requireFit(AuthState auth, Gateway target) throws IOException {
        if (!anyIn(auth)) return;
        requireLevelIn(target);
        if (!auth.getEnabled() && isOnIn(target)) {
            throw new IOException("the new cluster has auth on, and the source's users and roles would turn it off."
                    + " To keep the cluster's own, add --drop-users-and-roles");
        }
    }

    private static boolean isOnIn(Gateway target) throws IOException {
        return target.call(
                        "auth/status", AuthStatusRequest.getDefaultInstance(), AuthStatusResponse.getDefaultInstance())
                .getEnabled();
    }
}
