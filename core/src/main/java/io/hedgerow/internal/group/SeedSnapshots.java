package io.hedgerow.internal.group;

import io.hedgerow.api.Protocol;
import io.hedgerow.api.Snapshot;
import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.group.apply.Leap;
import io.hedgerow.internal.group.apply.Machines;
import io.hedgerow.internal.group.apply.PendingLeaps;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.storage.FileStreams;
import io.hedgerow.internal.storage.SnapshotFile;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Turns the state in a backup into the first snapshots of a new cluster's groups. These methods block. */
public final class SeedSnapshots {
    /** Where a snapshot's history ends. */
    public record Point(long position, Protocol protocol) {}

    /** In place of a snapshot's size in a backup: it follows in pieces, each after its length, up to one of length 0. */
    public static final long IN_PIECES = -1;

    private SeedSnapshots() {}

    /** Saves an exported snapshot under a name, checks it, and tells where it ends. */
    public static Point store(
            DataInputStream in,
            long size,
            Disk disk,
            String name,
            Definition group,
            Function<Protocol, Algorithm<?, ?>> algorithms)
            throws IOException {
        try (DiskFile file = disk.create(name)) {
            OutputStream out = new FileStreams.Output(file);
            if (size != IN_PIECES) copy(in, size, out);
            else for (int piece = in.readInt(); piece != 0; piece = in.readInt()) copy(in, piece, out);
            file.sync();
        }
        try (SnapshotFile file = SnapshotFile.open(disk, name)) {
            History history = new History(algorithms, file.image());
            // What would fail when it is planted must fail now, while the operator is looking.
            int end = Machines.LEADING_SECTIONS + group.options().machines().size();
            if (file.sections() < end || !file.manifests().isEmpty())
                throw new IOException("a snapshot in it lacks a state machine");
            PendingLeaps.read(file, end);
            return new Point(history.position(), history.configuration().protocol());
        }
    }

    private static void copy(InputStream in, long size, OutputStream out) throws IOException {
        for (long left = size; left > 0; ) {
            byte[] chunk = in.readNBytes((int) Math.min(left, 1 << 20));
            if (chunk.length == 0) throw new EOFException();
            out.write(chunk);
            left -= chunk.length;
        }
    }

    /**
     * Makes a stored snapshot that of a new group. Positions go on from where they were; members, leases and all that
     * their protocol agreed start afresh.
     *
     * @param slots gives the slot to go on from, for the snapshot's last
     * @param counters what the state machines are to do with theirs
     */
    public static void plant(
            Disk disk,
            String name,
            Definition group,
            Leap slots,
            Leap counters,
            Function<Protocol, Algorithm<?, ?>> algorithms)
            throws IOException {
        try (SnapshotFile file = SnapshotFile.open(disk, name)) {
            History old = new History(algorithms, file.image());
            long prefix = slots.from(old.prefix());
            byte[] image = new History(algorithms, group.first(), prefix, old.position()).image();
            List<Snapshot> sections = new ArrayList<>(List.of(out -> out.write(image)));
            int end = Machines.LEADING_SECTIONS + group.options().machines().size();
            for (int index = 1; index < end; index++) sections.add(file.section(index)::transferTo);
            sections.add(PendingLeaps.read(file, end).then(counters));
            SnapshotFile.write(disk, group.id(), prefix, sections);
        }
    }

    /** The same for a group that had no history, and so no snapshot. */
    public static void plantUnused(
            Disk disk, Definition group, Leap slots, Leap counters, Function<Protocol, Algorithm<?, ?>> algorithms)
            throws IOException {
        long prefix = slots.from(0);
        byte[] image = new History(algorithms, group.first(), prefix, 0).image();
        List<Snapshot> sections = new ArrayList<>(List.of(out -> out.write(image)));
        sections.add(Machines.BLANK);
        group.options().machines().forEach(machine -> sections.add(out -> {}));
        sections.add(PendingLeaps.UNUSED.then(counters));
        SnapshotFile.write(disk, group.id(), prefix, sections);
    }

    /** Gives a new group with one state machine a state to begin from. */
    public static void plant(
            Disk disk, Snapshot state, Definition group, Function<Protocol, Algorithm<?, ?>> algorithms)
            throws IOException {
        byte[] image = new History(algorithms, group.first(), 1, 0).image();
        List<Snapshot> sections = new ArrayList<>(List.of(out -> out.write(image)));
        sections.add(Machines.BLANK);
        sections.add(state);
        SnapshotFile.write(disk, group.id(), 1, sections);
    }
}
