package io.hedgerow.sim.internal.rules;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.wire.Decoder;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What an EPaxos voter has stored about one instance, as the referee reads it. A vector is a list with a number for
 * each row, and as an outcome the empty list is a no-op.
 */
record EPaxosState(
        Ballot promised,
        @Nullable Proposal proposal,
        @Nullable List<Long> answer,
        @Nullable Vote vote,
        boolean committedFast) {
    static final EPaxosState BLANK = new EPaxosState(Ballot.ZERO, null, null, null, false);

    record Id(int row, long number) {
        static Id ofKey(long key) {
            return new Id((int) (key % 256), key / 256);
        }

        static Id read(Decoder in) {
            return new Id(in.u8(), in.varint());
        }

        boolean isCoveredBy(List<Long> vector) {
            return vector.get(row) >= number;
        }

        @Override
        public String toString() {
            return "instance " + row + "." + number;
        }
    }

    /** {@code buckets} is null if it conflicts with everything. */
    record Proposal(@Nullable Set<Long> buckets, List<Long> initial, List<Batch> batches) {
        static Proposal read(Decoder in, List<Batch> batches) {
            Set<Long> buckets = in.bool() ? null : new HashSet<>();
            long bucket = -1;
            for (int left = buckets == null ? 0 : in.length(); buckets != null && left > 0; left--) {
                bucket += in.varint() + 1;
                buckets.add(bucket);
            }
            Proposal proposal = new Proposal(buckets, vector(in), batches);
            if (in.bool()) in.i64(); // the nominee
            return proposal;
        }

        boolean conflictsWith(Proposal other) {
            return buckets == null || other.buckets == null || !Collections.disjoint(buckets, other.buckets);
        }
    }

    record Vote(Ballot ballot, List<Long> outcome) {
        static Vote read(Decoder in) {
            return new Vote(Ballot.read(in), vector(in));
        }
    }

    static EPaxosState of(SlotState stored) {
        Decoder in = new Decoder(stored.state());
        return new EPaxosState(
                Ballot.read(in),
                in.bool() ? Proposal.read(in, stored.values().get(0).batches()) : null,
                in.bool() ? vector(in) : null,
                in.bool() ? Vote.read(in) : null,
                in.bool());
    }

    static List<Long> vector(Decoder in) {
        return in.list(Decoder::varint);
    }

    boolean matched() {
        return proposal != null && proposal.initial.equals(answer);
    }
}
