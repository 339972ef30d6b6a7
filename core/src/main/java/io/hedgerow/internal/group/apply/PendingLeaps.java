package io.hedgerow.internal.group.apply;

import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.storage.SnapshotFile;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/**
 * What the machines of a planted snapshot have yet to do with their counters. It takes the place of the {@link HashTrail},
 * which begins afresh. A snapshot that the machines write has none, since their state holds the result.
 *
 * @param unused whether the group had no history when it was backed up, so that the machines' sections are empty
 * @param leaps several if a restored group was backed up and restored again before it had done anything
 */
public record PendingLeaps(boolean unused, List<Leap> leaps) implements Snapshot {
    static final PendingLeaps NONE = new PendingLeaps(false, List.of());
    public static final PendingLeaps UNUSED = new PendingLeaps(true, List.of());

    /** No trail begins with this. */
    private static final int FORMAT = 128;

    /** Reads the section that follows those of the machines. */
    public static PendingLeaps read(SnapshotFile file, int section) throws IOException {
        if (section >= file.sections()) return NONE;
        Decoder in = new Decoder(file.section(section).readAllBytes());
        if (in.u8() != FORMAT) return NONE;
        return new PendingLeaps(in.bool(), in.list(from -> new Leap(from.i64(), from.i64())));
    }

    public PendingLeaps then(Leap next) {
        return new PendingLeaps(
                unused, Stream.concat(leaps.stream(), Stream.of(next)).toList());
    }

    @Override
    public void writeTo(OutputStream out) throws IOException {
        Encoder section = new Encoder().u8(FORMAT).bool(unused);
        section.list(leaps, (leap, into) -> into.i64(leap.floor()).i64(leap.step()));
        out.write(section.toByteArray());
    }

    /** Restores a machine from its section, and has it make the leaps. */
    void restore(StateMachine machine, InputStream section) throws IOException {
        if (leaps.isEmpty()) {
            machine.restore(section);
            return;
        }
        LongUnaryOperator forward = LongUnaryOperator.identity();
        for (Leap leap : leaps) forward = forward.andThen(leap::from);
        machine.restoreFromBackup(unused ? stateOf(machine) : section, forward);
    }

    private static InputStream stateOf(StateMachine fresh) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Snapshot snapshot = fresh.snapshot();
        try {
            snapshot.writeTo(bytes);
        } finally {
            snapshot.close();
        }
        return new ByteArrayInputStream(bytes.toByteArray());
    }
}
