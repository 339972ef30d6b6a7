package io.hedgerow.sim.internal.rules;

import io.hedgerow.api.Protocol;
import io.hedgerow.internal.consensus.Agreed;
import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.consensus.InEpoch;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.sim.hardware.Computer;
import io.hedgerow.sim.hardware.Disk;
import io.hedgerow.sim.internal.check.Violation;
import io.hedgerow.sim.internal.world.SimulatedComputer;
import io.hedgerow.sim.internal.world.Tap;
import io.hedgerow.spi.LogStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Watches every core and every log of a cluster, and reports the first step that breaks a rule of its protocol.
 *
 * <p>It shares no logic with what it checks. It decodes stored states and messages by itself, and takes a vote for
 * durable only when the log's {@code sync} has returned. Members may forget, but the referee keeps all that was ever
 * durable, as the protocols' proofs do.
 */
public final class Referee {
    private record Name(long group, long epoch, Protocol protocol) {}

    private final Map<Name, List<Instance>> instances = new HashMap<>();
    private final List<BiConsumer<String, Moment>> listeners = new ArrayList<>();
    private final Consumer<Violation> report;
    private final Witnesses witnesses;

    /** {@code report} is called from inside a node, so it must not throw. */
    public Referee(Consumer<Violation> report) {
        this.report = report;
        witnesses = new Witnesses(report);
    }

    /** Watches every process that starts on the computer, and lets the meddler at its cores. */
    public void watch(Computer computer, Meddler meddler) {
        ((SimulatedComputer) computer)
                .tapWith(() -> tapFor(new WatchedProcess(computer.name(), meddler, this::announce)));
    }

    private void dropped(String computer, long group) {
        instances.forEach((name, namesakes) -> {
            if (name.group == group) namesakes.forEach(instance -> instance.droppedBy(computer));
        });
    }

    private Tap tapFor(WatchedProcess process) {
        return new Tap() {
            @Override
            public void directorySynced(Disk disk) {
                witnesses.directorySynced(process.computer, disk);
            }

            @Override
            public LogStore around(LogStore log) {
                return process.around(log, group -> dropped(process.computer, group));
            }

            @Override
            public Algorithm<?, ?> algorithm(Protocol protocol) {
                return new WatchedAlgorithm<>(
                        Tap.NONE.algorithm(protocol), process, (where, agreed) -> instance(where, protocol, agreed));
            }
        };
    }

    /** Tells the listener the computer's name at each moment, from inside its node: to act on it, schedule. */
    public void onMoment(BiConsumer<String, Moment> listener) {
        listeners.add(listener);
    }

    /** Clusters that share a network number their groups alike, so the voters tell their instances apart. */
    private Instance instance(InEpoch where, Protocol protocol, Agreed agreed) {
        Name name = new Name(where.group(), where.epoch(), protocol);
        List<Instance> namesakes = instances.computeIfAbsent(name, any -> new ArrayList<>());
        for (Instance known : namesakes) {
            if (known.hasHad(agreed.voters())) return known;
        }
        Voters voters = agreed.voters();
        Quorums quorums = new Quorums(voters, () -> witnesses.halfOf(voters.witness(), name.group, name.epoch));
        Instance begun = new Instance(where.group(), where.epoch(), protocol, agreed, quorums, report);
        namesakes.add(begun);
        return begun;
    }

    private void announce(String computer, Moment moment) {
        for (BiConsumer<String, Moment> listener : listeners) listener.accept(computer, moment);
    }
}
