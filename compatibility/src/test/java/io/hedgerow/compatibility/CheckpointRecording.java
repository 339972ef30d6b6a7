package io.hedgerow.compatibility;

import static io.hedgerow.compatibility.Members.GROUP;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.Node;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A member with rows in RocksDB's files, in a checkpoint's recent writes and in the log, and a backup of them. */
record CheckpointRecording(Path kept, Path scratch) {
    private static final int MOST_TRIES = 50;
    /** More than an end mark, a checksum and one change. */
    private static final int ENOUGH_RECENT_BYTES = 100;

    void record() throws IOException {
        try (Members members = new Members(kept, "solo")) {
            Node node = members.start("solo");
            Group group = node.createGroup(GROUP, "shelf").join();
            for (int tries = 0; !hasRecentWrites(); tries++) {
                assertThat(tries).as("checkpoints that no write overlapped").isLessThan(MOST_TRIES);
                use(group, "before " + tries).join();
                CompletableFuture<Long> checkpoint = group.snapshot();
                for (int round = 0; !checkpoint.isDone(); round++)
                    use(group, "during " + tries + "." + round).join();
                checkpoint.join();
            }
            use(group, "after").join();
            Files.write(kept.resolve("rows.txt"), Diary.read(group, Consistency.LINEARIZABLE));
        }
        assertThat(hasRecentWrites()).isTrue();

        // From a copy, since a backup may replace the checkpoint.
        Directories.copyUnnoticed(kept, scratch);
        try (Members members = new Members(scratch, "solo");
                OutputStream backup = Files.newOutputStream(kept.resolve("backup"))) {
            members.start("solo").backup(backup, Consistency.LINEARIZABLE);
        }
    }

    private static CompletableFuture<?> use(Group group, String name) {
        return CompletableFuture.allOf(Stream.of(" kept=zwölf", " empty=", " gone=1", " gone")
                .map(change -> group.submit((name + change).getBytes(UTF_8)))
                .toArray(CompletableFuture<?>[]::new));
    }

    private boolean hasRecentWrites() {
        File[] checkpoints = kept.resolve("solo").toFile().listFiles((dir, name) -> name.contains("-files-"));
        return checkpoints != null
                && checkpoints.length > 0
                && Stream.of(checkpoints)
                        .allMatch(folder -> new File(folder, "recent-writes.1").length() > ENOUGH_RECENT_BYTES);
    }
}
