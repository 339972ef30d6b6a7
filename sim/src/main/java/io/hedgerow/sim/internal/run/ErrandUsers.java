package io.hedgerow.sim.internal.run;

import io.hedgerow.api.Group;
import io.hedgerow.api.Node;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.Result;
import io.hedgerow.api.SubmitOptions;
import io.hedgerow.api.Subscription;
import io.hedgerow.internal.env.Fuse;
import io.hedgerow.sim.SimulatedClient;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.check.Errand;
import io.hedgerow.sim.internal.check.ErrandHistory;
import io.hedgerow.sim.internal.check.Errands;
import io.hedgerow.sim.internal.check.Violation;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Roster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The users of a declared group that runs {@link Errands}. On members and on a remote client, they set and cancel timers,
 * repeat commands under their keys, and subscribe to events. Meanwhile the machine is upgraded and one clock goes wrong.
 */
final class ErrandUsers implements Activity {
    private static final int TIMER_IDS = 12;
    private static final int MAX_SUBSCRIBERS = 6;

    /** Where calls are made: on a node, or on the client if there is no node. */
    private record Place(
            String name,
            @Nullable SimulatedMember member,
            @Nullable Node node,
            Group group) {}

    private record Subscriber(Place place, ErrandHistory.Reader reader, Subscription subscription) {}

    private final CheckedCluster checked;
    private final SimulatedCluster cluster;
    private final Roster roster;
    private final List<SimulatedMember> founders;
    private final Consumer<String> count;
    private final Dice dice;
    private final boolean keepsAllEvents;
    private final ErrandHistory history;
    private final ErrandReleases releases;
    private final SimulatedMember wrongClock;
    private final List<Subscriber> subscribers = new ArrayList<>();
    private final Map<Node, CompletableFuture<Group>> handles = new HashMap<>();
    private @Nullable SimulatedClient client;
    private CompletableFuture<Group> remote = CompletableFuture.failedFuture(new IllegalStateException("not opened"));
    private int made;
    private boolean stopped;

    ErrandUsers(CheckedCluster checked, Roster roster, boolean keepsAllEvents, int replicas, Consumer<String> count) {
        this.checked = checked;
        this.roster = roster;
        founders = roster.members();
        this.keepsAllEvents = keepsAllEvents;
        this.count = count;
        cluster = checked.cluster().serveClients();
        dice = new Dice(cluster.random("errands"));
        history = new ErrandHistory(cluster::timeOfDay, checked::report);
        releases = new ErrandReleases(checked, roster, history, dice.between(1, Errands.NEWEST_VERSION), replicas);
        wrongClock = dice.pick(roster.members());
        roster.onDeparture(() -> {
            if (!hasClocksToCompare()) wrongClock.computer().timeOfDayError(Duration.ZERO);
        });
    }

    Errands newMachine(SimulatedMember member) {
        return releases.newMachine(member);
    }

    @Override
    public void start() {
        if (dice.percent(50)) client = cluster.newClient("errand-user", roster.members(), dice.millis(500, 10_000));
        act();
    }

    @Override
    public void stop() {
        stopped = true;
        releases.complete();
        wrongClock.computer().timeOfDayError(Duration.ZERO);
    }

    /** Every member must be healthy, every timer must fire, and every subscriber must get to the last event. */
    @Override
    public void conclude(Finale finale) {
        finale.demandSuccess(
                "no health on",
                roster.members().stream()
                        .map(member -> new Retried(member.name(), () -> demandHealth(member)))
                        .toList());
        finale.demand(
                "timers have not fired:", () -> history.timersSet() == 0 ? List.of() : List.of(history.timersSet()));
        finale.demand(
                "events are missing for",
                () -> subscribers.stream()
                        .filter(subscriber -> isLive(subscriber) && !subscriber.reader.hasAll())
                        .map(Subscriber::reader)
                        .toList());
        for (int left = history.timersRung(); left > 0; left--) count.accept("errand.timer_fired");
    }

    private CompletableFuture<?> demandHealth(SimulatedMember member) {
        return member.node().health().thenAccept(health -> {
            if (health.isHealthy()) return;
            cluster.note(member.name(), "is unhealthy: " + health);
            throw new IllegalStateException(health.toString());
        });
    }

    private boolean isLive(Subscriber subscriber) {
        Place place = subscriber.place;
        if (subscriber.subscription.ended().isDone()) return false;
        // The client may be left with a member that was lost, or know of none that remains.
        if (place.member == null) return roster.processes().equals(cluster.members());
        return roster.members().contains(place.member) && place.member.isRunning() && place.member.node() == place.node;
    }

    private void act() {
        if (stopped) return;
        int what = dice.between(0, 99);
        if (what < 4) setClock();
        else if (what < 12) upgrade();
        else if (what < 22) somewhere(this::subscribe);
        else if (what < 25) somewhere(place -> place.group.snapshot());
        else if (what < 50) submitRepeatedly(newErrand());
        else somewhere(this::submitSome);
        cluster.schedule(dice.millis(5, 200), this::act);
    }

