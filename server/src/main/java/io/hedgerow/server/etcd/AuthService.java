package io.hedgerow.server.etcd;

import com.google.protobuf.Message;
import io.hedgerow.kv.auth.AccountChange;
import io.hedgerow.kv.auth.Accounts;
import io.hedgerow.kv.auth.Permission;
import io.hedgerow.kv.auth.Role;
import io.hedgerow.kv.auth.User;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.server.auth.Callers;
import io.hedgerow.server.auth.Passwords;
import io.hedgerow.server.auth.Tokens;
import io.hedgerow.server.proto.AuthDisableRequest;
import io.hedgerow.server.proto.AuthDisableResponse;
import io.hedgerow.server.proto.AuthEnableRequest;
import io.hedgerow.server.proto.AuthEnableResponse;
import io.hedgerow.server.proto.AuthRoleAddRequest;
import io.hedgerow.server.proto.AuthRoleAddResponse;
import io.hedgerow.server.proto.AuthRoleDeleteRequest;
import io.hedgerow.server.proto.AuthRoleDeleteResponse;
import io.hedgerow.server.proto.AuthRoleGetRequest;
import io.hedgerow.server.proto.AuthRoleGetResponse;
import io.hedgerow.server.proto.AuthRoleGrantPermissionRequest;
import io.hedgerow.server.proto.AuthRoleGrantPermissionResponse;
import io.hedgerow.server.proto.AuthRoleListRequest;
import io.hedgerow.server.proto.AuthRoleListResponse;
import io.hedgerow.server.proto.AuthRoleRevokePermissionRequest;
import io.hedgerow.server.proto.AuthRoleRevokePermissionResponse;
import io.hedgerow.server.proto.AuthStatusRequest;
import io.hedgerow.server.proto.AuthStatusResponse;
import io.hedgerow.server.proto.AuthUserAddRequest;
import io.hedgerow.server.proto.AuthUserAddResponse;
import io.hedgerow.server.proto.AuthUserChangePasswordRequest;
import io.hedgerow.server.proto.AuthUserChangePasswordResponse;
import io.hedgerow.server.proto.AuthUserDeleteRequest;
import io.hedgerow.server.proto.AuthUserDeleteResponse;
import io.hedgerow.server.proto.AuthUserGetRequest;
import io.hedgerow.server.proto.AuthUserGetResponse;
import io.hedgerow.server.proto.AuthUserGrantRoleRequest;
import io.hedgerow.server.proto.AuthUserGrantRoleResponse;
import io.hedgerow.server.proto.AuthUserListRequest;
import io.hedgerow.server.proto.AuthUserListResponse;
import io.hedgerow.server.proto.AuthUserRevokeRoleRequest;
import io.hedgerow.server.proto.AuthUserRevokeRoleResponse;
import io.hedgerow.server.proto.AuthenticateRequest;
import io.hedgerow.server.proto.AuthenticateResponse;
import io.hedgerow.server.rpc.Call;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Signing in, and managing users and roles. */
final class AuthService {
    /** What the role root is shown to have. */
    private static final Role ROOT =
            new Role(Accounts.ROOT, List.of(Permission.on(Permission.Type.READ_WRITE, KeyRange.ALL)));

    private final Backend backend;
    private final Callers callers;
    private final Passwords signIns;

    /** Apart, so that a flood of sign-ins cannot keep root from changing a password. */
    private final Passwords newPasswords;

    AuthService(Backend backend, Callers callers) {
        this.backend = backend;
        this.callers = callers;
        signIns = new Passwords(backend.settings().auth().bcryptCost());
        newPasswords = new Passwords(backend.settings().auth().bcryptCost());
    }

