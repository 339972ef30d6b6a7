package io.hedgerow.kv.internal.codec;

import io.hedgerow.kv.auth.AccountChange;
import io.hedgerow.kv.auth.Accounts;
import io.hedgerow.kv.auth.Permission;
import io.hedgerow.kv.auth.Role;
import io.hedgerow.kv.auth.User;
import io.hedgerow.kv.model.Bytes;

/** Users, roles and changes to them, as commands, snapshots and checkpoints hold them. Equal accounts give equal bytes. */
public final class AccountFormat {
    private AccountFormat() {}

    public static Bytes encode(Accounts accounts) {
        return Bytes.copyOf(write(new Output(), accounts).take());
    }

    public static Output write(Output out, Accounts accounts) {
        out.flag(accounts.isEnabled()).number(accounts.revision()).number(accounts.oldestTokenRevision());
        return out.bytes(accounts.secret())
                .list(accounts.users(), AccountFormat::writeUser)
                .list(accounts.roles(), AccountFormat::writeRole);
    }

    public static Accounts read(Input in) {
        return new Accounts(
                in.flag(),
                in.number(),
                in.number(),
                in.bytes(),
                in.list(AccountFormat::readUser),
                in.list(AccountFormat::readRole));
    }

    public static Output writeChange(Output out, AccountChange change) {
        out.constant(change.kind()).bytes(change.name()).bytes(change.detail());
        writePermission(out, change.permission());
        return out;
    }

    public static AccountChange readChange(Input in) {
        return new AccountChange(in.constant(AccountChange.Kind.values()), in.bytes(), in.bytes(), readPermission(in));
    }

    private static void writeUser(Output out, User user) {
        out.bytes(user.name()).bytes(user.passwordHash()).flag(user.passwordless());
        out.list(user.roles(), Output::bytes).number(user.passwordRevision());
    }

    private static User readUser(Input in) {
        return new User(in.bytes(), in.bytes(), in.flag(), in.list(Input::bytes), in.number());
    }

    private static void writeRole(Output out, Role role) {
        out.bytes(role.name()).list(role.permissions(), AccountFormat::writePermission);
    }

    private static Role readRole(Input in) {
        return new Role(in.bytes(), in.list(AccountFormat::readPermission));
    }

    private static void writePermission(Output out, Permission permission) {
        out.constant(permission.type()).bytes(permission.key()).bytes(permission.rangeEnd());
    }

    private static Permission readPermission(Input in) {
        return new Permission(in.constant(Permission.Type.values()), in.bytes(), in.bytes());
    }
}
