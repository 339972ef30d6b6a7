package io.hedgerow.server.etcd;

import io.hedgerow.kv.View;
import io.hedgerow.kv.auth.Accounts;
import io.hedgerow.kv.auth.Permission;
import io.hedgerow.kv.auth.Role;
import io.hedgerow.kv.auth.User;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.server.auth.Tokens;
import io.hedgerow.server.proto.AuthState;
import io.hedgerow.server.rpc.Code;
import java.util.List;

/** Converts users and roles between the store's types and etcd's. The secret that signs tokens never leaves the store. */
public final class AuthStates {
    private AuthStates() {}

    /** The users and roles that go with a view's keys. */
    public static AuthState of(View view) {
        Accounts accounts = view.accounts();
        AuthState.Builder state =
                AuthState.newBuilder().setEnabled(accounts.isEnabled()).setRevision(accounts.revision());
        for (User user : accounts.users()) {
            state.addUsersBuilder()
                    .setName(Messages.bytes(user.name()))
                    .setPassword(Messages.bytes(user.passwordHash()))
                    .addAllRoles(names(user.roles()))
                    .getOptionsBuilder()
                    .setNoPassword(user.passwordless());
        }
        for (Role role : accounts.roles())
            state.addRolesBuilder().setName(Messages.bytes(role.name())).addAllKeyPermission(permissions(role));
        return state.build();
    }

    /** Throws the {@link io.hedgerow.server.rpc.RpcException} with which a load of them would end, if any. */
    public static void check(AuthState state) {
        accounts(state);
    }

    static boolean isEmpty(AuthState state) {
        return !state.getEnabled() && state.getUsersCount() + state.getRolesCount() == 0;
    }

    static Accounts accounts(AuthState state) {
        if (state.getRevision() < 0 || state.getRevision() > Long.MAX_VALUE / 2)
            throw Code.INVALID_ARGUMENT.because("hedgerow: the revision of the users and roles is out of range");
        List<User> users = state.getUsersList().stream()
                .map(user -> new User(
                        Messages.bytes(user.getName()),
                        Messages.bytes(user.getPassword()),
                        user.getOptions().getNoPassword(),
                        user.getRolesList().stream().map(Bytes::of).toList(),
                        0))
                .toList();
        List<Role> roles = state.getRolesList().stream()
                .map(role -> new Role(
                        Messages.bytes(role.getName()),
                        role.getKeyPermissionList().stream()
                                .map(AuthStates::permission)
                                .toList()))
                .toList();
        try {
            return new Accounts(state.getEnabled(), state.getRevision(), 0, Tokens.newSecret(), users, roles);
        } catch (StoreException refusal) {
            throw Errors.translate(refusal);
        }
    }

    static Permission permission(io.hedgerow.server.proto.Permission permission) {
        Permission.Type type = switch (permission.getPermType()) {
            case READ -> Permission.Type.READ;
            case WRITE -> Permission.Type.WRITE;
            case READWRITE -> Permission.Type.READ_WRITE;
            case UNRECOGNIZED -> throw Code.INVALID_ARGUMENT.because("hedgerow: unknown type of permission");
        };
        return new Permission(type, Messages.bytes(permission.getKey()), Messages.bytes(permission.getRangeEnd()));
    }

    static List<io.hedgerow.server.proto.Permission> permissions(Role role) {
        return role.permissions().stream()
                .map(permission -> io.hedgerow.server.proto.Permission.newBuilder()
                        .setPermType(
                                switch (permission.type()) {
                                    case READ -> io.hedgerow.server.proto.Permission.Type.READ;
                                    case WRITE -> io.hedgerow.server.proto.Permission.Type.WRITE;
                                    case READ_WRITE -> io.hedgerow.server.proto.Permission.Type.READWRITE;
                                })
                        .setKey(Messages.bytes(permission.key()))
                        .setRangeEnd(Messages.bytes(permission.rangeEnd()))
                        .build())
                .toList();
    }

    static List<String> names(List<Bytes> names) {
        return names.stream().map(Bytes::toString).toList();
    }
}
