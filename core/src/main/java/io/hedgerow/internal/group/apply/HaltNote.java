package io.hedgerow.internal.group.apply;

import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.storage.SnapshotFile;
import io.hedgerow.internal.wire.Encoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Knows whether a batch on which a state machine throws has never been applied on this member. A machine that throws
 * while it replays, as a faulty new release may, could have applied and acknowledged the same batch before the restart.
 *
 * <p>So a first failure is noted in a file, which names the batch and the member's start. The next start trusts it,
 * and writes it again if it fails again. Any later start does not, since the one between may have got past the batch.
 *
 * <p>Owned by the group's apply thread.
 */
public final class HaltNote {
    private static final Logger LOG = LoggerFactory.getLogger(HaltNote.class);

    private final Disk disk;
    private final String name;
    private final long self;
    private final long loggedAtStart;
    private final long earlierIncarnation;
    private boolean onNewGround;

    /** {@code loggedAtStart} is the last slot that the member's log held when its process started. */
    public HaltNote(Disk disk, long group, long self, long loggedAtStart) {
        this(disk, "snapshot-" + group + "-halt", self, loggedAtStart, 0); // release 1.0.0 refuses names of a new kind
    }

    private HaltNote(Disk disk, String name, long self, long loggedAtStart, long earlierIncarnation) {
        this.earlierIncarnation = earlierIncarnation;
        this.disk = disk;
        this.self = self;
        this.loggedAtStart = loggedAtStart;
        this.name = name;
    }

    /** The note for a replica that goes back to its checkpoint, and so meets again what its predecessor has applied. */
    public HaltNote afterGoingBack(long loggedSlot, long lastIncarnation) {
        return new HaltNote(disk, name, self, loggedSlot, lastIncarnation);
    }

    /** Notes a failure, and returns whether no earlier start of this member can have applied the batch. */
    boolean record(BatchId batch, long slot, long incarnation) {
        long start = startOf(incarnation);
        // Decisions are logged lazily, so the batch's origin may have acknowledged one that its log lacks.
        boolean ownAndNew = startOf(batch.incarnation()) == start && batch.incarnation() > earlierIncarnation;
        boolean firstMeeting = batch.origin() == self ? ownAndNew : slot > loggedAtStart;
        // After a skip the replica goes on to batches that it had logged, and that it could not get to.
        onNewGround = onNewGround || firstMeeting || (earlierIncarnation == 0 && holds(text(batch, start - 1)));
        if (onNewGround) write(text(batch, start));
        return onNewGround;
    }

    /** The batch is being skipped, or its group is gone. */
    public void discard() {
        SnapshotFile.deleteQuietly(disk, name);
    }

    private static long startOf(long incarnation) {
        return incarnation >>> Integer.SIZE;
    }

    /** It is only ever compared with what it should be, so it needs neither a version nor a checksum. */
    private static byte[] text(BatchId batch, long start) {
        Encoder out = new Encoder().i64(start);
        batch.write(out);
        return out.toByteArray();
    }

    private boolean holds(byte[] expected) {
        try (DiskFile file = disk.open(name)) {
            if (file.size() != expected.length) return false;
            ByteBuffer found = ByteBuffer.allocate(expected.length);
            file.read(found, 0);
            return Arrays.equals(found.array(), expected);
        } catch (NoSuchFileException none) {
            return false;
        } catch (IOException e) {
            LOG.warn("Could not read {}: {}", disk.describe(name), e.toString());
            return false;
        }
    }

    private void write(byte[] text) {
        try (DiskFile file = disk.create(name)) {
            file.write(ByteBuffer.wrap(text), 0);
            file.sync();
            disk.syncDirectory();
        } catch (IOException e) {
            LOG.warn("Could not write {}, so a skip must come before a restart: {}", disk.describe(name), e.toString());
        }
    }
}
