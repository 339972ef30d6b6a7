package io.hedgerow.server;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.hedgerow.server.proto.AuthRoleAddRequest;
import io.hedgerow.server.proto.AuthRoleDeleteRequest;
import io.hedgerow.server.proto.AuthRoleGetRequest;
import io.hedgerow.server.proto.AuthRoleGrantPermissionRequest;
import io.hedgerow.server.proto.AuthRoleListRequest;
import io.hedgerow.server.proto.AuthRoleRevokePermissionRequest;
import io.hedgerow.server.proto.AuthUserAddRequest;
import io.hedgerow.server.proto.AuthUserChangePasswordRequest;
import io.hedgerow.server.proto.AuthUserDeleteRequest;
import io.hedgerow.server.proto.AuthUserGetRequest;
import io.hedgerow.server.proto.AuthUserGrantRoleRequest;
import io.hedgerow.server.proto.AuthUserListRequest;
import io.hedgerow.server.proto.AuthUserRevokeRoleRequest;
import io.hedgerow.server.proto.Permission;
import io.hedgerow.server.proto.RequestOp;
import io.hedgerow.server.proto.TxnRequest;
import io.hedgerow.server.proto.UserAddOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Seeded requests about a few users and roles. It avoids what etcd 3.4.23 does not check yet, or gets wrong. */
record RandomAuthRequests(RandomRequests random) {
    static final List<String> USERS = List.of("ann", "b\u00f6b");
    static final List<String> ROLES = List.of("r1", "r2", "\u00e9");

    /** No two begin at one key: granting one of those again would add a copy in etcd. */
    private static final List<List<String>> RANGES = List.of(
            List.of("\0", "a"),
            List.of("a", "a/2"),
            List.of("a/2", "b"),
            List.of("b", ""),
            List.of("b/", "d"),
            List.of("c", "\0"));

    /** Each user's password is their name. */
    static AuthUserAddRequest addUser(String name, boolean passwordless) {
        return AuthUserAddRequest.newBuilder()
                .setName(name)
                .setPassword(passwordless ? "" : name)
                .setOptions(UserAddOptions.newBuilder().setNoPassword(passwordless))
                .build();
    }

    static AuthUserGrantRoleRequest grantRole(String user, String role) {
        return AuthUserGrantRoleRequest.newBuilder().setUser(user).setRole(role).build();
    }

    /** Gives every user about half of the keys, so that their calls are not nearly all refused. */
    List<Message> someRights() {
        String role = oneOf(ROLES);
        List<Message> steps = new ArrayList<>(
                List.of(AuthRoleAddRequest.newBuilder().setName(role).build()));
        for (List<String> range : RANGES) {
            if (random.oneIn(3)) continue;
            steps.add(AuthRoleGrantPermissionRequest.newBuilder()
                    .setName(role)
                    .setPerm(permissionOn(range))
                    .build());
        }
        USERS.forEach(user -> steps.add(grantRole(user, role)));
        return steps;
    }

    private Permission permissionOn(List<String> range) {
        return Permission.newBuilder()
                .setPermTypeValue(Math.min(2, random.below(6)))
                .setKey(Grpc.bytes(range.get(0)))
                .setRangeEnd(Grpc.bytes(range.get(1)))
                .build();
    }

    Message management() {
        String user = random.oneIn(8) ? "nobody" : oneOf(USERS);
        String role = random.oneIn(10) ? "none" : oneOf(ROLES);
        Permission permission = permissionOn(oneOf(RANGES));
        return switch (random.below(24)) {
            case 0 -> addUser(random.oneIn(4) ? "" : oneOf(USERS), false);
            case 1 ->
                random.oneIn(2)
                        ? AuthUserDeleteRequest.newBuilder().setName(user).build()
                        : AuthUserChangePasswordRequest.newBuilder()
                                .setName(user)
                                .setPassword(user)
                                .build();
            case 2, 3 -> AuthUserGetRequest.newBuilder().setName(user).build();
            case 4 -> AuthUserListRequest.getDefaultInstance();
            case 5, 6, 7, 8 -> grantRole(user, role);
            case 9 ->
                AuthUserRevokeRoleRequest.newBuilder()
                        .setName(user)
                        .setRole(role)
                        .build();
            case 10, 11 ->
                AuthRoleAddRequest.newBuilder()
                        .setName(random.oneIn(6) ? "" : oneOf(ROLES))
                        .build();
            case 12 ->
                AuthRoleDeleteRequest.newBuilder()
                        .setRole(random.oneIn(2) ? "none" : role)
                        .build();
            case 13, 14 -> AuthRoleGetRequest.newBuilder().setRole(role).build();
            case 15 -> AuthRoleListRequest.getDefaultInstance();
            case 16, 17 ->
                AuthRoleRevokePermissionRequest.newBuilder()
                        .setRole(role)
                        .setKey(permission.getKey())
                        .setRangeEnd(permission.getRangeEnd())
                        .build();
            default ->
                AuthRoleGrantPermissionRequest.newBuilder()
                        .setName(role)
                        .setPerm(permission)
                        .build();
        };
    }

    /** One with a comparison, a put and a range, and nothing that only later releases of etcd check. */
    TxnRequest txn() {
        return TxnRequest.newBuilder()
                .addCompare(random.compare())
                .addSuccess(RequestOp.newBuilder()
                        .setRequestPut(random.put().toBuilder().clearPrevKv().clearLease()))
                .addFailure(
                        random.oneIn(2)
                                ? RequestOp.newBuilder().setRequestDeleteRange(random.delete())
                                : RequestOp.newBuilder()
                                        .setRequestRange(
                                                random.range().toBuilder().clearRevision()))
                .build();
    }

    /** Draws until no range in the request ends before it begins, since etcd's verdict on those follows no rule. */
    static <M extends Message> M inOrder(Supplier<M> draw) {
        return Stream.generate(draw)
                .filter(RandomAuthRequests::isInOrder)
                .findFirst()
                .orElseThrow();
    }

    private static boolean isInOrder(Object part) {
        if (part instanceof List<?> list) return list.stream().allMatch(RandomAuthRequests::isInOrder);
        if (!(part instanceof Message message)) return true;
        Map<String, Object> fields = new HashMap<>();
        message.getAllFields().forEach((field, value) -> fields.put(field.getName(), value));
        if (fields.get("key") instanceof ByteString key && fields.get("range_end") instanceof ByteString end)
            return end.equals(Grpc.bytes("\0"))
                    || ByteString.unsignedLexicographicalComparator().compare(key, end) < 0;
        return isInOrder(List.copyOf(fields.values()));
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.below(choices.size()));
    }
}
