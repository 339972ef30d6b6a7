package io.hedgerow.internal.group;

import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.group.base.DiskTrouble;
import io.hedgerow.internal.group.transfer.Scrutiny;
import io.hedgerow.internal.history.Configuration;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when and how a replica starts over after a trouble with its machines' files. Nothing but the last checkpoint is
 * relied on, so starting over is what a restart of the process would do. It belongs to the loop.
 */
final class DiskRecovery {
    private static final Logger LOG = LoggerFactory.getLogger(DiskRecovery.class);
    private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long LONGEST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(4);
    private static final long FORGET_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final long LOOK_FOR_ROOM_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final Environment environment;
    private final Consumer<Scrutiny> startOver;
    private @Nullable DiskTrouble current;
    private long lastTroubleAt;
    private long pauseNanos;
    private boolean hasGoneBack;
    private boolean stopped;

    DiskRecovery(Environment environment, Consumer<Scrutiny> startOver) {
        this.environment = environment;
        this.startOver = startOver;
    }

    /** The trouble for which the replica is stopped just now. */
    @Nullable
    DiskTrouble current() {
        return current;
    }

    void begin(Replica replica, DiskTrouble trouble) {
        current = trouble;
        boolean full = trouble.kind() == DiskTrouble.Kind.NO_ROOM;
        String why = replica
                + (full
                        ? " waits for room: this member's disk is full; free some space and it carries on ("
                        : " is being repaired on this member (")
                + trouble.what() + ")";
        LOG.error("{}", why);
        replica.loop.count(full ? "state.disk_full" : "repair.state");
        replica.loop.showHalted(true);
        replica.stop(why);
        Scrutiny scrutiny = scrutinyFor(trouble, replica.configuration());
        environment.loop().schedule(nextPause(), () -> {
            if (full) awaitRoom();
            else resume(scrutiny);
        });
    }

    void stop() {
        stopped = true;
        current = null;
    }

    /** Damage that is found again after a checkpoint has passed its check must be in that checkpoint all the same. */
    private Scrutiny scrutinyFor(DiskTrouble trouble, Configuration configuration) {
        if (trouble.kind() != DiskTrouble.Kind.REPORTED) return Scrutiny.HASHES;
        boolean othersExist =
                configuration.voters().all().size() + configuration.learners().size() > 1;
        boolean distrusts = hasGoneBack && othersExist;
        hasGoneBack = !distrusts;
        return distrusts ? Scrutiny.DISTRUST : Scrutiny.HASHES;
    }

    /** None for a first trouble, and longer while they keep coming. */
    private long nextPause() {
        long now = environment.loop().nanoTime();
        boolean again = lastTroubleAt != 0 && now - lastTroubleAt < FORGET_NANOS;
        lastTroubleAt = now;
        pauseNanos = again ? Math.min(Math.max(FIRST_PAUSE_NANOS, 2 * pauseNanos), LONGEST_PAUSE_NANOS) : 0;
        return pauseNanos;
    }

    private void awaitRoom() {
        if (stopped) return;
        environment.fileWorker().execute(() -> {
            boolean room = hasRoom();
            environment.loop().execute(() -> {
                if (room) resume(Scrutiny.LENGTHS);
                else environment.loop().schedule(LOOK_FOR_ROOM_NANOS, this::awaitRoom);
            });
        });
    }

    private boolean hasRoom() {
        try {
            return !environment.disk().space().isScarce();
        } catch (IOException unknown) {
            return true; // trying will tell
        }
    }

    private void resume(Scrutiny scrutiny) {
        if (stopped) return;
        current = null;
        startOver.accept(scrutiny);
    }
}
