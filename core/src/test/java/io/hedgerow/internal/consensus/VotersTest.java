package io.hedgerow.internal.consensus;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.quorum.Quorums;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Goes through every set of up to eight voters. A set is a bit mask, in which voter n is bit n - 1. */
class VotersTest {
    private static final int MOST_VOTERS = 8;
    private static final long WITNESS = 99;

    @Test
    void everyRecoveryQuorumMeetsEveryQuorumOfAnyKind() {
        for (int count = 1; count <= MOST_VOTERS; count++) {
            for (int commitQuorum = 0; commitQuorum <= count; commitQuorum++) {
                Voters voters = new Voters(firstVoters(count), List.of(), Host.NOBODY, commitQuorum);
                int[] recovery = setsOf(voters.recoveryQuorums(List.of()), count);
                int[] majorities = setsOf(voters.majorities(List.of()), count);
                assertMeet(recovery, setsOf(voters.commitQuorums(List.of()), count));
                assertMeet(recovery, recovery);
                assertMeet(recovery, majorities);
                assertMeet(majorities, majorities);
            }
        }
    }

    @Test
    void aGrantAddsItsHalfAndNoOtherAndAllQuorumsStillMeet() {
        for (int count = 2; count <= MOST_VOTERS; count += 2) {
            Voters voters = new Voters(firstVoters(count), List.of(), WITNESS, 0);
            int size = count / 2;
            int[] granted = setsOf(voters.recoveryQuorums(firstVoters(size)), count);
            assertThat(IntStream.of(granted).filter(set -> Integer.bitCount(set) <= size))
                    .containsExactly((1 << size) - 1);
            assertMeet(granted, setsOf(voters.commitQuorums(firstVoters(size)), count));
        }
    }

    @Test
    void theHighestRoundOfAQuorumMayBeThatOfTheGrantedHalf() {
        Quorums quorums = new Voters(firstVoters(4), List.of(), WITNESS, 0).recoveryQuorums(List.of(2L, 4L));
        assertThat(quorums.highestReached(new long[] {0, 7, 0, 5})).isEqualTo(5);
        assertThat(quorums.highestReached(new long[] {9, 7, 8, 0})).isEqualTo(7);
        assertThat(quorums.highestReached(new long[] {9, 0, 8, 0})).isZero();
    }

    @Test
    void onlyExactlyHalfOfTheVotersIsAHalf() {
        for (List<Long> some : List.of(List.of(1L), List.of(1L, 1L), List.of(1L, 5L), List.of(1L, 2L, 3L)))
            assertThat(Quorums.isHalf(firstVoters(4), some)).as("%s", some).isFalse();
        assertThat(Quorums.isHalf(firstVoters(4), List.of(4L, 1L))).isTrue();
    }

    @Test
    void votersThatGoByMajorityKeepTheFirstLevelsEncoding() {
        assertThat(encoded(Voters.of(firstVoters(3))))
                .isEqualTo(new Encoder().ids(firstVoters(3)).ids(List.of()).toByteArray());
        for (Voters voters : List.of(
                new Voters(firstVoters(2), List.of(), WITNESS, 0),
                new Voters(firstVoters(5), List.of(), Host.NOBODY, 2)))
            assertThat(Voters.read(new Decoder(encoded(voters)))).isEqualTo(voters);
    }

    private static byte[] encoded(Voters voters) {
        Encoder out = new Encoder();
        voters.write(out);
        return out.toByteArray();
    }

    private static List<Long> firstVoters(int count) {
        return LongStream.rangeClosed(1, count).boxed().toList();
    }

    private static int[] setsOf(Quorums quorums, int count) {
        return IntStream.range(0, 1 << count)
                .filter(set -> quorums.isQuorum(voter -> (set >> (voter - 1) & 1) == 1))
                .toArray();
    }

    private static void assertMeet(int[] some, int[] others) {
        assertThat(some).isNotEmpty();
        assertThat(IntStream.of(some).filter(one -> IntStream.of(others).anyMatch(other -> (one & other) == 0)))
                .isEmpty();
    }
}