    /** A sole voter has only its own clock to go by. */
    private boolean hasClocksToCompare() {
        return roster.voters().stream().filter(founders::contains).count() > 1;
    }

    private void setClock() {
        if (!hasClocksToCompare()) return;
        Duration error = Duration.ofMinutes(dice.scale(1, 1_000_000) * (dice.percent(70) ? 1 : -1));
        cluster.note(wrongClock.name(), "has a clock that is wrong by " + error);
        count.accept("fault.wrong_clock");
        wrongClock.computer().timeOfDayError(error);
    }

    private void upgrade() {
        if (releases.upgrade(dice.pick(roster.staying()), dice.millis(1, 300))) count.accept("errand.upgrade");
    }

    private void somewhere(Consumer<Place> call) {
        if (client != null && dice.percent(30)) {
            if (remote.isCompletedExceptionally()) remote = client.client().group(Errands.NAME);
            if (isOpen(remote)) call.accept(new Place(client.name(), null, null, remote.join()));
            return;
        }
        SimulatedMember member = dice.pick(roster.members());
        if (!member.isRunning() || member.isFrozen()) return;
        CompletableFuture<Group> handle = handles.computeIfAbsent(member.node(), node -> node.group(Errands.NAME));
        if (isOpen(handle)) call.accept(new Place(member.name(), member, member.node(), handle.join()));
    }

    private static boolean isOpen(CompletableFuture<Group> handle) {
        return handle.isDone() && !handle.isCompletedExceptionally();
    }

    private Errand newErrand() {
        Errand.Kind kind = dice.pick(
                List.of(Errand.Kind.NOTHING, Errand.Kind.SET_TIMER, Errand.Kind.SET_TIMER, Errand.Kind.CANCEL_TIMER));
        int version = dice.percent(25) ? dice.between(1, Errands.NEWEST_VERSION) : 1;
        return new Errand(++made, kind, version, dice.between(1, TIMER_IDS), dice.scale(100, 3_000_000));
    }

    private void submitSome(Place place) {
        for (int left = dice.between(1, 6); left > 0; left--) {
            Errand errand = newErrand();
            submit(place, errand, SubmitOptions.NONE).whenComplete((result, failure) -> {
                if (failure instanceof RejectedException) history.rejected(errand);
            });
        }
    }

    /** As an impatient user does, who does not wait to hear what became of the last attempt. */
    private void submitRepeatedly(Errand errand) {
        SubmitOptions keyed = SubmitOptions.NONE.withKey("errand " + errand.number());
        for (int left = dice.between(2, 4); left > 0; left--) {
            cluster.schedule(dice.micros(1, 3_000_000), () -> {
                if (stopped) return;
                somewhere(place -> submit(place, errand, keyed).thenRun(() -> count.accept("errand.keyed")));
            });
        }
    }

    private CompletableFuture<Result> submit(Place place, Errand errand, SubmitOptions options) {
        CompletableFuture<Result> call = place.group.submit(errand.bytes(), options.needingVersion(errand.version()));
        String what = "errand #" + errand.number();
        if (place.member != null) checked.watch(place.member, what, call);
        else checked.watch(Objects.requireNonNull(client), what, call);
        call.whenComplete((result, failure) -> {
            if (failure == null) history.acknowledged(errand, result.position());
            if (errand.version() > 1) count.accept(failure == null ? "errand.later_version" : "errand.too_new");
        });
        return call;
    }

    private void subscribe(Place place) {
        if (subscribers.size() == MAX_SUBSCRIBERS)
            subscribers.remove(0).subscription.close();
        long from = Math.max(0, history.lastPosition() + 2 - dice.scale(1, 300));
        ErrandHistory.Reader reader = history.newReader(place.name, from);
        Subscription subscription = place.group.subscribe(from, reader.andThen(event -> count.accept("errand.event")));
        subscribers.add(new Subscriber(place, reader, subscription));
        subscription.ended().whenComplete((closed, failure) -> {
            if (failure != null) judgeEnd(reader, failure);
        });
    }

    private void judgeEnd(ErrandHistory.Reader reader, Throwable failure) {
        RejectedException.Reason reason = failure instanceof RejectedException refusal ? refusal.reason() : null;
        if (reason == RejectedException.Reason.NOT_FOUND && !keepsAllEvents) {
            count.accept("errand.events_dropped");
        } else if (reason == RejectedException.Reason.CONFLICT && !roster.isFoundedAtNewestLevel()) {
            count.accept("errand.member_too_old"); // the client has met a release that has no events
        } else if (reason != RejectedException.Reason.STOPPED && !Fuse.isFatal(failure)) {
            checked.report(new Violation(Violation.Promise.EVENTS, reader + " ends with " + failure));
        }
    }
}
