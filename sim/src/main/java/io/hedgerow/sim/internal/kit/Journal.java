package io.hedgerow.sim.internal.kit;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What the replicas of one simulated run were given, and what each made of it. */
public final class Journal {
    /** What one member showed at a position. */
    record Sighting(String member, Facts facts) {}

    private final long seed;
    private final NavigableMap<Long, Step> steps = new TreeMap<>();
    private final Map<Long, List<Sighting>> sightings = new TreeMap<>();
    private final Map<String, Instant> timers = new TreeMap<>();
    private @Nullable Finding thrown;
    private @Nullable String stall;
    private boolean differed;
    private int restores;

    Journal(long seed) {
        this.seed = seed;
    }

    long seed() {
        return seed;
    }

    List<Step> steps() {
        return List.copyOf(steps.values());
    }

    int size() {
        return steps.size();
    }

    /** How often a replica restored a snapshot. */
    public int restores() {
        return restores;
    }

    /** Why the group did not recover from the faults, if it did not. */
    public Optional<String> stall() {
        return Optional.ofNullable(stall);
    }

    Optional<Finding> thrown() {
        return Optional.ofNullable(thrown);
    }

    List<Sighting> sightings(Step step) {
        return sightings.getOrDefault(step.position(), List.of());
    }

    boolean showsAFault() {
        return differed || thrown != null;
    }

    List<Instant> timersBetween(Instant from, Instant to) {
        return timers.values().stream()
                .filter(due -> due.isAfter(from) && due.isBefore(to))
                .toList();
    }

    void applied(String member, Step step, Applied applied) {
        Facts facts = Facts.of(applied);
        List<Sighting> earlier = sightings(step);
        if (steps.putIfAbsent(step.position(), step) == null) noteTimers(applied);
        if (!earlier.isEmpty() && earlier.get(0).facts().equals(facts)) return;
        differed |= !earlier.isEmpty();
        saw(member, step, facts);
    }

    void saw(String member, Step step, Facts facts) {
        sightings
                .computeIfAbsent(step.position(), position -> new ArrayList<>())
                .add(new Sighting(member, facts));
    }

    /** Notes that a machine threw at this command or after it; with none given, after the latest of any member. */
    void threw(String member, @Nullable Step step, Mismatch failure) {
        if (step != null) steps.putIfAbsent(step.position(), step);
        String what = "on member " + member + ", " + failure.getMessage();
        if (steps.isEmpty()) {
            stall = what;
        } else if (thrown == null) {
            Step at = step == null ? steps.lastEntry().getValue() : step;
            thrown = new Finding(seed, at, what, Cause.ONLY_IN_CLUSTER, failure.getCause());
        }
    }

    void restored() {
        restores++;
    }

    void stalled(String why) {
        if (stall == null) stall = why;
    }

    private void noteTimers(Applied applied) {
        for (Effect effect : applied.effects()) {
            if (effect instanceof Effect.Schedule timer) timers.put(timer.id(), timer.at());
            if (effect instanceof Effect.Cancel cancel) timers.remove(cancel.id());
        }
    }
}
