package io.hedgerow.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShardingTest {
    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 6, 10})
    void theGroupsThatOneOfThreeMembersLeadsAreSpreadEvenly(int shards) {
        Sharding sharding = new Sharding(shards, 0);
        Map<Integer, Long> counts = LongStream.rangeClosed(1, 100L * shards)
                .boxed()
                .collect(Collectors.groupingBy(led -> sharding.shardOf(3 * led), Collectors.counting()));
        assertThat(counts).hasSize(shards);
        assertThat(counts.values()).allSatisfy(count -> assertThat(count).isBetween(95L, 105L));
    }

    @Test
    void theDirectoryAndTheFirstGroupStayOnTheNodesLoop() {
        Sharding sharding = Sharding.forProcessors(20);
        assertThat(sharding.count()).isEqualTo(10);
        assertThat(List.of(sharding.shardOf(0), sharding.shardOf(1))).containsOnly(0);
    }

    @Test
    void aSmallMachineHasOneShard() {
        assertThat(IntStream.rangeClosed(1, 3).mapToObj(Sharding::forProcessors))
                .containsOnly(Sharding.ONE);
    }

    @Test
    void aCountOutOfRangeIsRefusedByName() {
        assertThatThrownBy(() -> new Sharding(0, 0)).hasMessage("shards must be from 1 to 64, not 0");
    }
}
