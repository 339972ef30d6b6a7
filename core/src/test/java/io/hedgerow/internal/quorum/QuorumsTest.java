package io.hedgerow.internal.quorum;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class QuorumsTest {
    private static final Quorums FOUR = new Quorums(List.of(10L, 20L, 30L, 40L));

    @Test
    void everyWayToAskGivesOneAnswerAndNoTwoQuorumsAreDisjoint() {
        for (int size = 1; size <= 7; size++) {
            List<Long> voters = LongStream.range(0, size).boxed().toList();
            Quorums quorums = new Quorums(voters);
            for (int set = 0; set < 1 << size; set++) {
                LongPredicate inSet = membersOf(set);
                Tally tally = new Tally(quorums);
                LongStream.range(0, size).filter(inSet).forEach(tally::add);
                boolean isQuorum = quorums.isQuorum(inSet);

                assertThat(isQuorum).isEqualTo(Integer.bitCount(set) > size - Integer.bitCount(set));
                assertThat(Quorums.isQuorum(voters, inSet)).isEqualTo(isQuorum);
                assertThat(tally.isQuorum()).isEqualTo(isQuorum);
                assertThat(isQuorum && quorums.isQuorum(inSet.negate())).isFalse();
            }
        }
    }

    @Test
    void aChangeOfVotersNeedsAQuorumOfTheOldAndOfTheNew() {
        List<Long> old = List.of(0L, 1L, 2L);
        List<Long> next = List.of(2L, 3L, 4L);

        assertThat(Quorums.isJointQuorum(next, old, membersOf(0b11000))).isFalse();
        assertThat(Quorums.isJointQuorum(next, old, membersOf(0b00011))).isFalse();
        assertThat(Quorums.isJointQuorum(next, old, membersOf(0b01110))).isTrue();
        assertThat(Quorums.isJointQuorum(next, List.of(), membersOf(0b11000))).isTrue();
    }

    @Test
    void theHighestNumberReachedIsThatOfTheLastVoterNeeded() {
        assertThat(FOUR.highestReached(new long[] {9, 2, 7, 5})).isEqualTo(5);
    }

    @Test
    void aTallyCountsEachVoterOnceAndReportsTheQuorumOnce() {
        Tally tally = new Tally(FOUR);

        assertThat(List.of(tally.add(10), tally.add(10), tally.add(20))).containsOnly(false);
        assertThat(tally.lacksOnly(20)).isFalse();
        assertThat(tally.lacksOnly(30)).isTrue();
        assertThat(List.of(tally.add(30), tally.add(30), tally.add(40))).containsExactly(true, false, false);
    }

    @Test
    void aTallyRefusesAMemberWithoutAVote() {
        assertThatThrownBy(() -> new Tally(FOUR).add(50)).hasMessageContaining("no vote");
    }

    private static LongPredicate membersOf(int set) {
        return voter -> (set >> voter & 1) == 1;
    }
}
