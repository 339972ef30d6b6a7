package io.hedgerow.server.snapshot;

import com.google.protobuf.InvalidProtocolBufferException;
import io.hedgerow.server.proto.AuthState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Reads any file of {@code etcdctl snapshot save}. Of any other file, it says what to do instead. */
public final class SnapshotFile {
    /** Does something with a file while it is open. */
    public interface Use<T> {
        T apply(SavedStore store) throws IOException;
    }

    private SnapshotFile() {}

    /** Checks the whole file before it is used, so that a damaged one changes nothing. */
    public static <T> T read(Path path, boolean allowNoChecksum, Use<T> use) throws IOException {
        BackupKind kind = kindOf(path);
        List<Path> scratch =
                List.of(ScratchFile.systemDirectory(), path.toAbsolutePath().resolveSibling(""));
        try (FileChannel file = FileChannel.open(path)) {
            return use.apply(
                    switch (kind) {
                        case ETCD_SNAPSHOT -> new EtcdSnapshot(file, allowNoChecksum, scratch);
                        case KEYS_FILE -> new KeysFile(file);
                        case ALL_GROUPS ->
                            throw new IOException(path + " is a file of 'hedgerow admin backup'."
                                    + " Restore it with 'hedgerow admin restore " + path + " --data-dir DIR'");
                        case BIG_ENDIAN_ETCD_SNAPSHOT ->
                            throw new IOException(path + " was saved by an etcd on a"
                                    + " big-endian machine, which cannot be read. Use 'hedgerow admin import-etcd'");
                        case COMPRESSED -> throw new IOException(path + " is compressed: unpack it first");
                        case UNKNOWN ->
                            throw new IOException(
                                    path + " is not a file of 'etcdctl snapshot save', or its start is damaged");
                    });
        } catch (DamagedFileException | InvalidProtocolBufferException damage) {
            throw damaged(path.toString(), damage);
        } catch (UncheckedIOException scratchFailed) {
            throw scratchFailed.getCause();
        }
    }

    /** Reads only the users and roles of a snapshot that a server has just sent. */
    public static AuthState authOf(FileChannel file) throws IOException {
        try {
            Sha256.verify(file);
            return EtcdSnapshot.authOf(new BoltReader(file, file.size() - Sha256.BYTES));
        } catch (DamagedFileException | InvalidProtocolBufferException damage) {
            throw damaged("the snapshot with etcd's users and roles", damage);
        }
    }

    private static BackupKind kindOf(Path path) throws IOException {
        if (Files.isDirectory(path)) {
            throw new IOException(path + " is a directory. Give a file of 'etcdctl snapshot save' or, from the data"
                    + " directory of an etcd that has stopped, member/snap/db with --allow-no-checksum");
        }
        if (!Files.isReadable(path)) throw new IOException(path + " does not exist, or cannot be read");
        if (!Files.isRegularFile(path)) throw new IOException(path + " is not a plain file: save it in one first");
        if (Files.size(path) == 0) throw new IOException(path + " is empty");
        return BackupKind.of(path);
    }

    private static IOException damaged(String name, IOException damage) {
        String how = damage instanceof DamagedFileException ? damage.getMessage() : "it has a malformed record";
        return new IOException(name + " is damaged or cut short: " + how, damage);
    }
}
