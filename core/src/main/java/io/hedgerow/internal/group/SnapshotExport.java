package io.hedgerow.internal.group;

import io.hedgerow.api.DamagedStateException;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.future.Futures;
import io.hedgerow.internal.group.apply.Applier;
import io.hedgerow.internal.group.transfer.Exports;
import io.hedgerow.internal.storage.SnapshotFile;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.concurrent.CompletionException;

/** Copies a group's state into a backup. It blocks, and runs on the thread of the user who asked. */
public final class SnapshotExport {
    private SnapshotExport() {}

    /** Takes a snapshot and writes its size and its bytes; only a size of 0 if the group has no history yet. */
    public static long write(LocalGroup group, DataOutputStream out) throws IOException {
        for (boolean renewed = false; ; ) {
            long slot = awaitSnapshot(group);
            if (slot == 0) {
                out.writeLong(0);
                return 0;
            }
            try (SnapshotFile file = group.store().open(slot)) {
                if (!file.manifests().isEmpty()) return writeStreams(group, out);
                out.writeLong(file.size());
                file.whole().transferTo(out);
                return group.replica().history.read(file.image()).position();
            } catch (NoSuchFileException replaced) {
                if (awaitSnapshot(group) == slot) throw replaced;
            } catch (SnapshotFile.DamagedException damaged) {
                if (renewed) throw damaged;
                renewed = true;
                Replica replica = group.replica();
                replica.loop.post(() -> replica.snapshots.distrust(slot));
            }
        }
    }

    /** The machines write straight into the backup, so the member's disk needs no room for a copy of its state. */
    private static long writeStreams(LocalGroup group, DataOutputStream out) throws IOException {
        Environment environment = group.services.environment();
        try (Exports.Frozen frozen = environment.await(group.replica().exports.freeze())) {
            out.writeLong(SeedSnapshots.IN_PIECES);
            frozen.writeTo(new OutputStream() {
                @Override
                public void write(int value) throws IOException {
                    write(new byte[] {(byte) value}, 0, 1);
                }

                @Override
                public void write(byte[] bytes, int from, int length) throws IOException {
                    if (length == 0) return;
                    out.writeInt(length);
                    out.write(bytes, from, length);
                }
            });
            out.writeInt(0);
            return frozen.position();
        } catch (CompletionException | DamagedStateException e) {
            throw new IOException(
                    "could not read the state: " + Futures.unwrap(e).getMessage(), e);
        }
    }

    /** A large snapshot takes longer than a call may, so this waits for as long as one is being written. */
    private static long awaitSnapshot(LocalGroup group) throws IOException {
        Environment environment = group.services.environment();
        for (long wanted = 0; ; ) {
            try {
                if (wanted == 0) wanted = environment.await(group.calls.replayedPrefix());
                return environment.await(group.calls.snapshotCovering(wanted));
            } catch (CompletionException e) {
                boolean slow =
                        e.getCause() instanceof RejectedException refusal && refusal.reason() == Reason.TIMED_OUT;
                Applier applier = group.replica().applier;
                if (slow && !applier.canFreezeAt(applier.position())) {
                    throw new IOException(
                            "could not take a snapshot of " + group.replica() + ": a state machine's own"
                                    + " disk is ahead of the log. Start this member with that disk moved aside, and the"
                                    + " machine is rebuilt from the log",
                            e);
                }
                if (!slow || !group.replica().snapshots.isWritingWell()) {
                    throw new IOException(
                            "could not take a snapshot: "
                                    + Objects.requireNonNullElse(e.getCause(), e)
                                            .getMessage(),
                            e);
                }
            }
        }
    }
}
