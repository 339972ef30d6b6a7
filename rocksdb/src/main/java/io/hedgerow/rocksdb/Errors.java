package io.hedgerow.rocksdb;

import io.hedgerow.api.DamagedStateException;
import io.hedgerow.spi.DiskFullException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;

/** Says what RocksDB's errors mean to a replica: damage, a full disk, or a failure that it cannot mend. */
final class Errors {
    // RocksDB's Java statuses have no code for most of these, and it sometimes quotes one error inside another.
    private static final List<String> NO_ROOM = List.of("No space left on device", "Disk quota exceeded");
    private static final List<String> UNREADABLE =
            List.of("No such file or directory", "Input/output error", "Structure needs cleaning", "Bad message");

    private Errors() {}

    /** A {@link DamagedStateException}, or an {@link UncheckedIOException} whose cause may be a full disk. */
    static RuntimeException translate(RocksDBException error) {
        Status status = error.getStatus();
        String text = String.valueOf(error.getMessage());
        if (is(error, Status.Code.Corruption)) return damaged(text, error);
        if ((status != null && status.getSubCode() == Status.SubCode.NoSpace) || saysNoRoom(text)) {
            return full(text, error);
        }
        if (mentions(text, UNREADABLE)) return damaged(text, error);
        return new UncheckedIOException(new IOException("RocksDB failed: " + text, error));
    }

    /** Unwraps a failure for a method that declares it, and throws any other. */
    static IOException checked(RuntimeException failure) {
        if (failure instanceof UncheckedIOException wrapped) return Objects.requireNonNull(wrapped.getCause());
        throw failure;
    }

    static boolean is(RocksDBException error, Status.Code code) {
        return error.getStatus() != null && error.getStatus().getCode() == code;
    }

    static boolean saysNoRoom(String message) {
        return mentions(message, NO_ROOM);
    }

    static UncheckedIOException full(String detail, @Nullable Exception cause) {
        return new UncheckedIOException(new DiskFullException("RocksDB has no room on the disk: " + detail, cause));
    }

    private static DamagedStateException damaged(String detail, Exception cause) {
        return new DamagedStateException("RocksDB's files are damaged: " + detail, cause);
    }

    private static boolean mentions(String text, List<String> phrases) {
        return phrases.stream().anyMatch(text::contains);
    }
}
