package io.hedgerow.internal.consensus;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.random.RandomGenerator;

/** What a {@link Core} may know and do. Members are named by their storage ids, which are never {@link #NOBODY}. */
public interface Host<M> {
    long NOBODY = 0;
    long NEVER = Long.MAX_VALUE;

    long self();

    /** Positive, and greater for each core that this member ever starts, across restarts. */
    long incarnation();

    /** Monotonic nanoseconds; positive, and unrelated between members and between restarts. */
    long now();

    RandomGenerator random();

    Tuning tuning();

    /** The voter that should lead, other things being equal, so that many groups spread their leaders evenly. */
    long preferredLeader();

    /**
     * The half of the voters that the group's witness has named as a quorum for this epoch, or none. It is fixed for a
     * core's life: the runtime starts another core when it learns of a grant.
     */
    default List<Long> grantedHalf() {
        return List.of();
    }

    /**
     * Whether a live connection to the member exists, and it has been heard within about a second. It is a hint, kept
     * once for all groups: a killed process is noticed at once, a frozen one late. True of this member.
     */
    boolean reachable(long member);

    /** The smoothed network round trip to a member in nanoseconds, without disk time; 0 if unknown. */
    long roundTrip(long member);

    /** Whether this member has more groups at work than it can keep up with. Latencies then say little of any leader. */
    boolean isCrowded();

    /** The last slot with no undecided one before it, as passed to {@link Core#learned}. */
    long prefix();

    /** Whether the prefix has put a batch into effect, so that proposing it again is useless. It may err toward no. */
    default boolean hasTakenEffect(BatchId batch) {
        return false;
    }

    /**
     * Whether these would all still be members in a slot after the last one stored, if all that are stored were
     * decided. It may err toward no.
     */
    default boolean remainMembers(List<Long> members) {
        return true;
    }

    /** Sends at the end of this burst. A message must hold no more than three full values. */
    void send(long to, M message);

    /**
     * Sends once everything that this or an earlier core has stored so far is durable. A core counts its own vote by
     * sending it to itself this way.
     */
    void sendWhenDurable(long to, M message);

    /** The state stored for slots beyond the prefix, durable or not: a read-only, live view. */
    NavigableMap<Long, SlotState> slots();

    /** Replaces the state of a slot beyond the prefix. Writes become durable in the order in which they were made. */
    void store(long slot, SlotState state);

    /** Forgets the state of this slot and all later ones. */
    void dropFrom(long slot);

    /** What {@link #storeHeader} last stored in this epoch, or nothing. */
    byte[] header();

    /**
     * Replaces, atomically, the state that belongs to no single slot: a term, a promise, or ranges of slots. It may
     * leave out slots in the prefix: the prefix is durable no later than anything stored after it.
     */
    void storeHeader(byte[] header);

    /**
     * What a core has stored about <i>instances</i>: proposals that are agreed on before they have a slot. The keys are
     * the core's own, and take at most 56 bits. It is a read-only, live view, durable or not.
     */
    Map<Long, SlotState> instances();

    /** Replaces the state of an instance. It becomes durable in order with all other writes. */
    void storeInstance(long key, SlotState state);

    /** Forgets an instance that is in the prefix. Nothing waits for the disk, so a later core may find it again. */
    void dropInstance(long key);

    /**
     * Reports a decision, in any order and as often as convenient. The runtime saves it lazily, so a quorum's stored
     * state must already fix it.
     */
    void decided(long slot, Value value);

    /** Reports, at constant cost, that all slots from {@code first} to {@code last} are decided as empty. */
    void decidedEmpty(long first, long last);

    /** Whether the runtime has a use for {@link #candidate}, and for empty slots that lie beyond an open one. */
    boolean commitsOutOfOrder();

    /**
     * Reports that a slot can only end as this value or empty, whatever happens. The runtime may then apply a later
     * decision that commutes with the value, without waiting for the slot. A core need never call this.
     */
    void candidate(long slot, Value value);

    /**
     * Reports a batch that is certain to be decided in this epoch, though its slot is not known. Whatever will precede
     * it and conflicts with it, or has the same origin, is in the prefix or was reported here before. The runtime may
     * then apply it at once. Call it from {@link Core#flush}, and only if {@link #commitsOutOfOrder}.
     */
    void ready(Batch batch);

    /**
     * Reads up to this id may run once the prefix reaches {@code slot}, which must cover all that was decided anywhere
     * before they were requested. The core must see to it that the prefix gets there.
     */
    void readable(long id, long slot);

    /**
     * Tells a member that is behind how far the prefix is, so that it catches up. This is the whole answer to a request
     * about a slot in the prefix, which must never be answered as if it were empty: the votes there are gone, and a
     * proposer that heard of none could get a second value decided.
     */
    void offerCatchUp(long member);

    /**
     * Fetches without delay from a member whose prefix is ahead. The runtime would do so by itself a little later:
     * every message carries its sender's prefix, and members that fall behind a quiet group are told.
     */
    void catchUp();

    /** Sets the one time at which {@link Core#wake} is called; {@link #NEVER} clears it, and so does the call. */
    void wakeAt(long time);

    /** Counts an event, under a constant name such as {@code quepaxa.fast_path}, for metrics and the simulator. */
    void count(String event);
}
