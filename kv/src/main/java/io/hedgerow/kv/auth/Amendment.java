package io.hedgerow.kv.auth;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import java.util.ArrayList;
import java.util.List;

/** What each {@link AccountChange} means. It refuses what etcd refuses, in the same order. Each is used once. */
final class Amendment {
    private final Accounts before;
    private final long revision;
    private final List<User> users;
    private final List<Role> roles;

    Amendment(Accounts before) {
        this.before = before;
        revision = before.revision() + 1;
        users = new ArrayList<>(before.users());
        roles = new ArrayList<>(before.roles());
    }

    Accounts apply(AccountChange change) {
        Bytes name = change.name();
        return switch (change.kind()) {
            case ENABLE ->
                before.isEnabled()
                        ? before
                        : new Accounts(true, before.revision(), before.revision(), change.detail(), users, roles);
            case DISABLE ->
                before.isEnabled() ? new Accounts(false, revision, revision, Bytes.EMPTY, users, roles) : before;
            case ADD_USER -> addUser(new User(name, change.detail(), false, List.of(), revision));
            case ADD_PASSWORDLESS_USER -> addUser(new User(name, Bytes.EMPTY, true, List.of(), revision));
            case DELETE_USER -> deleteUser(name);
            case SET_PASSWORD -> setPassword(user(name), change.detail());
            case GRANT_ROLE -> grantRole(user(name), change.detail());
            case REVOKE_ROLE -> revokeRole(user(name), change.detail());
            case ADD_ROLE -> addRole(name);
            case DELETE_ROLE -> deleteRole(name);
            case GRANT_PERMISSION -> grant(role(name), change.permission());
            case REVOKE_PERMISSION -> revoke(role(name), change.permission());
        };
    }

    private Accounts addUser(User user) {
        refuseIf(user.name().isEmpty(), Reason.MALFORMED);
        refuseIf(before.user(user.name()).isPresent(), Reason.USER_EXISTS);
        return with(user);
    }

    private Accounts deleteUser(Bytes name) {
        keepRoot(name);
        users.remove(user(name));
        return changed();
    }

    private Accounts setPassword(User user, Bytes hash) {
        Bytes kept = user.passwordless() ? Bytes.EMPTY : hash;
        return with(new User(user.name(), kept, user.passwordless(), user.roles(), revision));
    }

    private Accounts grantRole(User user, Bytes role) {
        refuseIf(!role.equals(Accounts.ROOT) && before.role(role).isEmpty(), Reason.ROLE_NOT_FOUND);
        if (user.roles().contains(role)) return before;
        List<Bytes> held = new ArrayList<>(user.roles());
        held.add(role);
        return with(user.withRoles(held));
    }

    private Accounts revokeRole(User user, Bytes role) {
        if (user.name().equals(Accounts.ROOT)) keepRoot(role);
        refuseIf(!user.roles().contains(role), Reason.ROLE_NOT_GRANTED);
        return with(user.without(role));
    }

    private Accounts addRole(Bytes name) {
        refuseIf(name.isEmpty(), Reason.MALFORMED);
        refuseIf(before.role(name).isPresent(), Reason.ROLE_EXISTS);
        return with(new Role(name, List.of()));
    }

    private Accounts deleteRole(Bytes name) {
        keepRoot(name);
        roles.remove(role(name));
        users.replaceAll(user -> user.without(name));
        return changed();
    }

    private Accounts grant(Role role, Permission granted) {
        List<Permission> permissions = new ArrayList<>(role.permissions());
        permissions.replaceAll(held -> held.hasKeysOf(granted) ? granted : held);
        if (!permissions.contains(granted)) permissions.add(granted);
        return with(new Role(role.name(), permissions));
    }

    private Accounts revoke(Role role, Permission revoked) {
        List<Permission> permissions = new ArrayList<>(role.permissions());
        refuseIf(!permissions.removeIf(revoked::hasKeysOf), Reason.PERMISSION_NOT_GRANTED);
        return with(new Role(role.name(), permissions));
    }

    private User user(Bytes name) {
        return before.user(name).orElseThrow(() -> new StoreException(Reason.USER_NOT_FOUND));
    }

    private Role role(Bytes name) {
        return before.role(name).orElseThrow(() -> new StoreException(Reason.ROLE_NOT_FOUND));
    }

    private void keepRoot(Bytes removed) {
        refuseIf(before.isEnabled() && removed.equals(Accounts.ROOT), Reason.ROOT_NEEDED);
    }

    private static void refuseIf(boolean wrong, Reason reason) {
        if (wrong) throw new StoreException(reason);
    }

    private Accounts with(User user) {
        users.add(user);
        return changed();
    }

    private Accounts with(Role role) {
        roles.add(role);
        return changed();
    }

    private Accounts changed() {
        return new Accounts(before.isEnabled(), revision, before.oldestTokenRevision(), before.secret(), users, roles);
    }
}
