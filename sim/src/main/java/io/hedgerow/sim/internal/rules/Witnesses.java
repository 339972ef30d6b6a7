package io.hedgerow.sim.internal.rules;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.wire.Checksums;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.sim.hardware.Disk;
import io.hedgerow.sim.internal.check.Violation;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Every grant that a witness has ever synced, as the referee reads it from the witness's disk. */
final class Witnesses {
    private static final String TABLE = "grants";

    private record Subject(long witness, long group, long epoch) {}

    private final Map<Subject, List<Long>> halves = new HashMap<>();
    private final Consumer<Violation> report;

    Witnesses(Consumer<Violation> report) {
        this.report = report;
    }

    /** The half that a witness has granted for an epoch, or none. */
    List<Long> halfOf(long witness, long group, long epoch) {
        if (witness == Host.NOBODY) return List.of();
        return halves.getOrDefault(new Subject(witness, group, epoch), List.of());
    }

    /** Looks for a table of grants in a directory that has just been synced. */
    void directorySynced(String computer, Disk disk) {
        if (!disk.files().contains(TABLE)) return;
        byte[] file = disk.content(TABLE);
        int end = file.length - Integer.BYTES;
        if (end < 0 || ByteBuffer.wrap(file).getInt(end) != Checksums.crc32c(file, 0, end)) return;
        Decoder in = new Decoder(file);
        long witness = in.i64();
        in.varint(); // its count of syncs
        for (long left = in.varint(); left > 0; left--) {
            Subject subject = new Subject(witness, in.varint(), in.varint());
            List<Long> half = in.ids();
            List<Long> earlier = halves.putIfAbsent(subject, half);
            if (earlier != null && !earlier.equals(half)) {
                String what = " grants epoch " + subject.epoch + " of group " + subject.group + " to a second half";
                report.accept(new Violation(Violation.Promise.KEPT_WORD, computer + what));
            }
        }
    }
}
