package io.hedgerow.server.client;

import io.hedgerow.server.proto.AuthRoleListRequest;
import io.hedgerow.server.proto.AuthRoleListResponse;
import io.hedgerow.server.proto.AuthState;
import io.hedgerow.server.proto.AuthUserListRequest;
import io.hedgerow.server.proto.AuthUserListResponse;
import io.hedgerow.server.proto.SnapshotRequest;
import io.hedgerow.server.proto.SnapshotResponse;
import io.hedgerow.server.snapshot.ScratchFile;
import io.hedgerow.server.snapshot.SnapshotFile;
import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;

/** The users and roles of a running etcd. Only its snapshots show the hashes of passwords, so they are taken from one. */
record EtcdAccounts(Gateway source) {
    boolean exist() throws IOException {
        try {
            var users = source.call(
                    "auth/user/list",
                    AuthUserListRequest.getDefaultInstance(),
                    AuthUserListResponse.getDefaultInstance());
            var roles = source.call(
                    "auth/role/list",
                    AuthRoleListRequest.getDefaultInstance(),
                    AuthRoleListResponse.getDefaultInstance());
            return users.getUsersCount() + roles.getRolesCount() > 0;
        } catch (RefusedException refusal) {
            if (refusal.status() == HttpURLConnection.HTTP_NOT_IMPLEMENTED) return false;
            throw new IOException(
                    "etcd does not list its users and roles (" + refusal.getMessage() + "). Give a --user that has the"
                            + " role root or, to go on without them, add --drop-users-and-roles",
                    refusal);
        }
    }

    AuthState read() throws IOException {
        if (!exist()) return AuthState.getDefaultInstance();
        try (FileChannel file = ScratchFile.open(ScratchFile.systemDirectory())) {
            OutputStream out = Channels.newOutputStream(file);
            source.stream(
                    "maintenance/snapshot",
                    SnapshotRequest.getDefaultInstance(),
                    SnapshotResponse.getDefaultInstance(),
                    piece -> piece.getBlob().writeTo(out));
            return SnapshotFile.authOf(file);
        } catch (IOException failure) {
            throw new IOException(
                    "cannot take etcd's users and roles from its snapshot, which needs room in "
                            + ScratchFile.systemDirectory() + ": " + failure.getMessage(),
                    failure);
        }
    }
}
