package io.hedgerow.sim.service;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Node;
import io.hedgerow.api.Published;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Subscription;
import io.hedgerow.sim.SimulatedMember;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class EventsTest {
    private final List<String> heard = new ArrayList<>();

    @Test
    void aSubscriberGetsPastAndFutureEventsInOrderUntilItCloses() {
        Stage stage = new Stage().start();
        stage.order("a", "say early");
        stage.order("a", "say one; say two");
        Subscription subscription = stage.group("b").subscribe(2, this::hear);
        stage.order("c", "note silent");
        stage.order("c", "say three");
        stage.cluster.runFor(ofSeconds(1));
        subscription.close();
        stage.order("b", "say late");
        stage.cluster.runFor(ofSeconds(1));
        assertThat(heard).containsExactly("2.0 one", "2.1 two", "4.0 three");
        assertThat(subscription.ended()).isCompleted();
    }

    @Test
    void eachMachineOfAGroupHasItsOwnEventsAndTimers() {
        Stage stage = new Stage(
                        GroupOptions.of(Stage.GROUP, "second"),
                        builder -> builder.stateMachine("second", () -> new Puppet(1)))
                .start();
        Group second = stage.remote("a").machine("second");
        second.subscribe(1, this::hear);
        stage.await(second.submit(Puppet.bytes("set x PT1S say second")));
        stage.order("a", "say first; cancel x");
        stage.cluster.runFor(ofSeconds(3));
        assertThat(heard).singleElement().asString().endsWith("second");
    }

    @Test
    void aRemoteSubscriberMissesNothingAndRepeatsNothingAsMembersDieOrAreCutOff() {
        Stage stage = new Stage().start();
        stage.remote("a").subscribe(1, event -> heard.add(Puppet.text(event.event())));
        stage.order("b", "say 1");
        stage.cluster.runFor(ofSeconds(1)).isolate("a");
        stage.order("b", "say 2");
        stage.cluster.runUntil(() -> heard.size() == 2).heal();
        stage.cluster.members().forEach(SimulatedMember::kill);
        stage.cluster.runFor(ofSeconds(30)).startAll();
        stage.order("c", "say 3");
        stage.cluster.runFor(ofSeconds(10));
        assertThat(heard).containsExactly("1", "2", "3");
    }

    @Test
    void aMemberThatCatchesUpFromASnapshotHasNoGap() {
        Stage stage = new Stage(Stage::shortLog).start();
        stage.group("c").subscribe(1, this::hear);
        stage.cluster.isolate("c");
        stage.order("a", "say hidden");
        stage.outrunTheLog("a");
        stage.cluster.heal().runUntil(() -> !heard.isEmpty());
        assertThat(stage.member("c").meters().count("catch_up.snapshot")).isPositive();
        assertThat(heard).containsExactly("1.0 hidden");
    }

    @Test
    void oneThatFallsBehindWhatIsKeptIsToldSoAndGetsNothingLater() {
        Stage stage = new Stage(builder -> builder.eventRetention(1 << 16)).start();
        Subscription slow = stage.remote("a").subscribe(1, this::hear);
        stage.order("a", "say first");
        stage.cluster.runUntil(() -> !heard.isEmpty());
        stage.cluster
                .members()
                .forEach(member ->
                        stage.cluster.link(member.name(), stage.lastClient).block());
        for (int i = 0; i < 100; i++) stage.order("a", "say " + "x".repeat(1000));
        stage.cluster.heal();
        stage.assertRejected(slow.ended(), Reason.NOT_FOUND, "no longer kept");
        assertThat(heard).hasSizeLessThan(5);
        stage.assertRejected(stage.group("b").subscribe(1, this::hear).ended(), Reason.NOT_FOUND, "eventRetention");
    }

    @Test
    void aCommandMayPublishMoreThanAPageAndMoreThanIsKept() {
        Stage stage = new Stage(builder -> builder.eventRetention(1 << 16)).start();
        List<Integer> indexes = new ArrayList<>();
        stage.remote("a").subscribe(1, event -> indexes.add(event.index()));
        stage.order("a", String.join("; ", Collections.nCopies(10, "say " + "x".repeat(300_000))));
        stage.cluster.runFor(ofSeconds(2));
        assertThat(indexes).containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    }

    @Test
    void whatAListenerThrowsEndsItsSubscriptionAlone() {
        Stage stage = new Stage().start();
        Subscription faulty = stage.group("a").subscribe(1, event -> {
            throw new IllegalStateException("planted");
        });
        stage.group("a").subscribe(1, this::hear);
        stage.order("a", "say x; say y");
        assertThatThrownBy(() -> stage.await(faulty.ended())).hasMessage("planted");
        stage.cluster.runUntil(() -> heard.size() == 2);
    }

    @Test
    void theEventsOfACommandThatThrowsAreNeverSeen() {
        Stage stage = new Stage().start();
        Subscription subscription = stage.group("b").subscribe(1, this::hear);
        stage.group("a").submit(Puppet.bytes("say x; nonsense"));
        stage.assertRejected(subscription.ended(), Reason.STOPPED, "has halted");
        assertThat(heard).isEmpty();
    }

    @Test
    void closingTheNodeEndsASubscription() {
        Stage stage = new Stage().start();
        Subscription subscription = stage.group("b").subscribe(1, this::hear);
        stage.member("b").stop();
        stage.assertRejected(subscription.ended(), Reason.STOPPED, "closed");
    }

    @Test
    void aBookmarkResumesJustAfterItsEventOrStateOnAnyMemberOrClient() {
        Stage stage = new Stage().start();
        stage.order("a", "say one; say two");
        stage.order("a", "say three");
        Group remote = stage.remote("a");
        List<String> bookmarks = new ArrayList<>();
        remote.subscribe(1, event -> bookmarks.add(remote.bookmarkAfter(event)));
        stage.cluster.runUntil(() -> bookmarks.size() == 3);
        stage.cluster.members().forEach(member -> member.crash().start());

        stage.group("b").resume(bookmarks.get(0), this::hear);
        stage.cluster.runFor(ofSeconds(5));
        remote.resume(stage.group("c").bookmarkAfter(1), this::hear);
        stage.cluster.runFor(ofSeconds(5));
        assertThat(heard).containsExactly("1.1 two", "2.0 three", "2.0 three");
    }

    @Test
    void aPlaceFromBeforeARestoreIsRefused() throws IOException {
        Stage old = new Stage().start();
        old.order("a", "say kept");
        ByteArrayOutputStream backup = new ByteArrayOutputStream();
        old.member("a").node().backup(backup, Consistency.LINEARIZABLE);
        old.order("a", "say lost");
        String bookmark = old.group("a").bookmarkAfter(2);

        Stage restored = new Stage();
        for (SimulatedMember member : restored.cluster.members())
            member.restore(new ByteArrayInputStream(backup.toByteArray()));
        List<Group> handles = List.of(restored.start().group("b"), restored.remote("a"));
        for (Group group : handles)
            restored.assertRejected(group.subscribe(3, this::hear).ended(), Reason.NOT_FOUND, "reached position 1");

        restored.order("a", "say other");
        restored.order("a", "say later");
        for (Group group : handles)
            restored.assertRejected(group.resume(bookmark, this::hear).ended(), Reason.NOT_FOUND, "another cluster");
        assertThat(heard).isEmpty();
    }

    @Test
    void soIsABookmarkOfADeletedGroupWithTheSameName() {
        Stage stage = new Stage().start();
        Node node = stage.member("a").node();
        String bookmark = stage.await(node.createGroup("twice", Stage.GROUP)).bookmarkAfter(0);
        stage.await(node.deleteGroup("twice"));
        Group again = stage.await(node.createGroup("twice", Stage.GROUP));
        stage.assertRejected(again.resume(bookmark, this::hear).ended(), Reason.NOT_FOUND, "another group");
    }

    @Test
    void aMemberThatIsBehindTakesAPositionThatOthersHaveReachedAndNoLaterOne() {
        Stage stage = new Stage().start();
        stage.cluster.isolate("c");
        stage.order("a", "say one");
        Subscription next = stage.group("c").subscribe(2, this::hear);
        Subscription beyond = stage.group("c").subscribe(3, this::hear);
        stage.cluster.runFor(ofSeconds(40)).heal();
        stage.assertRejected(beyond.ended(), Reason.NOT_FOUND, "another history");

        stage.order("a", "say two");
        stage.cluster.runFor(ofSeconds(1));
        assertThat(heard).containsExactly("2.0 two");
        assertThat(next.ended()).isNotDone();
    }

    private void hear(Published<byte[]> event) {
        heard.add(event.position() + "." + event.index() + " " + Puppet.text(event.event()));
    }
}
