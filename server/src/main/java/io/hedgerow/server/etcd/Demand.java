package io.hedgerow.server.etcd;

import com.google.protobuf.Message;
import io.hedgerow.kv.auth.Accounts;
import io.hedgerow.kv.auth.Caller;
import io.hedgerow.server.proto.AlarmRequest;
import io.hedgerow.server.proto.WatchRequest;

/** What a method asks of its caller while auth is on. Rights to keys are then checked by the store, but for watches. */
enum Demand {
    NOTHING,
    USER,
    ROOT,
    /** For a change that does not pass through the store's log, where a revoked right would stop it. */
    ROOT_NOW,
    /** Any user may list the alarms, and root may change them. */
    ALARM,
    /** The right to read the keys of a new watch. */
    WATCH;

    /** By the method's full name. One that nobody has thought about is root's. */
    static Demand of(String method) {
        if (method.startsWith("grpc.health.") || method.startsWith("grpc.reflection.")) return NOTHING;
        if (method.startsWith("v3lockpb.") || method.startsWith("v3electionpb.")) return USER;
        return switch (method.substring(method.indexOf('.') + 1)) {
            case "Auth/Authenticate", "Auth/AuthStatus" -> NOTHING;
            case "KV/Range", "KV/Put", "KV/DeleteRange", "KV/Txn" -> USER;
            case "Lease/LeaseGrant", "Lease/LeaseRevoke", "Lease/LeaseKeepAlive" -> USER;
            case "Lease/LeaseTimeToLive", "Lease/LeaseLeases" -> USER;
            case "Auth/UserGet", "Auth/RoleGet", "Cluster/MemberList", "Maintenance/Status", "Level/GetLevel" -> USER;
            case "Cluster/MemberAdd", "Cluster/MemberRemove", "Cluster/MemberUpdate", "Cluster/MemberPromote" ->
                ROOT_NOW;
            case "Maintenance/MoveLeader", "Level/RaiseLevel" -> ROOT_NOW;
            case "Maintenance/Alarm" -> ALARM;
            case "Watch/Watch" -> WATCH;
            default -> ROOT;
        };
    }

    /** A watch can be cancelled, and asked for its progress, even after its stream's token has expired. */
    boolean concerns(Message request) {
        return this != NOTHING && (this != WATCH || ((WatchRequest) request).hasCreateRequest());
    }

    /** Refuses as the store does. */
    void check(Message request, Caller caller, Accounts accounts) {
        if (this == WATCH) {
            accounts.rightsOf(caller).requireReadable(Watcher.rangeOf(((WatchRequest) request).getCreateRequest()));
        } else if (this == USER
                || (this == ALARM && ((AlarmRequest) request).getAction() == AlarmRequest.AlarmAction.GET)) {
            accounts.rightsOf(caller);
        } else {
            accounts.requireRoot(caller);
        }
    }
}
