package io.hedgerow.planner;

import io.hedgerow.planner.ReplicaResources.Copies;
import io.hedgerow.planner.ReplicaResources.Limit;
import io.hedgerow.planner.internal.model.DiskOrder;
import io.hedgerow.planner.internal.model.EPaxos;
import io.hedgerow.planner.internal.model.EPaxosOrder;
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
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What one protocol, with its leader in one place, is expected to do at any load. */
public final class Forecast {
    static final int EVERY_REPLICA = -1;

    /** Stands in for no load at all, at which there would be nothing to simulate. */
    private static final double IDLE_RATE = 1e-7;

    /** Enough that every batch leaves as soon as it may. */
    private static final double BUSY_RATE = 1e3;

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
        return meanOverClients(this::clientTrip) + meanOverLeaders(this::quorumTrips);
    }

    /** What QuePaxa's followers save of {@link #networkMs}, on average, by learning decisions from each other. */
    public double echoSavingMs() {
        return meanOverClients(this::echoSaving);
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
        return latency(ratePerS, this::meanOverClients);
    }

    /**
     * The same for the clients of one site, while all sites together send this rate. The wait for other owners'
     * commands, under Mencius and EPaxos, is taken to be the same everywhere.
     */
    public OptionalDouble latencyFromMs(String site, double ratePerS) {
        return latency(ratePerS, value -> meanAt(topology.siteNamed(site), value));
    }

    /** Something that depends on a client's site, and on the replica that takes its call. */
    private interface ByClient {
        double at(int site, int origin);
    }

    private OptionalDouble latency(double ratePerS, ToDoubleFunction<ByClient> mean) {
        if (ratePerS >= capacityPerS()) {
            return OptionalDouble.empty();
        }
        double rate = ratePerS / 1e3;
        double batch = meanBatch(rate);
        double own = mean.applyAsDouble((site, origin) -> clientTrip(site, origin)
                - echoSaving(site, origin)
                + pipeline(origin).meanWait(rate * topology.originShare(origin))
                + replicas.get(leaderFor(origin)).leadingTime(rate, batch)
                + durableQuorum(leaderFor(origin), rate, batch));
        double waitingForCores = assumed.oneMachine() ? sharedCores().meanWait(rate, batch, assumed.queue()) : 0;
        double latency = own + waitingForCores + slotWaitMs(ratePerS);
        return Double.isFinite(latency) ? OptionalDouble.of(latency) : OptionalDouble.empty();
    }

    /** What Mencius adds, below its capacity, by waiting for earlier slots, and EPaxos by its conflicts. */
    double slotWaitMs(double ratePerS) {
        return switch (design) {
            case MENCIUS -> menciusWait(ratePerS);
            case EPAXOS -> EPaxosOrder.meanAddedDelay(owners(ratePerS / 1e3), fastQuorum(), load.conflictShare());
            case QUEPAXA, MULTI_PAXOS, RAFT -> 0;
        };
    }

    private List<EPaxosOrder.Owner> owners(double rate) {
        double sync = assumed.costs().syncMs();
        return topology.voters()
                .mapToObj(at -> new EPaxosOrder.Owner(
                        rate * ledShare(at),
                        pipeline(at).spacing(),
                        topology.fastQuorumDelay(at) + EPaxos.SYNCS * sync,
                        topology.majorityDelay(at) + sync,
                        tripsToVoters(at)))
                .toList();
    }

    private int fastQuorum() {
        return EPaxos.fastQuorum(topology.quorums().voters());
    }

    private double[] tripsToVoters(int from) {
        return topology.voters().mapToDouble(to -> topology.roundTrip(from, to)).toArray();
    }

    private double menciusWait(double ratePerS) {
        double rate = Math.max(IDLE_RATE, ratePerS / 1e3);
        double disk = replicas.get(0).diskTime(ratePerS / 1e3, meanBatch(rate));
        List<MenciusOrder.Owner> owners = topology.voters()
                .mapToObj(at -> new MenciusOrder.Owner(
                        pipeline(at).batchRate(rate * ledShare(at)),
                        topology.majorityDelay(at) + disk,
                        tripsToVoters(at)))
                .toList();
        return Math.max(
                0, new MenciusOrder(owners).meanCommitDelay() - meanOverLeaders(topology::majorityDelay) - disk);
    }

    int leaderIndex() {
        return leader;
    }

    private double ledShare(int replica) {
        if (leader != EVERY_REPLICA) return replica == leader ? 1 : 0;
        return topology.votes(replica) ? topology.ownedShare(replica) : 0;
    }

    /** Where there is no leader, a learner hands its commands to a voter. Those of a home are all alike. */
    private int leaderFor(int origin) {
        if (leader != EVERY_REPLICA) return leader;
        return topology.votes(origin) ? origin : 0;
    }

    private double meanOverClients(ByClient value) {
        return topology.clientSites()
                .mapToDouble(site -> topology.clientShare(site) * meanAt(site, value))
                .sum();
    }

    private double meanAt(int site, ByClient value) {
        return topology.originsFor(site).stream()
                .mapToDouble(origin -> value.at(site, origin))
                .average()
                .orElseThrow();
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

    /** Clients with no replica beside them are taken to call the leader, and so gain nothing. */
    private double echoSaving(int site, int origin) {
        return topology.isAt(origin, site) ? echoSaving(origin) : 0;
    }

    private double clientTrip(int site, int origin) {
        int at = leaderFor(origin);
        // In a home, two voters of three must pass their clients' commands on to the leader.
        boolean passedOn = topology.isAt(origin, site) && topology.isAt(at, site);
        return topology.fromSite(site, at) + (passedOn ? topology.roundTrip(origin, at) : 0);
    }

    private double rounds() {
        return switch (design) {
            case QUEPAXA -> assumed.quePaxa().meanSteps();
            case EPAXOS -> 1 + load.conflictShare();
            case MULTI_PAXOS, RAFT, MENCIUS -> 1;
        };
    }

    private double quorumTrips(int at) {
        return switch (design) {
            case QUEPAXA ->
                assumed.quePaxa()
                        .meanDelay(topology.commitDelay(at), topology.recoveryDelay(at), topology.majorityDelay(at));
            case EPAXOS ->
                EPaxos.commitDelay(topology.fastQuorumDelay(at), topology.majorityDelay(at), load.conflictShare());
            case MULTI_PAXOS, RAFT, MENCIUS -> topology.commitDelay(at);
        };
    }

    private double durableQuorum(int at, double rate, double batch) {
        double disk = replicas.get(at).diskTime(rate, batch);
        // How many of EPaxos's batches take a second round depends on the load, so that is left to slotWaitMs.
        if (design == Design.EPAXOS) return topology.fastQuorumDelay(at) + EPaxos.SYNCS * disk;
        // A Mencius owner, too, may send before it has synced, because it reserves its slots ahead.
        return DiskOrder.PARALLEL.durableQuorum(
                quorumTrips(at), rounds() * disk, topology.quorums().commit());
    }

    private ReplicaResources replica(int at) {
        NodeWork work = NodeWork.of(assumed.costs().perMessage(), topology.voterCount(), rounds(), ledShare(at));
        int onItsDisk = assumed.oneMachine() ? topology.liveCount() : 1;
        return new ReplicaResources(work, copies(at), load.commandBytes(), onItsDisk, assumed);
    }

    private Copies copies(int at) {
        double own = topology.originShare(at);
        if (!topology.votes(at)) return new Copies(own, 1);
        int peers = topology.voterCount() - 1;
        // The voters share the work of sending each decision to the learners.
        double toLearners = (double) (topology.liveCount() - topology.voterCount()) / topology.voterCount();
        // QuePaxa agrees on the ids of large batches, which their origins spread; a busy group's batches are large.
        boolean large = (long) assumed.commandsPerBatch(load.commandBytes()) * load.commandBytes()
                >= LibraryDefaults.SPREAD_FROM_BYTES;
        if (leader == EVERY_REPLICA || (design == Design.QUEPAXA && large)) {
            return new Copies(topology.ownedShare(at) * peers + toLearners, Math.max(0, 1 - own));
        }
        return at == leader ? new Copies(peers + toLearners, Math.max(0, 1 - own)) : new Copies(own + toLearners, 1);
    }

    private SharedCores sharedCores() {
        List<ReplicaResources> live = topology.live().mapToObj(replicas::get).toList();
        return new SharedCores(assumed.sharedCores(), live, assumed.commandsPerBatch(load.commandBytes()));
    }

    private Pipeline pipeline(int origin) {
        return Objects.requireNonNull(pipelines.get(origin));
    }

    private Pipeline pipelineFrom(int origin) {
        int at = leaderFor(origin);
        double round = topology.roundTrip(origin, at) + durableQuorum(at, 0, 1) - echoSaving(origin);
        if (design == Design.MENCIUS) {
            round = Math.max(round, topology.farthestVoter(origin));
        }
        return assumed.pipeline(load.commandBytes(), round, way(origin, round));
    }

    private double way(int origin, double round) {
        return Math.min(round, topology.farthestVoter(origin));
    }

    private Limit tightestLimit() {
        IntToDoubleFunction longer = design == Design.EPAXOS ? conflictWaitsAtLimit() : at -> 0;
        List<Limit> tightest = topology.live()
                .mapToObj(at -> tightestLimitAt(at, longer.applyAsDouble(leaderFor(at))))
                .toList();
        Limit first = Collections.min(tightest, Comparator.comparingDouble(Limit::rate));
        if (assumed.oneMachine() && sharedCores().capacity() <= first.rate()) {
            return new Limit("shared cores", sharedCores().capacity());
        }
        boolean everywhere = tightest.stream().allMatch(other -> other.rate() <= first.rate() * (1 + 1e-9));
        int place = topology.live().toArray()[tightest.indexOf(first)];
        return new Limit(
                first.resource() + (everywhere ? " everywhere" : " at " + topology.nameOf(place)), first.rate());
    }

    /** Near its limit all of EPaxos's batches are full and conflict, so each keeps its place in the window for longer. */
    private IntToDoubleFunction conflictWaitsAtLimit() {
        double batchBytes = (double) assumed.commandsPerBatch(load.commandBytes()) * load.commandBytes();
        double windowBytes = meanOverLeaders(at -> windowBytes(at, pipeline(at).round()));
        int places = (int) Math.min(assumed.window(), Math.ceil(windowBytes / Math.max(1, batchBytes)));
        List<EPaxosOrder.Owner> owners = owners(BUSY_RATE);
        double[] rounds = EPaxosOrder.conflictingRounds(owners, fastQuorum(), places);
        List<Integer> voters = topology.voters().boxed().toList();
        return voter -> rounds[voters.indexOf(voter)]
                - owners.get(voters.indexOf(voter)).fastDelay();
    }

    private double windowBytes(int at, double round) {
        return Assumptions.windowBytes(way(at, round), topology.quorums().voters());
    }

    private Limit tightestLimitAt(int at, double longer) {
        Pipeline pipeline = pipeline(at);
        double round = pipeline.round() + longer;
        double share = topology.originShare(at);
        double inMemory =
                Math.max(1, LibraryDefaults.MEMORY_BYTES / ((double) load.commandBytes() + LibraryDefaults.CALL_BYTES));
        Stream<Limit> inFlight = Stream.of(
                new Limit("pipeline window", pipeline.lengthenedBy(longer).capacity() / share),
                new Limit("pipeline window", commandsIn(windowBytes(at, round)) / round / share),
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
