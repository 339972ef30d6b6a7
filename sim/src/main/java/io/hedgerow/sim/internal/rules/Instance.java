package io.hedgerow.sim.internal.rules;

import io.hedgerow.api.Protocol;
import io.hedgerow.internal.consensus.Agreed;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.sim.internal.check.Violation;
import io.hedgerow.sim.internal.check.Violation.Promise;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

/** One epoch of one group, across all members and all their restarts. */
final class Instance {
    /** A message that has reached a member, whether or not its core was given it. */
    record Received(long from, Object message) {}

    final long group;
    final long epoch;
    final Decisions decisions = new Decisions();
    final Rules rules;
    private final Protocol protocol;
    private final Quorums quorums;
    private final Consumer<Violation> report;

    /** Only Raft has more than one. */
    private final Set<Voters> configurations = new HashSet<>();

    private final Map<Long, StoredState> storedStates = new HashMap<>();
    private final Map<Long, Long> incarnations = new HashMap<>();
    private final Map<Long, Long> lastHeard = new HashMap<>();
    private final Map<Long, List<Received>> mailboxes = new HashMap<>();
    private long instant;

    Instance(long group, long epoch, Protocol protocol, Agreed first, Quorums quorums, Consumer<Violation> report) {
        this.quorums = quorums;
        this.group = group;
        this.epoch = epoch;
        this.protocol = protocol;
        this.report = report;
        configurations.add(first.voters());
        rules = RuleBooks.of(protocol, first, decisions, configurations::add, quorums);
    }

    boolean hasHad(Voters voters) {
        return configurations.contains(voters);
    }

    /** Lets a core start, which it may only on all that its member has ever synced in this epoch. */
    StoredState admit(WatchedProcess process, Host<?> host) {
        Long before = incarnations.put(host.self(), host.incarnation());
        if (before != null && before >= host.incarnation()) {
            broke(process, Promise.KEPT_WORD, "starts as incarnation " + host.incarnation() + ", after " + before);
        }
        if (!host.grantedHalf().isEmpty() && !host.grantedHalf().equals(quorums.grantedHalf())) {
            broke(process, Promise.REAL_QUORUMS, "takes a half for a quorum that this epoch's witness has not synced");
        }
        StoredState last = storedStates.get(host.self());
        if (last != null && last.process == process) return last;
        if (last != null && !last.isRecoveredBy(host)) {
            broke(process, Promise.KEPT_WORD, "takes part again, though " + last.differenceFrom(host));
        }
        StoredState next = new StoredState(rules, process, host);
        storedStates.put(host.self(), next);
        return next;
    }

    /** A replica that was dropped may come back empty within this epoch, but only if it has no vote in it. */
    void droppedBy(String computer) {
        storedStates
                .values()
                .removeIf(stored -> stored.process.computer.equals(computer)
                        && configurations.stream().noneMatch(voters -> voters.contains(stored.member)));
    }

    /** Whether no other process has started a core for the same member since. */
    boolean isCurrent(StoredState stored) {
        return storedStates.get(stored.member) == stored;
    }

    String computerOf(long member) {
        StoredState stored = storedStates.get(member);
        return stored == null ? "" : stored.process.computer;
    }

    /** The latest messages to any of a member's cores, oldest first. */
    List<Received> mailboxOf(long member) {
        return mailboxes.computeIfAbsent(member, any -> new ArrayList<>());
    }

    /** A count of the messages so far, which orders them among other events. */
    long instant() {
        return instant;
    }

    void heardFrom(long member) {
        lastHeard.put(member, ++instant);
    }

    boolean hasQuorumSpokenSince(long since, long reader) {
        LongPredicate spoke = voter -> voter == reader || lastHeard.getOrDefault(voter, 0L) > since;
        for (Voters voters : configurations) {
            // Raft's leader knows every decision, and need only rule out a later leader. Other readers must find them.
            if (protocol == Protocol.RAFT ? quorums.commit(voters, spoke) : quorums.recover(voters, spoke)) return true;
        }
        return false;
    }

    void broke(WatchedProcess process, Promise promise, String what) {
        String where = " (" + protocol + ", group " + group + ", epoch " + epoch + ")";
        report.accept(new Violation(promise, process.computer + " " + what + where));
    }
}
