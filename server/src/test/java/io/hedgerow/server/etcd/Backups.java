package io.hedgerow.server.etcd;

import com.google.protobuf.ByteString;
import io.hedgerow.kv.View;

/** Lets tests in other packages make a {@link BackupFile} without a server. */
public final class Backups {
    private Backups() {}

    public static byte[] of(View view) {
        BackupFile.Writer writer = new BackupFile.Writer(view);
        ByteString file = ByteString.EMPTY;
        for (ByteString piece = writer.next(); !piece.isEmpty(); piece = writer.next()) file = file.concat(piece);
        return file.toByteArray();
    }
}
