package io.hedgerow.planner;

import io.hedgerow.planner.Replica.Copies;
import io.hedgerow.planner.Replica.Limit;
import io.hedgerow.planner.model.DiskOrder;
import io.hedgerow.planner.model.EPaxos;
import io.hedgerow.planner.model.MenciusOrder;
import io.hedgerow.planner.model.NodeWork;
import io.hedgerow.planner.model.Pipeline;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What one protocol, with its leader in one place, is expected to do at any load. */
public final class Forecast {
    static final int EVERY_REPLICA = -1;

    /** Stands in for no load at all, at which there would be nothing to simulate. */
    private static final double IDLE_RATE = 1e-7;

    private final Design design;
    private final int leader;
    private final Topology topology;
    private final Workload load;
    private final Assumptions assumed;
    private final List<Replica> replicas;
    private final Limit limit;

    Forecast(Design design, int leader, Topology topology, Workload load, Assumptions assumed) {
        this.design = design;
        this.leader = leader;
        this.topology = topology;
        this.load = load;
        this.assumed = assumed;
        replicas =
                IntStream.range(0, topology.replicas()).mapToObj(this::replica).toList();
        limit = tightestLimit();
    }

    public Design design() {
        return design;
    }

    /** Empty where every replica leads. */
    public Optional<String> leader() {
        return leader == EVERY_REPLICA ? Optional.empty() : Optional.of(topology.nameOf(leader));
    }

    /** The mean round trip from a client to its leader, plus that leader's trips to its quorum, with no queueing. */
    public double networkMs() {
        return clientTrip() + meanOverLeaders(this::quorumTrips);
    }

    public double capacityPerS() {
        return limit.rate() * 1e3;
    }

    /** The resource that sets the capacity, and where it is. */
    public String bottleneck() {
        return limit.resource();
    }

    /** The mean time from a client's call to its answer; empty if the load saturates the cluster. */
    public OptionalDouble latencyMs(double ratePerS) {
        if (ratePerS >= capacityPerS()) {
            return OptionalDouble.empty();
        }
        double rate = ratePerS / 1e3;
        double working = meanOverLeaders(at -> replicas.get(at).leadingTime(rate) + durableQuorum(at, rate));
        double waitingToLeave = topology.live()
                .mapToDouble(at -> topology.originShare(at) * pipeline(at).meanWait(rate * topology.originShare(at)))
                .sum();
        double latency = clientTrip() + waitingToLeave + working + slotWaitMs(ratePerS);
        return Double.isFinite(latency) ? OptionalDouble.of(latency) : OptionalDouble.empty();
    }

    /** What Mencius adds, below its capacity, by waiting for earlier slots. */
    double slotWaitMs(double ratePerS) {
        if (design != Design.MENCIUS) {
            return 0;
        }
        double rate = Math.max(IDLE_RATE, ratePerS / 1e3);
        double disk = replicas.get(0).diskTime(ratePerS / 1e3);
        List<MenciusOrder.Owner> owners = topology.live()
                .mapToObj(at -> new MenciusOrder.Owner(
                        pipeline(at).batchRate(rate * topology.originShare(at)),
                        topology.majorityDelay(at) + disk,
                        topology.live()
                                .mapToDouble(peer -> topology.roundTrip(at, peer))
                                .toArray()))
                .toList();
        return Math.max(
                0, new MenciusOrder(owners).meanCommitDelay() - meanOverLeaders(topology::majorityDelay) - disk);
    }

    int leaderIndex() {
        return leader;
    }

    private double ledShare(int replica) {
        return leader == EVERY_REPLICA ? topology.originShare(replica) : replica == leader ? 1 : 0;
    }

    private double meanOverLeaders(IntToDoubleFunction value) {
        return topology.live()
                .filter(at -> ledShare(at) > 0)
                .mapToDouble(at -> ledShare(at) * value.applyAsDouble(at))
                .sum();
    }

    private double clientTrip() {
        return leader == EVERY_REPLICA ? topology.nearestTrip() : topology.clientTrip(leader);
    }

    private double rounds() {
        return switch (design) {
            case QUEPAXA -> assumed.quePaxa().meanSteps();
            case EPAXOS -> 1 + load.conflictShare();
            case MULTI_PAXOS, RAFT, MENCIUS -> 1;
        };
    }

    private double quorumTrips(int at) {
        return design == Design.EPAXOS
                ? EPaxos.commitDelay(topology.fastQuorumDelay(at), topology.majorityDelay(at), load.conflictShare())
                : rounds() * topology.majorityDelay(at);
    }

    private double durableQuorum(int at, double rate) {
        // A Mencius owner, too, may send before it has synced, because it reserves its slots ahead.
        return DiskOrder.PARALLEL.durableQuorum(
                quorumTrips(at), rounds() * replicas.get(at).diskTime(rate), topology.quorum());
    }

    private Replica replica(int at) {
        NodeWork work = NodeWork.of(assumed.costs().perMessage(), topology.liveCount(), rounds(), ledShare(at));
        return new Replica(work, copies(at), load.commandBytes(), assumed);
    }

    private Copies copies(int at) {
        double own = topology.originShare(at);
        int peers = topology.liveCount() - 1;
        // QuePaxa agrees on the ids of large batches, which their origins spread; a busy group's batches are large.
        boolean large = (long) assumed.commandsPerBatch(load.commandBytes()) * load.commandBytes()
                >= Assumptions.SPREAD_FROM_BYTES;
        if (leader == EVERY_REPLICA || (design == Design.QUEPAXA && large)) {
            return new Copies(own * peers, Math.max(0, 1 - own));
        }
        return at == leader ? new Copies(peers, Math.max(0, 1 - own)) : new Copies(own, 1);
    }

    private Pipeline pipeline(int origin) {
        int at = leader == EVERY_REPLICA ? origin : leader;
        double round = topology.roundTrip(origin, at) + durableQuorum(at, 0);
        double farthest = topology.farthestPeer(origin);
        return assumed.pipeline(
                load.commandBytes(), design == Design.MENCIUS ? Math.max(round, farthest) : round, farthest);
    }

    private Limit tightestLimit() {
        List<Limit> tightest = topology.live().mapToObj(this::tightestLimitAt).toList();
        Limit first = Collections.min(tightest, Comparator.comparingDouble(Limit::rate));
        boolean everywhere = tightest.stream().allMatch(other -> other.rate() <= first.rate() * (1 + 1e-9));
        int place = topology.live().toArray()[tightest.indexOf(first)];
        return new Limit(
                first.resource() + (everywhere ? " everywhere" : " at " + topology.nameOf(place)), first.rate());
    }

    private Limit tightestLimitAt(int at) {
        Pipeline pipeline = pipeline(at);
        double share = topology.originShare(at);
        double commandsInMemory = Math.max(1, (double) Assumptions.MEMORY_BUDGET_BYTES / load.commandBytes());
        Stream<Limit> inFlight = Stream.of(
                new Limit("pipeline window", pipeline.capacity() / share),
                new Limit("memory budget", commandsInMemory / pipeline.round() / share));
        return Stream.concat(replicas.get(at).limits(), inFlight)
                .min(Comparator.comparingDouble(Limit::rate))
                .orElseThrow();
    }
}