    Service service() {
        return new Service("etcdserverpb.Auth")
                .unary("AuthEnable", AuthEnableRequest.getDefaultInstance(), this::enable, "auth/enable")
                .unary("AuthDisable", AuthDisableRequest.getDefaultInstance(), this::disable, "auth/disable")
                .unary("AuthStatus", AuthStatusRequest.getDefaultInstance(), this::status, "auth/status")
                .unary(
                        "Authenticate",
                        AuthenticateRequest.getDefaultInstance(),
                        this::authenticate,
                        "auth/authenticate")
                .unary("UserAdd", AuthUserAddRequest.getDefaultInstance(), this::addUser, "auth/user/add")
                .unary("UserGet", AuthUserGetRequest.getDefaultInstance(), this::getUser, "auth/user/get")
                .unary("UserList", AuthUserListRequest.getDefaultInstance(), this::listUsers, "auth/user/list")
                .unary("UserDelete", AuthUserDeleteRequest.getDefaultInstance(), this::deleteUser, "auth/user/delete")
                .unary(
                        "UserChangePassword",
                        AuthUserChangePasswordRequest.getDefaultInstance(),
                        this::changePassword,
                        "auth/user/changepw")
                .unary(
                        "UserGrantRole",
                        AuthUserGrantRoleRequest.getDefaultInstance(),
                        this::grantRole,
                        "auth/user/grant")
                .unary(
                        "UserRevokeRole",
                        AuthUserRevokeRoleRequest.getDefaultInstance(),
                        this::revokeRole,
                        "auth/user/revoke")
                .unary("RoleAdd", AuthRoleAddRequest.getDefaultInstance(), this::addRole, "auth/role/add")
                .unary("RoleGet", AuthRoleGetRequest.getDefaultInstance(), this::getRole, "auth/role/get")
                .unary("RoleList", AuthRoleListRequest.getDefaultInstance(), this::listRoles, "auth/role/list")
                .unary("RoleDelete", AuthRoleDeleteRequest.getDefaultInstance(), this::deleteRole, "auth/role/delete")
                .unary(
                        "RoleGrantPermission",
                        AuthRoleGrantPermissionRequest.getDefaultInstance(),
                        this::grantPermission,
                        "auth/role/grant")
                .unary(
                        "RoleRevokePermission",
                        AuthRoleRevokePermissionRequest.getDefaultInstance(),
                        this::revokePermission,
                        "auth/role/revoke");
    }

    private CompletableFuture<Message> enable(Call call, AuthEnableRequest request) {
        return change(call, AccountChange.enable(Tokens.newSecret()), AuthEnableResponse.newBuilder());
    }

    private CompletableFuture<Message> disable(Call call, AuthDisableRequest request) {
        return change(call, AccountChange.disable(), AuthDisableResponse.newBuilder());
    }

    private CompletableFuture<Message> status(AuthStatusRequest request) {
        return callers.freshAccounts()
                .thenApply(accounts -> withHeader(AuthStatusResponse.newBuilder()
                        .setEnabled(accounts.isEnabled())
                        .setAuthRevision(accounts.revision())));
    }

    /** The token names the revision that the password was read at, so a change of password meanwhile makes it obsolete. */
    private CompletableFuture<Message> authenticate(Call call, AuthenticateRequest request) {
        Bytes name = Bytes.of(request.getName());
        return callers.freshAccounts().thenCompose(accounts -> {
            if (!accounts.isEnabled()) throw Errors.AUTH_NOT_ENABLED;
            if (!callers.tokens().canIssue()) throw Errors.CANNOT_SIGN;
            Bytes hash = accounts.user(name)
                    .filter(user -> !user.passwordless())
                    .map(User::passwordHash)
                    .orElse(Bytes.EMPTY);
            return whileAwaited(call, signIns.matches(request.getPassword(), hash))
                    .thenApply(matches -> {
                        if (!matches) throw Errors.AUTH_FAILED;
                        return withHeader(AuthenticateResponse.newBuilder()
                                .setToken(callers.tokens().issue(name, accounts)));
                    });
        });
    }

    private CompletableFuture<Message> addUser(Call call, AuthUserAddRequest request) {
        String name = request.getName();
        if (name.isEmpty()) throw Errors.USER_EMPTY;
        if (request.getOptions().getNoPassword())
            return change(call, AccountChange.addPasswordlessUser(name), AuthUserAddResponse.newBuilder());
        CompletableFuture<Bytes> hashed =
                request.getPassword().isEmpty() && !request.getHashedPassword().isEmpty()
                        ? CompletableFuture.completedFuture(decodeHash(request.getHashedPassword()))
                        : whileAwaited(call, newPasswords.hash(request.getPassword()));
        return hashed.thenCompose(
                hash -> change(call, AccountChange.addUser(name, hash), AuthUserAddResponse.newBuilder()));
    }

    /** As in etcd, an empty password here is one that nothing matches. */
    private CompletableFuture<Message> changePassword(Call call, AuthUserChangePasswordRequest request) {
        CompletableFuture<Bytes> hashed = request.getPassword().isEmpty()
                ? CompletableFuture.completedFuture(decodeHash(request.getHashedPassword()))
                : whileAwaited(call, newPasswords.hash(request.getPassword()));
        return hashed.thenCompose(hash -> change(
                call, AccountChange.setPassword(request.getName(), hash), AuthUserChangePasswordResponse.newBuilder()));
    }

    private static Bytes decodeHash(String base64) {
        try {
            Bytes hash = Bytes.copyOf(Base64.getDecoder().decode(base64));
            if (hash.isEmpty() || Passwords.isHash(hash)) return hash;
            throw Errors.BAD_HASH;
        } catch (IllegalArgumentException malformed) {
            throw Errors.BAD_HASH;
        }
    }

