package io.hedgerow.peers;

import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnknownFieldSet;

/** Turns auth on, and signs in as an ordinary user: root's calls would skip the check of their keys. */
final class EtcdAuth {
    private static final String ROOT = "root";
    private static final String WRITER = "writer";
    private static final String PASSWORD = "bench";
    private static final int GRANT_PERMISSION = 2;
    private static final int PERMISSION_TYPE = 1;
    private static final int PERMISSION_KEY = 2;
    private static final int PERMISSION_RANGE_END = 3;
    private static final int READ_AND_WRITE = 2;
    private static final int RESPONSE_TOKEN = 2;

    private EtcdAuth() {}

    static ReplicaSet signIn(ReplicaSet cluster) throws InterruptedException {
        cluster.aimAtLeader();
        EtcdClient admin = ((EtcdReplica) cluster.leader()).client();
        for (String name : new String[] {ROOT, WRITER}) {
            admin.auth("UserAdd", strings(name, PASSWORD).build());
            admin.auth("RoleAdd", strings(name).build());
            admin.auth("UserGrantRole", strings(name, name).build());
        }
        admin.auth(
                "RoleGrantPermission",
                strings(WRITER)
                        .mergeLengthDelimitedField(GRANT_PERMISSION, everyKey())
                        .build());
        admin.auth("AuthEnable", strings().build());
        String token = admin.auth("Authenticate", strings(WRITER, PASSWORD).build())
                .getField(RESPONSE_TOKEN)
                .getLengthDelimitedList()
                .get(0)
                .toStringUtf8();
        for (Replica member : cluster.members()) ((EtcdReplica) member).client().useToken(token);
        return cluster;
    }

    private static ByteString everyKey() {
        ByteString zero = ByteString.copyFrom(new byte[1]);
        return UnknownFieldSet.newBuilder()
                .mergeVarintField(PERMISSION_TYPE, READ_AND_WRITE)
                .mergeLengthDelimitedField(PERMISSION_KEY, zero)
                .mergeLengthDelimitedField(PERMISSION_RANGE_END, zero)
                .build()
                .toByteString();
    }

    /** A message whose first fields are these strings. */
    private static UnknownFieldSet.Builder strings(String... fields) {
        UnknownFieldSet.Builder message = UnknownFieldSet.newBuilder();
        for (int field = 0; field < fields.length; field++) {
            message.mergeLengthDelimitedField(field + 1, ByteString.copyFromUtf8(fields[field]));
        }
        return message;
    }
}
