package io.hedgerow.server.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.hedgerow.server.snapshot.ExternalSort.Item;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExternalSortTest {
    private static final int RUN = ExternalSort.RUN_ITEMS;

    @TempDir
    Path dir;

    @ParameterizedTest
    @ValueSource(ints = {0, 1, RUN, RUN + 1, 2 * RUN, 3 * RUN + 5})
    void sortsInTheFirstDirectoryThatWillDoAndLeavesNothingThere(int count) throws IOException {
        List<Item> items = items(count);
        try (ExternalSort sort = ExternalSort.of(items::forEach, List.of(dir.resolve("absent"), dir))) {
            for (int pass = 0; pass < 2; pass++) {
                List<Item> sorted = new ArrayList<>();
                sort.forEach(sorted::add);
                assertThat(sorted).isEqualTo(items.stream().sorted().toList());
            }
        }
        assertThat(dir).isEmptyDirectory();
    }

    @Test
    void namesTheDirectoriesThatItCouldNotUse() {
        assertThatIOException()
                .isThrownBy(() -> ExternalSort.of(items(RUN + 1)::forEach, List.of(dir.resolve("absent"))))
                .withMessageContaining("cannot write a scratch file in " + dir.resolve("absent"));
    }

    private static List<Item> items(int count) {
        Random random = new Random(count);
        return Stream.generate(() -> new Item(random.nextInt(9) - 4, random.nextInt(99), random.nextLong()))
                .limit(count)
                .toList();
    }
}
