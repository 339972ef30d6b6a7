package io.hedgerow.kv.auth;

import io.hedgerow.kv.model.Bytes;

/**
 * On whose behalf the store is called. The program that embeds the store vouches for it.
 *
 * @param tokenRevision the {@linkplain Accounts#revision revision} at which the user's password was checked, or 0 if they
 *     were identified in another way
 */
public record Caller(Bytes user, long tokenRevision) {
    /** Has no rights while auth is on. */
    public static final Caller ANONYMOUS = new Caller(Bytes.EMPTY, 0);

    /** The embedding program itself, which has every right. */
    public static final Caller OWNER = new Caller(Bytes.EMPTY, -1);

    /** A user who stays the same through changes of password. */
    public static Caller named(String user) {
        return new Caller(Bytes.of(user), 0);
    }
}
