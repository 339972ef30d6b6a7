package io.hedgerow.sim.internal.check;

import io.hedgerow.api.DamagedStateException;
import io.hedgerow.api.DiskStateMachine;
import io.hedgerow.api.Folder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Ledger} that uses its folders as a real engine does. Now and then it writes a <i>run</i>, which is a file that
 * never changes, and drops an old one. A checkpoint links the runs and adds a file with the state. Every file ends with a
 * checksum, and opening reads them all.
 */
final class DiskLedger extends Ledger implements DiskStateMachine {
    private static final String STATE = "state";
    private static final int BATCHES_PER_RUN = 9;
    private static final int MAX_RUNS = 5;

    private final int runBytes;
    private final Deque<String> runs = new ArrayDeque<>();
    private @Nullable Folder work;
    private long endedAt;
    private int batches;

    DiskLedger(String member, History history, Surroundings surroundings) {
        super(member, history, State.EMPTY, surroundings);
        runBytes = surroundings.snapshotBytes();
    }

    @Override
    public long open(Optional<Folder> checkpoint, Folder folder) throws IOException {
        if (work != null || !folder.list().isEmpty()) throw new AssertionError("opened twice, or on old files");
        work = folder;
        if (checkpoint.isEmpty()) return 0;
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(read(checkpoint.get(), STATE)));
        endedAt = in.readLong();
        for (int left = in.readInt(); left > 0; left--) {
            String run = in.readUTF();
            read(checkpoint.get(), run);
            checkpoint.get().link(run, folder);
            runs.add(run);
        }
        restore(in);
        return endedAt;
    }

    @Override
    public void endBatch(long position) throws IOException {
        Folder folder = Objects.requireNonNull(work, "a batch before the opening");
        boolean moved = position > endedAt;
        endedAt = position;
        if (!moved || batches++ % BATCHES_PER_RUN != 0) return;
        // Members that write a run at the same position write the same bytes, so a transfer may find that it has some.
        byte[] content = new byte[Long.BYTES + runBytes];
        write(
                folder,
                "run-" + position,
                ByteBuffer.wrap(content).putLong(position).array());
        runs.add("run-" + position);
        if (runs.size() > MAX_RUNS) folder.delete(runs.remove());
    }

    @Override
    public void checkpoint(Folder target) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeLong(endedAt);
        out.writeInt(runs.size());
        for (String run : runs) {
            out.writeUTF(run);
            Objects.requireNonNull(work).link(run, target);
        }
        snapshot().writeTo(out);
        write(target, STATE, bytes.toByteArray());
        target.create("empty").close();
    }

    private static void write(Folder folder, String name, byte[] content) throws IOException {
        try (DataOutputStream out = new DataOutputStream(folder.create(name))) {
            out.write(content);
            out.writeInt(checksum(content));
        }
    }

    private static byte[] read(Folder folder, String name) throws IOException {
        try (DataInputStream in = new DataInputStream(folder.read(name))) {
            byte[] content = in.readNBytes((int) folder.length(name) - Integer.BYTES);
            if (in.readInt() != checksum(content)) throw new DamagedStateException(name + " fails its checksum", null);
            return content;
        }
    }

    private static int checksum(byte[] content) {
        CRC32C crc = new CRC32C();
        crc.update(content);
        return (int) crc.getValue();
    }
}
