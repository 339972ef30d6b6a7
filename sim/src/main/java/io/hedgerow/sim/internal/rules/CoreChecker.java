package io.hedgerow.sim.internal.rules;

import io.hedgerow.internal.consensus.Agreed;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.sim.internal.check.Violation.Promise;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Checks each step of one core against the rules that all protocols share, and against its own protocol's. */
final class CoreChecker {
    /** How things stood when a read was requested. */
    private record Read(long lastDecided, long instant) {}

    final StoredState stored;
    final CoreView view;
    final WatchedProcess process;

    /** How many steps the core has taken since it started or stored a header. */
    int steps;

    private final Instance instance;
    private final Host<?> host;
    private final long self;
    private final NavigableMap<Long, Read> reads = new TreeMap<>();
    private long learned;

    CoreChecker(Instance instance, WatchedProcess process, Host<?> host, Agreed agreed) {
        this.instance = instance;
        this.process = process;
        stored = instance.admit(process, host);
        this.host = host;
        view = new CoreView(host, agreed, this::broke);
        self = host.self();
        learned = host.prefix();
    }

    void stores(long slot, SlotState state) {
        instance.rules.stores(view, slot, state);
        write(Write.Kind.VOTE, slot, state);
        announce(Moment.VOTE_STORED);
    }

    void storesHeader(byte[] header) {
        instance.rules.storesHeader(view, header);
        write(Write.Kind.HEADER, 0, new SlotState(header, List.of()));
        steps = 0;
        announce(Moment.HEADER_STORED);
    }

    void dropsFrom(long slot) {
        if (host.slots().ceilingKey(slot) == null) return;
        instance.rules.dropsFrom(view, slot);
        write(Write.Kind.DROP, slot, new SlotState(new byte[0], List.of()));
    }

    void storesInstance(long key, SlotState state) {
        boolean promises = instanceRules().storesInstance(view, key, state);
        write(Write.Kind.INSTANCE, key, state);
        announce(promises ? Moment.HEADER_STORED : Moment.VOTE_STORED);
    }

    void dropsInstance(long key) {
        if (!instanceRules().isInPrefix(key, host.prefix())) {
            broke(Promise.KEPT_WORD, "drops an instance that is not in its prefix");
        }
    }

    void reportsReady(Batch batch) {
        instanceRules().reportsReady(view, batch);
    }

    /** Only a protocol that has instances may call what leads here. */
    private InstanceRules instanceRules() {
        return (InstanceRules) instance.rules;
    }

    private void write(Write.Kind kind, long slot, SlotState state) {
        Write write = new Write(instance.epoch, kind, slot, state);
        stored.add(write);
        process.expect(instance.group, write, stored::syncNext);
    }

    /** {@code last} is the last write before the message was made, if that was not durable then. */
    void sends(long to, @Nullable Write last, Decoder message) {
        instance.heardFrom(self);
        int tag = message.u8();
        String answer = instance.rules.bindingName(tag);
        if (answer != null) {
            if (last != null && !last.durable) broke(Promise.SYNCED_FIRST, "sends " + answer + " before its sync");
            if (!instance.isCurrent(stored)) broke(Promise.KEPT_WORD, "sends " + answer + " beside its clone");
            if (to != self) announce(Moment.ANSWERED);
        }
        instance.rules.sends(view, to, tag, message);
    }

    void decides(long slot, Value value) {
        boolean news = !instance.decisions.has(slot);
        instance.rules.decides(view, slot, value, news);
        if (!instance.decisions.add(slot, value)) {
            broke(Promise.AGREEMENT, "decides " + value + " in slot " + slot + ", unlike another member");
        }
        if (news) announce(Moment.DECIDED);
    }

    void decidesEmpty(long first, long last) {
        if (first > last) return;
        instance.rules.decidesEmpty(view, first, last);
        if (!instance.decisions.addEmpty(first, last)) {
            broke(Promise.AGREEMENT, "decides that slots " + first + " to " + last + " are empty, and one is not");
        }
    }

    void namesCandidate(long slot, Value value) {
        instance.rules.namesCandidate(view, slot, value);
    }

    /** What the runtime has caught up with must have been decided in this very epoch. */
    void learns(long slot, Value value) {
        boolean known = value.equals(instance.decisions.at(slot));
        if (!known || instance.decisions.anyValueIn(learned + 1, slot - 1)) {
            broke(Promise.AGREEMENT, "learns of slots " + (learned + 1) + " to " + slot + " what was not decided");
        }
        learned = slot;
    }

    void requestsRead(long id) {
        reads.put(id, new Read(instance.decisions.lastValueSlot(), instance.instant()));
    }

    void answersRead(long id, long slot) {
        Map.Entry<Long, Read> latest = reads.floorEntry(id);
        if (latest == null) return;
        Read read = latest.getValue();
        reads.headMap(id, true).clear();
        if (slot < read.lastDecided) {
            broke(
                    Promise.FRESH_READS,
                    "lets a read run at slot " + slot + ", after " + read.lastDecided + " was decided");
        }
        if (!instance.hasQuorumSpokenSince(read.instant, self)) {
            broke(Promise.FRESH_READS, "lets a read run, though no quorum has spoken since it was requested");
        }
    }

    void announce(Moment moment) {
        process.announce(moment);
    }

    void broke(Promise promise, String what) {
        instance.broke(process, promise, what);
    }
}
