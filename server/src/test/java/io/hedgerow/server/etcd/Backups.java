package io.hedgerow.server.etcd;

import com.google.protobuf.ByteString;
import io.hedgerow.kv.View;
import io.hedgerow.server.proto.Part;
import io.hedgerow.server.rpc.Call;
import io.hedgerow.server.snapshot.ScratchFile;
import io.hedgerow.server.snapshot.SnapshotWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;

/** Makes the files of {@code etcdctl snapshot save} without a server, or with only its stream. */
public final class Backups {
    private Backups() {}

    public static byte[] of(View view) throws IOException {
        return of(new BackupStream.Frozen(view, () -> false));
    }

    public static byte[] of(SnapshotWriter.Source store) throws IOException {
        try (SnapshotWriter writer = new SnapshotWriter(store, List.of(ScratchFile.systemDirectory()))) {
            ByteString file = ByteString.EMPTY;
            for (ByteString piece = writer.next(); !piece.isEmpty(); piece = writer.next()) file = file.concat(piece);
            return file.toByteArray();
        }
    }

    /** What serves a Snapshot call once it has been let in. */
    public static Call.Listener stream(Backend backend, Call call, Duration patience) {
        return new BackupStream(backend, call, patience);
    }

    /** One key and its lease as release 1.0.0 saved them, less the checksum. */
    public static byte[] ofRelease1() {
        Part.Builder part = Part.newBuilder();
        part.addLeasesBuilder().setId(7).setMillis(1000);
        part.addEntriesBuilder()
                .setKey(ByteString.copyFromUtf8("key"))
                .setCreateRevision(2)
                .setModRevision(2)
                .setVersion(1)
                .setLease(7);
        byte[] bytes = part.build().toByteArray();
        return ByteBuffer.allocate(512)
                .put("hedgerow keys 1\n".getBytes(StandardCharsets.US_ASCII))
                .putLong(2)
                .putInt(bytes.length)
                .put(bytes)
                .array();
    }
}
