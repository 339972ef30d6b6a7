package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.auth.AccountChange;
import io.hedgerow.kv.auth.Accounts;
import io.hedgerow.kv.auth.Caller;
import io.hedgerow.kv.auth.Permission;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.testing.Program;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Every kind of change to a server's users and roles. */
final class AccountsRecording {
    static final String ROOT_LOGIN = "root:fixture";

    private AccountsRecording() {}

    /** Leaves auth off, since the admin port takes no snapshot while it is on. */
    static void beforeTheSnapshot(SoloServer server, Path scratch) {
        Program.etcdctl(scratch, server.url, "user", "add", ROOT_LOGIN).awaitSuccess();
        Program.etcdctl(scratch, server.url, "user", "grant-role", "root", "root")
                .awaitSuccess();
        use(server.store, "saved");
        server.store.change(AccountChange.enable(Bytes.of("first secret"))).join();
        server.store.change(AccountChange.disable()).join();
    }

    static void afterTheSnapshot(SoloServer server, Path scratch) {
        use(server.store, "logged");
        Program.etcdctl(scratch, server.url, "auth", "enable").awaitSuccess();
        KeyValueStore user = server.store.as(Caller.named("logged user"));
        user.put("logged/allowed", "by a user").join();
        assertThatThrownBy(() -> user.put("forbidden", "by a user").join()).hasCauseInstanceOf(StoreException.class);
    }

    /** All that etcd's format holds too. */
    static List<String> describe(Accounts accounts) {
        List<String> lines = new ArrayList<>(List.of("enabled " + accounts.isEnabled()));
        accounts.users()
                .forEach(user -> lines.add("user %s hash %s passwordless %s roles %s"
                        .formatted(user.name(), user.passwordHash(), user.passwordless(), user.roles())));
        accounts.roles()
                .forEach(role -> role.permissions()
                        .forEach(held -> lines.add("role %s %s '%s' to '%s'"
                                .formatted(role.name(), held.type(), held.key(), held.rangeEnd()))));
        return lines;
    }

    /** What decides whether a token is still good. */
    static List<String> describeTokens(Accounts accounts) {
        List<String> lines = new ArrayList<>(List.of("revision %d oldest %d secret %d"
                .formatted(
                        accounts.revision(),
                        accounts.oldestTokenRevision(),
                        accounts.secret().length())));
        accounts.users().forEach(user -> lines.add(user.name() + " " + user.passwordRevision()));
        return lines;
    }

    private static void use(KeyValueStore store, String stage) {
        Bytes hash = store.localAccounts().user(Accounts.ROOT).orElseThrow().passwordHash();
        String user = stage + " user";
        String role = stage + " role";
        String gone = stage + " gone";
        List.of(
                        AccountChange.addUser(user, Bytes.of("to be replaced")),
                        AccountChange.setPassword(user, hash),
                        AccountChange.addPasswordlessUser(stage + " certificate"),
                        AccountChange.addPasswordlessUser(gone),
                        AccountChange.deleteUser(gone),
                        AccountChange.addRole(role),
                        AccountChange.addRole(gone),
                        AccountChange.grantRole(user, role),
                        AccountChange.grantRole(user, gone),
                        AccountChange.revokeRole(user, gone),
                        AccountChange.deleteRole(gone),
                        allow(role, Permission.Type.READ_WRITE, KeyRange.prefix(stage + "/")),
                        allow(role, Permission.Type.READ, KeyRange.key(Bytes.of("read"))),
                        allow(role, Permission.Type.WRITE, KeyRange.key(Bytes.of("write"))),
                        allow(role, Permission.Type.READ, KeyRange.key(Bytes.of(gone))),
                        AccountChange.revokePermission(role, Bytes.of(gone), Bytes.EMPTY))
                .forEach(change -> store.change(change).join());
    }

    private static AccountChange allow(String role, Permission.Type type, KeyRange keys) {
        return AccountChange.grantPermission(role, Permission.on(type, keys));
    }
}
