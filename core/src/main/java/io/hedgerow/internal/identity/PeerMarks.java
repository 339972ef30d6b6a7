package io.hedgerow.internal.identity;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import io.hedgerow.spi.DiskFullException;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Remembers how far each other member's directory has got, so as to tell one that comes back with less. Syncing that
 * with every vote would double the cost of a write. So it is saved when a member starts or is lost, when this one stops,
 * and otherwise every few seconds, which is all that a crash of this member forgets. It belongs to the loop.
 */
public final class PeerMarks {
    private static final String FILE = "identity.peers";
    private static final int TICKS_PER_SAVE = 25;

    private final Loop loop;
    private final Executor fileWorker;
    private final Disk disk;
    private final Map<Long, Mark> marks;
    private final Consumer<Exception> onFailure;
    private boolean changed;
    private boolean urgent;
    private boolean saving;
    private int ticksUnsaved;

    public PeerMarks(Map<Long, Mark> saved, Loop loop, Executor fileWorker, Disk disk, Consumer<Exception> onFailure) {
        this.onFailure = onFailure;
        this.loop = loop;
        this.fileWorker = fileWorker;
        this.disk = disk;
        marks = new TreeMap<>(saved);
    }

    /** Damage to the file only means that this member has seen nothing of the others yet. */
    public static Map<Long, Mark> load(Disk disk) throws IOException {
        Decoder in = disk.list().contains(FILE) ? SmallFile.read(disk, FILE) : null;
        if (in == null) return Map.of();
        try {
            Map<Long, Mark> marks = new TreeMap<>();
            for (int left = in.length(); left > 0; left--) marks.put(in.i64(), Mark.read(in));
            return marks;
        } catch (MalformedException damaged) {
            return Map.of();
        }
    }

    public Mark recall(long member) {
        return marks.getOrDefault(member, Mark.NONE);
    }

    public void saw(long member, Mark mark) {
        Mark before = recall(member);
        // Two links to one member can deliver its marks out of order.
        if (before.run() == mark.run() && before.durable() >= mark.durable()) return;
        marks.put(member, mark);
        changed = true;
        if (before.run() != mark.run()) saveSoon();
    }

    public void saveSoon() {
        urgent = changed;
        if (urgent && !saving) save();
    }

    public void tick(Set<Long> retired) {
        marks.keySet().removeAll(retired);
        if (changed && !saving && ++ticksUnsaved >= TICKS_PER_SAVE) save();
    }

    /** The future completes once all that was seen is saved. */
    public CompletableFuture<@Nullable Void> close() {
        return changed || saving ? save() : CompletableFuture.completedFuture(null);
    }

    private CompletableFuture<@Nullable Void> save() {
        Encoder out = new Encoder().varint(marks.size());
        marks.forEach((member, mark) -> mark.write(out.i64(member)));
        changed = false;
        urgent = false;
        saving = true;
        ticksUnsaved = 0;
        CompletableFuture<@Nullable Void> done = new CompletableFuture<>();
        fileWorker.execute(() -> {
            boolean saved = write(out);
            loop.execute(() -> {
                saving = false;
                changed |= !saved;
                if (urgent) save();
            });
            done.complete(null);
        });
        return done;
    }

    private boolean write(Encoder content) {
        try {
            SmallFile.write(disk, FILE, content);
            disk.syncDirectory();
            return true;
        } catch (DiskFullException triedAgainLater) {
            return false;
        } catch (IOException e) {
            loop.execute(() -> onFailure.accept(e));
            return false;
        }
    }
}
