package io.hedgerow.internal.quepaxa;

import static io.hedgerow.internal.quepaxa.Clusters.term;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.CoreCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which leader a group chooses, in simulated time. Member 1 is preferred, and leads at first. */
class LeaderTuningTest {
    private static final Duration GAP = ofMillis(3);

    @Test
    void aCalmGroupTriesEveryMemberOnceAndThenStaysWithThePreferredOnTheFastPath() {
        CoreCluster<Message, Schedule> cluster = Clusters.lan(5);
        Set<Long> leaders = new TreeSet<>();
        Load load = Load.everywhere(cluster, GAP).with(() -> leaders.add(cluster.leader(1)));

        load.run(ofSeconds(2));
        assertThat(leaders).containsExactlyElementsOf(cluster.members());

        long term = term(cluster, 1);
        load.run(ofSeconds(10));
        assertThat(cluster.leader(1)).isEqualTo(1);
        assertThat(term(cluster, 1)).isEqualTo(term);
        assertThat(cluster.events(Events.SLOW_PATH)).as("the first election").isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 5, 9})
    void theBestLeaderIsFoundAndFoundAgainAfterAChange(int size) {
        CoreCluster<Message, Schedule> cluster = Clusters.lan(size);
        Load load = Load.everywhere(cluster, GAP);

        makeFastest(cluster, 3);
        load.run(ofSeconds(4));
        assertThat(cluster.leader(1)).isEqualTo(3);

        makeFastest(cluster, 2);
        load.run(ofSeconds(7));
        assertThat(cluster.leader(1)).isEqualTo(2);
    }

    @Test
    void othersAreTriedAgainNowAndThenWithinTheCap() {
        CoreCluster<Message, Schedule> cluster = Clusters.lan(3);
        Load load = Load.everywhere(cluster, ofMillis(8)).run(ofSeconds(3));
        List<Long> leaders = new ArrayList<>();

        load.with(() -> leaders.add(cluster.leader(1))).run(ofSeconds(65));

        assertThat(leaders).contains(2L, 3L).endsWith(1L);
        assertThat(leaders.stream().filter(leader -> leader != 1).count()).isLessThan(leaders.size() / 20);
    }

    @Test
    void aQuietGroupHoldsNoTrialsAndReturnsToThePreferredLeaderAfterATakeover() {
        CoreCluster<Message, Schedule> cluster = Clusters.lan(3).crash(1);
        Load load = new Load(cluster, ofMillis(200), 2, 3).run(ofSeconds(1));
        assertThat(cluster.leader(3)).isEqualTo(2);

        cluster.restart(1);
        load.run(ofSeconds(10));

        assertThat(cluster.leader(3)).isEqualTo(1);
        assertThat(cluster.events(Events.TRIAL)).isZero();
    }

    @Test
    void aRequestedLeaderTakesOfficeOnTheFastPathAndStays() {
        CoreCluster<Message, Schedule> cluster = Clusters.lan(3);

        cluster.on(2, core -> core.transferLeadership(3)).settle();
        Load.everywhere(cluster, ofMillis(200)).run(ofSeconds(10));

        assertThat(cluster.members()).allMatch(member -> cluster.leader(member) == 3);
        assertThat(cluster.events(Events.SLOW_PATH)).as("the first election").isEqualTo(1);
    }

    /** Makes every link slow but those of one member. */
    private static void makeFastest(CoreCluster<Message, Schedule> cluster, long fastest) {
        cluster.linkDelay(ofMillis(2));
        for (long other : cluster.members()) {
            cluster.linkDelay(fastest, other, ofNanos(500_000)).linkDelay(other, fastest, ofNanos(500_000));
        }
    }
}
