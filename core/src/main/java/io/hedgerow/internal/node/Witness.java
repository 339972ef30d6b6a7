package io.hedgerow.internal.node;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import io.hedgerow.spi.DiskFullException;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Remembers how far each other member's directory has got, so as to tell one that comes back with less. Syncing that
 * with every vote would double the cost of a write. So it is saved when a member starts or is lost, when this one stops,
 * and otherwise every few seconds, which is all that a crash of this member forgets.
 */
final class Witness {
    private static final String FILE = "identity.peers";
    private static final int TICKS_PER_SAVE = 25;

    private final Environment environment;
    private final Map<Long, Mark> marks;
    private final Consumer<Exception> onFailure;
    private boolean changed;
    private boolean urgent;
    private boolean saving;
    private int ticksUnsaved;

    Witness(Environment environment, Map<Long, Mark> saved, Consumer<Exception> onFailure) {
        this.onFailure = onFailure;
        this.environment = environment;
        marks = new TreeMap<>(saved);
    }

    /** Damage to the file only makes this member a witness who has seen nothing yet. */
    static Map<Long, Mark> load(Disk disk) throws IOException {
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

    Mark recall(long member) {
        return marks.getOrDefault(member, Mark.NONE);
    }

    void saw(long member, Mark mark) {
        Mark before = recall(member);
        // Two links to one member can deliver its marks out of order.
        if (before.run() == mark.run() && before.durable() >= mark.durable()) return;
        marks.put(member, mark);
        changed = true;
        if (before.run() != mark.run()) saveSoon();
    }

    void saveSoon() {
        urgent = changed;
        if (urgent && !saving) save();
    }

    void tick(Set<Long> retired) {
        marks.keySet().removeIf(retired::contains);
        if (changed && !saving && ++ticksUnsaved >= TICKS_PER_SAVE) save();
    }

    /** The future completes once all that was seen is saved. */
    CompletableFuture<@Nullable Void> close() {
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
        environment.fileWorker().execute(() -> {
            boolean saved = write(out);
            environment.loop().execute(() -> {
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
            SmallFile.write(environment.disk(), FILE, content);
            environment.disk().syncDirectory();
            return true;
        } catch (DiskFullException triedAgainLater) {
            return false;
        } catch (IOException e) {
            environment.loop().execute(() -> onFailure.accept(e));
            return false;
        }
    }
}
