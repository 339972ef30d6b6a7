package io.hedgerow.internal.group.lease;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.env.Callbacks;
import io.hedgerow.internal.group.base.Bench;
import io.hedgerow.internal.group.intake.HeldResults;
import io.hedgerow.internal.group.propose.Controls;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Control;
import io.hedgerow.internal.wire.Levels;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MastershipTest {
    private final Bench bench = new Bench();
    private final Controls controls = new Controls(bench.loop, bench.role, bench.route);
    private final HeldResults results = new HeldResults(bench.loop, true);
    private final Callbacks callbacks =
            (count, step) -> IntStream.range(0, count).forEach(step);
    private final MasterHandle master = new MasterHandle(bench.clock, callbacks, member -> null);
    private boolean suspect;
    private boolean superseded;
    private final Mastership mastership = new Mastership(
            bench.loop,
            bench.history,
            bench.peers,
            bench.role,
            bench.replay,
            bench.right,
            bench.progress,
            controls,
            results,
            master,
            member -> suspect,
            () -> superseded,
            GroupOptions.of("machine").withLeaseReads(ofSeconds(10)));

    @Test
    void aLeaseIsCountedFromTheBidAndEndsEarlyForItsHolder() {
        bench.drive(mastership::step);
        bench.clock.pass(ofSeconds(4));
        assertThat(master.isMine()).isFalse();

        decideOwn();
        bench.clock.pass(ofMillis(5_499));
        assertThat(master.isMine()).isTrue();
        assertThat(mastership.mayReadAlone(bench.loop.now())).isTrue();

        bench.clock.pass(ofMillis(1));
        assertThat(master.isMine()).isFalse();
        assertThat(mastership.mayReadAlone(bench.loop.now())).isFalse();
    }

    @Test
    void nobodyBidsUntilAnothersLeaseHasRunOutInFull() {
        bench.clock.pass(ofSeconds(3));
        letMemberTwoWin();
        bench.clock.pass(ofMillis(9_999));
        assertThat(bench.proposed).isEmpty();

        bench.clock.pass(ofMillis(1));
        assertThat(lastProposal()).isEqualTo(new Control.Bid(1, 1));
    }

    @Test
    void aResultIsHeldUntilTheMasterHasReachedItsSlot() {
        letMemberTwoWin();
        bench.decide(Bench.batch(3, 1));
        List<Long> revealed = new ArrayList<>();
        results.reveal(2, () -> revealed.add(2L));
        bench.turn();
        assertThat(revealed).isEmpty();

        hearProgressOfMemberTwo(2);
        assertThat(revealed).as("from another incarnation").isEmpty();

        bench.levelOfOthers = Levels.FIRST;
        bench.turn();
        assertThat(revealed)
                .as("from one whose link has closed, so that its release is unknown")
                .isEmpty();

        hearProgressOfMemberTwo(1);
        assertThat(revealed).containsExactly(2L);
    }

    @Test
    void aMasterWhoseStateIsSuspectStopsBeforeItResigns() {
        bench.drive(mastership::step);
        decideOwn();
        suspect = true;
        bench.turn();
        assertThat(master.isMine()).isFalse();
        assertThat(lastProposal()).isInstanceOf(Control.Resign.class);
    }

    @Test
    void aMemberThatMayBeACloneDoesNotBid() {
        bench.doubt = Bench.INCARNATION;
        bench.drive(mastership::step);
        bench.clock.pass(ofSeconds(30));
        assertThat(bench.proposed).isEmpty();

        bench.right.clear(bench.doubt);
        bench.turn();
        assertThat(lastProposal()).isInstanceOf(Control.Bid.class);
    }

    @Test
    void aBidThatWinsAfterATwinHasTakenOverMakesNoMaster() {
        bench.drive(mastership::step);
        superseded = true;
        decideOwn();
        assertThat(master.isMine()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(longs = {Bench.INCARNATION - 1, Bench.INCARNATION + 1})
    void aLeaseOfAnotherRunOfThisMemberIsWaitedOut(long incarnation) {
        bench.decide(new Batch(new BatchId(Bench.SELF, incarnation, -1), new Control.Bid(0, 0).encode()));
        bench.drive(mastership::step);
        bench.clock.pass(ofMillis(9_999));
        assertThat(bench.proposed).isEmpty();

        bench.clock.pass(ofMillis(1));
        assertThat(lastProposal()).isInstanceOf(Control.Bid.class);
    }

    @Test
    void aSoleVoterDoesNotWaitForItsEarlierRun() {
        inheritLeaseAmong(Voters.of(List.of(Bench.SELF)));
        assertThat(lastProposal()).isInstanceOf(Control.Bid.class);
    }

    @Test
    void butItDoesWhileOthersAreStillGivingUpTheirVotes() {
        inheritLeaseAmong(new Voters(List.of(Bench.SELF), List.of(Bench.SELF, 2L, 3L)));
        bench.clock.pass(ofMillis(9_999));
        assertThat(bench.proposed).isEmpty();

        bench.clock.pass(ofMillis(1));
        assertThat(lastProposal()).isInstanceOf(Control.Bid.class);
    }

    @Test
    void aMasterDoesNotMakeWayForAMemberThatMayBeAClone() {
        bench.drive(mastership::step);
        decideOwn();
        bench.clock.pass(ofMillis(2_500));
        decideOwn();
        bench.doubted.add(2L);
        bench.decide(new Batch(
                new BatchId(2, 1, -1), new Control.Favour(bench.history.favour().version(), 2).encode()));
        bench.progress.heard(2, bench.history.prefix(), bench.history.checksum());
        bench.turn();
        assertThat(master.isMine()).isTrue();

        bench.doubted.clear();
        bench.turn();
        assertThat(lastProposal()).isInstanceOf(Control.Resign.class);
    }

    private void inheritLeaseAmong(Voters voters) {
        long earlier = Bench.INCARNATION - 1;
        Configuration next = new Configuration(1, 2, Protocol.MULTI_PAXOS, voters, List.of(), 1);
        bench.decide(new Batch(new BatchId(Bench.SELF, earlier, -1), new Control.Bid(0, 0).encode()));
        bench.decide(new Batch(new BatchId(Bench.SELF, earlier, -2), new Control.Reconfigure(next).encode()));
        assertThat(bench.history.configuration().voters()).isEqualTo(voters);
        bench.drive(mastership::step);
    }

    private void letMemberTwoWin() {
        bench.decide(new Batch(new BatchId(2, 1, -1), new Control.Bid(0, 0).encode()));
        bench.drive(mastership::step);
    }

    private void hearProgressOfMemberTwo(long incarnation) {
        Runnable action = bench.progress.decode(
                2, Bench.fields(out -> out.bool(false).bool(false).i64(2).varint(incarnation)));
        bench.progress.heard(2, bench.history.prefix(), bench.history.checksum());
        action.run();
        bench.turn();
    }

    private void decideOwn() {
        Batch bid = bench.proposed.get(bench.proposed.size() - 1);
        controls.decided(bid.id(), bench.decide(bid).accepted().get(0));
        bench.turn();
    }

    private Control lastProposal() {
        return Control.decode(bench.proposed.get(bench.proposed.size() - 1).body());
    }
}
