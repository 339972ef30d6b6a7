package io.hedgerow.sim.internal.run;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import io.hedgerow.sim.ClusterBuilder;
import io.hedgerow.sim.campaign.Campaign;
import io.hedgerow.sim.hardware.Computer;
import io.hedgerow.sim.internal.check.Violation;
import io.hedgerow.sim.internal.check.Violation.Promise;
import io.hedgerow.sim.internal.world.SimulatedComputer;
import io.hedgerow.sim.internal.world.Tap;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RandomRunTest {
    private static final int SEEDS = 300;
    private static final List<Protocol> QUEPAXA = List.of(Protocol.QUEPAXA);
    private static final List<Protocol> MIXED = List.of(Protocol.values());

    private static final String RUNTIME_PATHS = """
            admin.add_learner admin.add_voter admin.delete_group admin.hand_over admin.move admin.promote admin.remove
            admin.replace admin.snapshot admin.transfer batch.dropped batch.resubmitted catch_up.log catch_up.snapshot
            command.rejected command.unknown disk.refused_writes disk.torn_or_lost_writes epoch.sealed fault.damage
            fault.wipe finale.member_lost log.disk_full log.trimmed master.resigned master.tenure member.replacing
            member.seating message.shed message.straggled read.leased read.linearizable read.log read.restarted read.weak repair.entry
            repair.readmitted repair.snapshot snapshot.failed snapshot.taken
            errand.event errand.events_dropped errand.keyed errand.later_version errand.timer_fired errand.too_new
            errand.upgrade fault.wrong_clock version.proposed
            catch_up.checkpoint checkpoint.taken repair.state snapshot.exported state.disk_full
            admin.add_host admin.drain admin.move_home catch_up.pushed fault.long_absence fault.lose_site
            layout.commit_quorums layout.homes placement.balance placement.drain placement.home placement.repair
            placement.spread replica.dropped witness.grant_ended witness.granted
            """;
    private static final String QUEPAXA_PATHS = """
            quepaxa.body_needed quepaxa.fast_path quepaxa.gap_filled quepaxa.handover quepaxa.hedge quepaxa.later_round
            quepaxa.leaderless_round quepaxa.plea quepaxa.resend quepaxa.slot_lost quepaxa.slow_path quepaxa.spread
            quepaxa.learned_from_echoes quepaxa.step_catch_up quepaxa.takeover
            """;
    private static final String OTHER_PROTOCOLS_PATHS = """
            admin.switch mencius.command_adopted mencius.forwarded mencius.left_revoked_block mencius.revoked
            mencius.revoker_outbid mencius.suggested_again mencius.suggestion_refused paxos.accept_resent paxos.conflict
            paxos.prepare_declined paxos.relayed paxos.vote_adopted raft.append_rejected raft.catch_up
            raft.joint_entered raft.leader_lost raft.quorum_lost raft.relayed raft.stepped_down raft.transfer
            mencius.promise_paged paxos.promise_paged raft.suffix_discarded raft.truncated
            """;

    private static void assertPassesAndReaches(List<Protocol> protocols, String paths) {
        Campaign campaign = Campaign.run(protocols, 1, SEEDS, 2, builder -> {});
        assertThat(campaign.failures())
                .extracting(failed -> "seed " + failed.seed() + ": " + failed.cause())
                .isEmpty();
        assertThat(campaign.acknowledged()).isGreaterThanOrEqualTo(200L * SEEDS);
        assertThat(campaign.faults()).isGreaterThanOrEqualTo(3L * SEEDS);
        assertThat(campaign.seedsBySize()).containsOnlyKeys(1, 2, 3, 4, 5, 6, 7);

        List<String> wanted = new ArrayList<>(List.of(paths.split("\\s+")));
        for (Faults.Kind kind : Faults.Kind.values())
            wanted.add("fault." + kind.name().toLowerCase(Locale.ROOT));
        for (Blows.Kind kind : Blows.Kind.values())
            wanted.add("fault." + kind.name().toLowerCase(Locale.ROOT));
        for (Ambush.Aim aim : Ambush.Aim.values())
            wanted.add("aim." + aim.name().toLowerCase(Locale.ROOT));
        assertThat(wanted.stream().filter(path -> campaign.counts().getOrDefault(path, 0L) == 0))
                .as("paths never reached")
                .isEmpty();
    }

    @Test
    void quePaxaKeepsEveryPromiseOnEveryRarePath() {
        assertPassesAndReaches(QUEPAXA, RUNTIME_PATHS + QUEPAXA_PATHS);
    }

    @Test
    void soDoAllProtocolsWhileGroupsSwitchBetweenThem() {
        assertPassesAndReaches(MIXED, OTHER_PROTOCOLS_PATHS);
    }

    @Test
    void aSeedReplaysExactlyWithOrWithoutATrace() {
        Set<Long> fingerprints = new HashSet<>();
        for (long seed = 1; seed <= 10; seed++) {
            List<String> first = new ArrayList<>();
            List<String> second = new ArrayList<>();
            Outcome outcome = RandomRun.run(seed, MIXED, builder -> builder.trace(first::add));
            RandomRun.run(seed, MIXED, builder -> builder.trace(second::add));
            assertThat(second).isNotEmpty().isEqualTo(first);
            assertThat(RandomRun.run(seed, MIXED, builder -> {})).isEqualTo(outcome);
            fingerprints.add(outcome.fingerprint());
        }
        assertThat(fingerprints).hasSize(10);
    }

    @Test
    void theRefereeCatchesDisksThatLieAboutSyncing() {
        assertThat(breachesOnLyingDisks(computer -> {})).contains(Promise.KEPT_WORD);
    }

    /** The referee would fail each of these runs before a caller is harmed. */
    @Test
    void withoutTheRefereeTheLieShowsAsALostWrite() {
        assertThat(breachesOnLyingDisks(computer -> ((SimulatedComputer) computer).tapWith(() -> Tap.NONE)))
                .contains(Promise.DURABILITY);
    }

    private static List<Promise> breachesOnLyingDisks(Consumer<Computer> setUp) {
        // With one log file, recovery finds no gap that would give the lie away.
        Consumer<ClusterBuilder> lying = builder -> builder.segmentBytes(1 << 20)
                .eachComputer(computer -> computer.disk().lieAboutSyncingAfter(ofSeconds(1)))
                .eachComputer(setUp);
        return LongStream.rangeClosed(1, 50)
                .mapToObj(seed -> RandomRun.run(seed, QUEPAXA, lying).failure().orElse(null))
                .filter(Violation.class::isInstance)
                .map(failure -> ((Violation) failure).promise())
                .toList();
    }
}