    private static <T> CompletableFuture<T> whileAwaited(Call call, CompletableFuture<T> hashing) {
        call.exchange().execute(() -> call.onEnd(() -> hashing.completeExceptionally(Errors.STOPPED)));
        return hashing;
    }

    private CompletableFuture<Message> deleteUser(Call call, AuthUserDeleteRequest request) {
        return change(call, AccountChange.deleteUser(request.getName()), AuthUserDeleteResponse.newBuilder());
    }

    private CompletableFuture<Message> grantRole(Call call, AuthUserGrantRoleRequest request) {
        return change(
                call,
                AccountChange.grantRole(request.getUser(), request.getRole()),
                AuthUserGrantRoleResponse.newBuilder());
    }

    private CompletableFuture<Message> revokeRole(Call call, AuthUserRevokeRoleRequest request) {
        return change(
                call,
                AccountChange.revokeRole(request.getName(), request.getRole()),
                AuthUserRevokeRoleResponse.newBuilder());
    }

    private CompletableFuture<Message> addRole(Call call, AuthRoleAddRequest request) {
        if (request.getName().isEmpty()) throw Errors.ROLE_EMPTY;
        return change(call, AccountChange.addRole(request.getName()), AuthRoleAddResponse.newBuilder());
    }

    private CompletableFuture<Message> deleteRole(Call call, AuthRoleDeleteRequest request) {
        return change(call, AccountChange.deleteRole(request.getRole()), AuthRoleDeleteResponse.newBuilder());
    }

    private CompletableFuture<Message> grantPermission(Call call, AuthRoleGrantPermissionRequest request) {
        if (!request.hasPerm()) throw Errors.PERMISSION_NOT_GIVEN;
        Permission permission = AuthStates.permission(request.getPerm());
        if (permission.key().isEmpty() || permission.range().isEmpty()) throw Errors.INVALID_AUTH_CHANGE;
        return change(
                call,
                AccountChange.grantPermission(request.getName(), permission),
                AuthRoleGrantPermissionResponse.newBuilder());
    }

    private CompletableFuture<Message> revokePermission(Call call, AuthRoleRevokePermissionRequest request) {
        AccountChange change = AccountChange.revokePermission(
                request.getRole(), Messages.bytes(request.getKey()), Messages.bytes(request.getRangeEnd()));
        return change(call, change, AuthRoleRevokePermissionResponse.newBuilder());
    }

    private CompletableFuture<Message> change(Call call, AccountChange change, Message.Builder response) {
        return backend.admission()
                .writeAccounts(() -> backend.store(call).change(change))
                .thenApply(revision -> withHeader(response));
    }

    /** Users may look at themselves. */
    private CompletableFuture<Message> getUser(Call call, AuthUserGetRequest request) {
        Bytes name = Bytes.of(request.getName());
        return backend.store().accounts().thenApply(accounts -> {
            accounts.rightsOf(call.caller());
            if (!name.equals(call.caller().user())) accounts.requireRoot(call.caller());
            User user = accounts.user(name).orElseThrow(() -> Errors.USER_NOT_FOUND);
            return withHeader(AuthUserGetResponse.newBuilder().addAllRoles(AuthStates.names(user.roles())));
        });
    }

    /** Users may look at their own roles. */
    private CompletableFuture<Message> getRole(Call call, AuthRoleGetRequest request) {
        Bytes name = Bytes.of(request.getRole());
        return backend.store().accounts().thenApply(accounts -> {
            accounts.rightsOf(call.caller());
            if (accounts.user(call.caller().user()).stream()
                    .noneMatch(user -> user.roles().contains(name))) accounts.requireRoot(call.caller());
            Role role = accounts.role(name).orElseThrow(() -> Errors.ROLE_NOT_FOUND);
            return withHeader(AuthRoleGetResponse.newBuilder()
                    .addAllPerm(AuthStates.permissions(name.equals(Accounts.ROOT) ? ROOT : role)));
        });
    }

    private CompletableFuture<Message> listUsers(Call call, AuthUserListRequest request) {
        return backend.store().accounts().thenApply(accounts -> {
            accounts.requireRoot(call.caller());
            List<Bytes> names = accounts.users().stream().map(User::name).toList();
            return withHeader(AuthUserListResponse.newBuilder().addAllUsers(AuthStates.names(names)));
        });
    }

    private CompletableFuture<Message> listRoles(Call call, AuthRoleListRequest request) {
        return backend.store().accounts().thenApply(accounts -> {
            accounts.requireRoot(call.caller());
            List<Bytes> names = accounts.roles().stream().map(Role::name).toList();
            return withHeader(AuthRoleListResponse.newBuilder().addAllRoles(AuthStates.names(names)));
        });
    }

    private Message withHeader(Message.Builder response) {
        return response.setField(response.getDescriptorForType().findFieldByName("header"), backend.header())
                .build();
    }
}
