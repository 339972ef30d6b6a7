package io.hedgerow.sim.internal.rules;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Tuning;
import io.hedgerow.internal.consensus.Value;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.random.RandomGenerator;

/** Shows each effect of a core to its {@link CoreChecker}, before the runtime acts on it. */
final class WatchedHost<M> implements Host<M> {
    private final CoreChecker checker;
    private final Host<TracedMessage<M>> host;
    private final Tuning tuning;

    WatchedHost(CoreChecker checker, Host<TracedMessage<M>> host) {
        this.checker = checker;
        this.host = host;
        tuning = checker.process.meddler.retune(host.tuning());
    }

    @Override
    public void send(long to, M message) {
        host.send(to, new TracedMessage<>(message, checker, to, checker.stored.lastUnsynced()));
    }

    @Override
    public void sendWhenDurable(long to, M message) {
        host.sendWhenDurable(to, new TracedMessage<>(message, checker, to, checker.stored.lastUnsynced()));
    }

    @Override
    public void store(long slot, SlotState state) {
        checker.stores(slot, state);
        host.store(slot, state);
    }

    @Override
    public void dropFrom(long slot) {
        checker.dropsFrom(slot);
        host.dropFrom(slot);
    }

    @Override
    public void storeHeader(byte[] header) {
        checker.storesHeader(header);
        host.storeHeader(header);
    }

    @Override
    public void storeInstance(long key, SlotState state) {
        checker.storesInstance(key, state);
        host.storeInstance(key, state);
    }

    @Override
    public void dropInstance(long key) {
        checker.dropsInstance(key);
        host.dropInstance(key);
    }

    @Override
    public void decided(long slot, Value value) {
        checker.decides(slot, value);
        host.decided(slot, value);
    }

    @Override
    public void decidedEmpty(long first, long last) {
        checker.decidesEmpty(first, last);
        host.decidedEmpty(first, last);
    }

    @Override
    public void candidate(long slot, Value value) {
        checker.namesCandidate(slot, value);
        host.candidate(slot, value);
    }

    @Override
    public void ready(Batch batch) {
        checker.reportsReady(batch);
        host.ready(batch);
    }

    @Override
    public void readable(long id, long slot) {
        checker.answersRead(id, slot);
        host.readable(id, slot);
    }

    @Override
    public Tuning tuning() {
        return tuning;
    }

    @Override
    public long self() {
        return host.self();
    }

    @Override
    public long incarnation() {
        return host.incarnation();
    }

    @Override
    public long now() {
        return host.now();
    }

    @Override
    public RandomGenerator random() {
        return host.random();
    }

    @Override
    public long preferredLeader() {
        return host.preferredLeader();
    }

    @Override
    public List<Long> grantedHalf() {
        return host.grantedHalf();
    }

    @Override
    public boolean reachable(long member) {
        return host.reachable(member);
    }

    @Override
    public long roundTrip(long member) {
        return host.roundTrip(member);
    }

    @Override
    public long prefix() {
        return host.prefix();
    }

    @Override
    public boolean hasTakenEffect(BatchId batch) {
        return host.hasTakenEffect(batch);
    }

    @Override
    public boolean remainMembers(List<Long> members) {
        return host.remainMembers(members);
    }

    @Override
    public NavigableMap<Long, SlotState> slots() {
        return host.slots();
    }

    @Override
    public Map<Long, SlotState> instances() {
        return host.instances();
    }

    @Override
    public byte[] header() {
        return host.header();
    }

    @Override
    public boolean commitsOutOfOrder() {
        return host.commitsOutOfOrder();
    }

    @Override
    public void offerCatchUp(long member) {
        host.offerCatchUp(member);
    }

    @Override
    public void catchUp() {
        host.catchUp();
    }

    @Override
    public void wakeAt(long time) {
        host.wakeAt(time);
    }

    @Override
    public void count(String event) {
        host.count(event);
    }

    @Override
    public boolean isCrowded() {
        return host.isCrowded();
    }
}
