package io.hedgerow.kv.auth;

import io.hedgerow.kv.model.Bytes;
import java.util.List;

/**
 * Someone who may call the store.
 *
 * @param passwordHash kept for the embedding program, and never read by the store
 * @param passwordless whether the user can never have a password
 * @param roles their names, in order
 * @param passwordRevision the {@linkplain Accounts#revision revision} that set the password. Older tokens are obsolete.
 */
public record User(Bytes name, Bytes passwordHash, boolean passwordless, List<Bytes> roles, long passwordRevision) {
    public User {
        roles = roles.stream().sorted().distinct().toList();
    }

    User withRoles(List<Bytes> others) {
        return new User(name, passwordHash, passwordless, others, passwordRevision);
    }

    User without(Bytes role) {
        return withRoles(roles.stream().filter(held -> !held.equals(role)).toList());
    }
}
