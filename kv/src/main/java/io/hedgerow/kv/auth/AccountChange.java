package io.hedgerow.kv.auth;

import io.hedgerow.kv.model.Bytes;

/** One change to the {@link Accounts}. Make it with the static methods, which say what each part means. */
public record AccountChange(Kind kind, Bytes name, Bytes detail, Permission permission) {
    private static final Permission UNUSED = new Permission(Permission.Type.READ, Bytes.EMPTY, Bytes.EMPTY);

    /** The order of the constants is part of the stored format. */
    public enum Kind {
        ENABLE,
        DISABLE,
        ADD_USER,
        ADD_PASSWORDLESS_USER,
        DELETE_USER,
        SET_PASSWORD,
        GRANT_ROLE,
        REVOKE_ROLE,
        ADD_ROLE,
        DELETE_ROLE,
        GRANT_PERMISSION,
        REVOKE_PERMISSION
    }

    /** Turns auth on with a new {@linkplain Accounts#secret secret}, unless it is on. */
    public static AccountChange enable(Bytes secret) {
        return new AccountChange(Kind.ENABLE, Bytes.EMPTY, secret, UNUSED);
    }

    public static AccountChange disable() {
        return of(Kind.DISABLE, "", Bytes.EMPTY);
    }

    public static AccountChange addUser(String user, Bytes passwordHash) {
        return of(Kind.ADD_USER, user, passwordHash);
    }

    public static AccountChange addPasswordlessUser(String user) {
        return of(Kind.ADD_PASSWORDLESS_USER, user, Bytes.EMPTY);
    }

    public static AccountChange deleteUser(String user) {
        return of(Kind.DELETE_USER, user, Bytes.EMPTY);
    }

    public static AccountChange setPassword(String user, Bytes passwordHash) {
        return of(Kind.SET_PASSWORD, user, passwordHash);
    }

    public static AccountChange grantRole(String user, String role) {
        return of(Kind.GRANT_ROLE, user, Bytes.of(role));
    }

    public static AccountChange revokeRole(String user, String role) {
        return of(Kind.REVOKE_ROLE, user, Bytes.of(role));
    }

    public static AccountChange addRole(String role) {
        return of(Kind.ADD_ROLE, role, Bytes.EMPTY);
    }

    /** It is also taken from every user. */
    public static AccountChange deleteRole(String role) {
        return of(Kind.DELETE_ROLE, role, Bytes.EMPTY);
    }

    /** It replaces the role's permission on the same keys, if there is one. */
    public static AccountChange grantPermission(String role, Permission permission) {
        return new AccountChange(Kind.GRANT_PERMISSION, Bytes.of(role), Bytes.EMPTY, permission);
    }

    public static AccountChange revokePermission(String role, Bytes key, Bytes rangeEnd) {
        Permission keys = new Permission(Permission.Type.READ, key, rangeEnd);
        return new AccountChange(Kind.REVOKE_PERMISSION, Bytes.of(role), Bytes.EMPTY, keys);
    }

    private static AccountChange of(Kind kind, String name, Bytes detail) {
        return new AccountChange(kind, Bytes.of(name), detail, UNUSED);
    }
}
