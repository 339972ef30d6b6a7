package io.hedgerow.planner;

import io.hedgerow.planner.ReplicaResources.Copies;
import io.hedgerow.planner.ReplicaResources.Limit;
import io.hedgerow.planner.internal.model.DiskOrder;
import io.hedgerow.planner.internal.model.EPaxos;
import io.hedgerow.planner.internal.model.LibraryDefaults;
import io.hedgerow.planner.internal.model.MenciusOrder;
import io.hedgerow.planner.internal.model.Pipeline;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Collectors;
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
    private final List<ReplicaResources> replicas;
    private final Map<Integer, Pipeline> pipelines;
    private final Limit limit;

    Forecast(Design design, int leader, Topology topology, Workload load, Assumptions assumed) {
        this.design = design;
        this.leader = leader;
        this.topology = topology;
        this.load = load;
        this.assumed = assumed;
        replicas =
                IntStream.range(0, topology.replicas()).mapToObj(this::replica).toList();
        pipelines = topology.live().boxed().collect(Collectors.toMap(origin -> origin, this::pipelineFrom));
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

    /** What QuePaxa's followers save of {@link #networkMs}, on average, by learning decisions from each other. */
    public double echoSavingMs() {
        // Clients with no replica beside them are taken to call the leader, and so gain nothing.
        return topology.live()
                .mapToDouble(at -> topology.localShare(at) * echoSaving(at))
                .sum();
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
        double batch = meanBatch(rate);
        double working =
                meanOverLeaders(at -> replicas.get(at).leadingTime(rate, batch) + durableQuorum(at, rate, batch));
        double waitingToLeave = meanOverOrigins(at -> pipeline(at).meanWait(rate * topology.originShare(at)));
        double waitingForCores = assumed.oneMachine() ? sharedCores().meanWait(rate, batch, assumed.queue()) : 0;
        double latency =
                clientTrip() - echoSavingMs() + waitingToLeave + waitingForCores + working + slotWaitMs(ratePerS);
        return Double.isFinite(latency) ? OptionalDouble.of(latency) : OptionalDouble.empty();
    }

    /** What Mencius adds, below its capacity, by waiting for earlier slots. */
    double slotWaitMs(double ratePerS) {
        if (design != Design.MENCIUS) {
            return 0;
        }
        double rate = Math.max(IDLE_RATE, ratePerS / 1e3);
        double disk = replicas.get(0).diskTime(ratePerS / 1e3, meanBatch(rate));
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

    private double meanOverOrigins(IntToDoubleFunction value) {
        return topology.live()
                .mapToDouble(at -> topology.originShare(at) * value.applyAsDouble(at))
                .sum();
    }

    private double meanBatch(double rate) {
        return Math.max(1, meanOverOrigins(at -> pipeline(at).meanBatch(rate * topology.originShare(at))));
    }

    private double echoSaving(int origin) {
        return design == Design.QUEPAXA ? assumed.quePaxa().fastShare() * Echoes.saving(topology, leader, origin) : 0;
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

    private double durableQuorum(int at, double rate, double batch) {
        // A Mencius owner, too, may send before it has synced, because it reserves its slots ahead.
        return DiskOrder.PARALLEL.durableQuorum(
                quorumTrips(at), rounds() * replicas.get(at).diskTime(rate, batch), topology.quorum());
    }

    private ReplicaResources replica(int at) {
        NodeWork work = NodeWork.of(assumed.costs().perMessage(), topology.liveCount(), rounds(), ledShare(at));
        int onItsDisk = assumed.oneMachine() ? topology.liveCount() : 1;
        return new ReplicaResources(work, copies(at), load.commandBytes(), onItsDisk, assumed);
    }

    private Copies copies(int at) {
        double own = topology.originShare(at);
        int peers = topology.liveCount() - 1;
        // QuePaxa agrees on the ids of large batches, which their origins spread; a busy group's batches are large.
        boolean large = (long) assumed.commandsPerBatch(load.commandBytes()) * load.commandBytes()
                >= LibraryDefaults.SPREAD_FROM_BYTES;
        if (leader == EVERY_REPLICA || (design == Design.QUEPAXA && large)) {
            return new Copies(own * peers, Math.max(0, 1 - own));
        }
        return at == leader ? new Copies(peers, Math.max(0, 1 - own)) : new Copies(own, 1);
    }

    private SharedCores sharedCores() {
        List<ReplicaResources> live = topology.live().mapToObj(replicas::get).toList();
        return new SharedCores(assumed.sharedCores(), live, assumed.commandsPerBatch(load.commandBytes()));
    }

    private Pipeline pipeline(int origin) {
        return Objects.requireNonNull(pipelines.get(origin));
    }

    private Pipeline pipelineFrom(int origin) {
        int at = leader == EVERY_REPLICA ? origin : leader;
        double round = topology.roundTrip(origin, at) + durableQuorum(at, 0, 1) - echoSaving(origin);
        if (design == Design.MENCIUS) {
            round = Math.max(round, topology.farthestPeer(origin));
        }
        return assumed.pipeline(load.commandBytes(), round, way(origin, round));
    }

    private double way(int origin, double round) {
        return Math.min(round, topology.farthestPeer(origin));
    }

    private Limit tightestLimit() {
        List<Limit> tightest = topology.live().mapToObj(this::tightestLimitAt).toList();
        Limit first = Collections.min(tightest, Comparator.comparingDouble(Limit::rate));
        if (assumed.oneMachine() && sharedCores().capacity() <= first.rate()) {
            return new Limit("shared cores", sharedCores().capacity());
        }
        boolean everywhere = tightest.stream().allMatch(other -> other.rate() <= first.rate() * (1 + 1e-9));
        int place = topology.live().toArray()[tightest.indexOf(first)];
        return new Limit(
                first.resource() + (everywhere ? " everywhere" : " at " + topology.nameOf(place)), first.rate());
    }

    private Limit tightestLimitAt(int at) {
        Pipeline pipeline = pipeline(at);
        double round = pipeline.round();
        double share = topology.originShare(at);
        double inMemory =
                Math.max(1, LibraryDefaults.MEMORY_BYTES / ((double) load.commandBytes() + LibraryDefaults.CALL_BYTES));
        Stream<Limit> inFlight = Stream.of(
                new Limit("pipeline window", pipeline.capacity() / share),
                new Limit(
                        "pipeline window",
                        commandsIn(Assumptions.windowBytes(way(at, round), topology.replicas())) / round / share),
                new Limit("memory budget", inMemory / round / share),
                new Limit("replication window", replicationRate(at)));
        return Stream.concat(replicas.get(at).limits(), inFlight)
                .min(Comparator.comparingDouble(Limit::rate))
                .orElseThrow();
    }

    /** The protocols' own limits on bytes in flight. A Raft follower must keep up for its own clients' sake. */
    private double replicationRate(int at) {
        double unlimited = Double.POSITIVE_INFINITY;
        double share = topology.originShare(at);
        return switch (design) {
            case MULTI_PAXOS ->
                at == leader ? commandsIn(LibraryDefaults.PAXOS_LEADER_BYTES) / durableQuorum(at, 0, 1) : unlimited;
            case RAFT -> {
                double trip = share > 0 ? topology.roundTrip(leader, at) : 0;
                yield commandsIn(LibraryDefaults.RAFT_FOLLOWER_BYTES)
                        / (at == leader
                                ? durableQuorum(at, 0, 1)
                                : trip + assumed.costs().syncMs());
            }
            case MENCIUS ->
                commandsIn(LibraryDefaults.MENCIUS_OWNER_BYTES) / pipeline(at).round() / share;
            case QUEPAXA, EPAXOS -> unlimited;
        };
    }

    /** A window of bytes always lets one command through. */
    private double commandsIn(double bytes) {
        return Math.max(1, bytes / load.commandBytes());
    }
}
